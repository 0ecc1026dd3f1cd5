"""The statistics: when one model beats another, and how sure a ratio between two models is."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean, median

from runners._report.grid import MEASURED, Key, Metric, ModelColumn, ProblemRow

_SIGNIFICANCE = 0.05
# Times and memory that are closer than this differ by chance, whatever a test says.
_MARGIN = 0.05
_FEWEST_PROBLEMS = 5
# With fewer repeats on each side, no ordering of them is significant at 5%.
_FEWEST_FOR_RANK_TEST = 4
_Z_AT_5_PERCENT = 1.96


def beats(ours: list[float], theirs: list[float], metric: Metric) -> bool:
    """Whether one model's sorted repeats are lower than another's, beyond their noise."""
    m, n = len(ours), len(theirs)
    if min(m, n) < 2 or median(ours) == math.inf:
        return False
    noise = _MARGIN * median(ours) if metric.name in MEASURED else 0.0
    if median(theirs) - median(ours) <= max(noise, 0.001 if metric.is_time else 0.0):
        return False
    if min(m, n) < _FEWEST_FOR_RANK_TEST:
        return ours[-1] < theirs[0]
    # Mann-Whitney, by its normal approximation. SciPy's takes a millisecond for each cell.
    u = sum(bisect_left(ours, value) + bisect_right(ours, value) for value in theirs) / 2
    return u - m * n / 2 - 0.5 > _Z_AT_5_PERCENT * math.sqrt(m * n * (m + n + 1) / 12)


def winner(samples: Mapping[Key, list[float]], metric: Metric) -> Key | None:
    """The one that beats all the others, and so earns the star."""
    if len(samples) < 2:
        return None
    leader = min(samples, key=lambda key: median(samples[key]))
    others = (values for key, values in samples.items() if key != leader)
    return leader if all(beats(samples[leader], values, metric) for values in others) else None


def beating_rule(metric: Metric) -> str:
    margin = ""
    if metric.name in MEASURED:
        margin = " by over 5% and 1 ms" if metric.is_time else " by over 5%"
    return (
        f"One model beats another on a problem if its median is lower{margin}, and a two-sided "
        "Mann-Whitney test at 5% finds a difference; with two or three repeats, its whole range "
        "must lie below the other's."
    )


@dataclass(frozen=True)
class Ratio:
    """One model's medians over another's, on the `n` problems that both solved.

    `mean` is geometric. Its 95% `interval` and the paired test's `p` need enough problems.
    """

    n: int
    mean: float
    interval: tuple[float, float] | None = None
    p: float | None = None

    def inverse(self) -> "Ratio":
        interval = self.interval and (1 / self.interval[1], 1 / self.interval[0])
        return Ratio(self.n, 1 / self.mean, interval, self.p)

    def shows_a_difference(self, metric: Metric) -> bool:
        margin = _MARGIN if metric.name in MEASURED else 0.0
        is_significant = self.p is not None and self.p < _SIGNIFICANCE
        return is_significant and max(self.mean, 1 / self.mean) > 1 + margin


RATIO_RULE = (
    "A ratio is the geometric mean over the problems that both solved. Its 95% interval and p are "
    f"from a paired t-test on the logarithms, and need {_FEWEST_PROBLEMS} problems or more."
)


def ratio_between(
    above: ModelColumn, below: ModelColumn, rows: Iterable[ProblemRow], metric: Metric
) -> Ratio | None:
    """Over 1 if `below` is the better."""
    tops, bottoms = above.medians(metric), below.medians(metric)
    logs = [
        math.log(ratio_of(top, bottom, metric))
        for row in rows
        if (top := tops.get(row, math.inf)) < math.inf
        and (bottom := bottoms.get(row, math.inf)) < math.inf
    ]
    if not logs:
        return None
    n, mean = len(logs), fmean(logs)
    if n < _FEWEST_PROBLEMS:
        return Ratio(n, math.exp(mean))
    from scipy.special import stdtr, stdtrit

    error = math.sqrt(math.fsum((log - mean) ** 2 for log in logs) / (n - 1) / n)
    margin = float(stdtrit(n - 1, 1 - _SIGNIFICANCE / 2)) * error
    p = 2 * float(stdtr(n - 1, -abs(mean) / error)) if error else float(mean == 0)
    return Ratio(n, math.exp(mean), (math.exp(mean - margin), math.exp(mean + margin)), p)


def ratio_of(top: float, bottom: float, metric: Metric) -> float:
    floor = metric.floor
    return max(top, floor) / max(bottom, floor)
