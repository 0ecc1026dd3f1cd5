import pytest

from runners._isolation.messages import Limits
from runners._store.current_runs import under_limits
from tests.runners.report.made_up_runs import run


@pytest.mark.parametrize(
    ("clock", "status", "wall", "cpu", "expected"),
    [
        ("wall", "found", 9.0, 3.0, ("found", 3.0)),
        ("wall", "found", 4.0, 16.0, ("timeout", 10.0)),  # four threads
        ("wall", "timeout", 10.0, 6.0, None),  # it had CPU time left
        ("wall", "timeout", 10.0, 40.0, ("timeout", 10.0)),
        ("cpu", "found", 9.0, 3.0, ("found", 9.0)),
        ("cpu", "found", 30.0, 8.0, ("timeout", 10.0)),
        ("cpu", "timeout", 2.5, 10.0, None),
        ("cpu", "timeout", 20.0, 10.0, ("timeout", 10.0)),
    ],
)
def test_a_run_is_reused_under_the_other_clock_only_if_it_tells(clock, status, wall, cpu, expected):
    other = "cpu" if clock == "wall" else "wall"
    record = run("p", "a", status, clock=clock, seconds=wall, cpu_seconds=cpu)
    restated = under_limits(record, Limits(10.0, 1000.0, other))
    assert (restated and (restated.status, restated.time)) == expected
    assert restated is None or restated.clock == other
