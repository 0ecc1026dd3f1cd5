"""Problems, and the models that solve them.

The names in `__all__` are public and stable (see docs/python.md). Everything else is private.
"""

from models.backends.cpsat import CpSat, cpsat_model
from models.backends.mip import Mip, mip_model
from models.backends.sat.driver import cnf_model
from models.backends.sat.formula import Formula
from models.errors import GaveUp, InputError, Unsupported
from models.model.declaration import tour_model
from models.model.run import Run
from models.model.tour_variables import Arcs, Edges, Positions
from models.problem.graph import Graph
from models.problem.problem import Problem

__all__ = [
    "Arcs",
    "CpSat",
    "Edges",
    "Formula",
    "GaveUp",
    "Graph",
    "InputError",
    "Mip",
    "Positions",
    "Problem",
    "Run",
    "Unsupported",
    "cnf_model",
    "cpsat_model",
    "mip_model",
    "tour_model",
]
