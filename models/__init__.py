"""Problems, and the models that solve them.

The names in `__all__` are public and stable (see docs/python.md). Everything else is private.
"""

from models._cpsat.builder import CpSat
from models._cpsat.driver import cpsat_model
from models._errors import GaveUp, InputError, Unsupported
from models._problems.graph import Graph
from models._problems.problem import Problem
from models._run import Run
from models._sat.driver import cnf_model
from models._sat.formula import Formula
from models._tour_function import tour_model
from models._tour_variables import Arcs, Edges, Positions

__all__ = [
    "Arcs",
    "CpSat",
    "Edges",
    "Formula",
    "GaveUp",
    "Graph",
    "InputError",
    "Positions",
    "Problem",
    "Run",
    "Unsupported",
    "cnf_model",
    "cpsat_model",
    "tour_model",
]
