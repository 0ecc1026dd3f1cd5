import pytest

from models.backends.encoding import CONSTRAINT_COUNTS, VARIABLE_COUNTS
from models.catalog import choose_model
from models.errors import InputError
from runners._cli.arguments import check_metric

SPELLINGS = ["time", "peak-mb", "Nodes", "blocks-solved"]
EFFORT = ["propagations", "restarts", "decisions", "branches", "sat_calls", "own_bound", "width"]


@pytest.mark.parametrize("name", [*SPELLINGS, *EFFORT, *VARIABLE_COUNTS, *CONSTRAINT_COUNTS])
def test_what_a_built_in_model_records_passes(name):
    assert check_metric(name, [choose_model("tiles")]) is None


@pytest.mark.parametrize("name", ["clawses", "(", ".*", "", " "])
def test_other_names_are_refused(name):
    with pytest.raises(InputError, match="metric"):
        check_metric(name, [choose_model("tiles")])
