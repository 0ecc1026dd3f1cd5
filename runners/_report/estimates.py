"""The statistics behind the tables: what counts as a tie, and how sure a speed-up is."""

import math
from bisect import bisect_left, bisect_right
from statistics import median

import numpy as np

from runners._report.grid import MEASURED, Metric

RESAMPLES = 2000
MOST_TO_RESAMPLE = 1000
_FEW_PROBLEMS = 10
# With fewer repeats on each side, no ordering of them is significant at 5%.
_LEAST_FOR_RANK_TEST = 4
_Z_AT_5_PERCENT = 1.96


def ties_with_best(values: list[float], best: list[float], metric: Metric) -> bool:
    """Whether two sorted samples cannot be told apart. `best` has the lower median."""
    gap = median(values) - median(best)
    noise = 0.05 * median(best) if metric.name in MEASURED else 0.0
    if gap <= max(noise, 0.001 if metric.is_time else 0.0):
        return True
    m, n = len(values), len(best)
    if min(m, n) < _LEAST_FOR_RANK_TEST:
        return values[0] <= best[-1]
    # Mann-Whitney, by its normal approximation. SciPy's takes a millisecond for each cell.
    u = sum(bisect_left(best, value) + bisect_right(best, value) for value in values) / 2
    return u - m * n / 2 - 0.5 <= _Z_AT_5_PERCENT * math.sqrt(m * n * (m + n + 1) / 12)


def interval_rule(problems: int) -> str:
    rule = f"{RESAMPLES:,} bootstrap samples of those problems"
    if problems < _FEW_PROBLEMS:
        rule += ", and tends to be too narrow with so few"
    if problems > MOST_TO_RESAMPLE:
        rule += f" (for n above {MOST_TO_RESAMPLE:,}, from their normal limit)"
    return rule


def tie_rule(metric: Metric) -> str:
    margin = f" by over 5%{' and 1 ms' * metric.is_time}" if metric.name in MEASURED else ""
    return (
        "Bold: the best, and all that cannot be told from it, in that no model beats them: none "
        f"has a median that is lower{margin} and differs in a Mann-Whitney test at 5% (under four "
        "repeats: has a range wholly below)."
    )


def geometric_mean(ratios: list[float]) -> tuple[float, list[float]]:
    """The mean, and the ends of an interval that holds 95% of the bootstrap's, if there is one."""
    # Sorted and seeded, so that the same runs give the same interval in any order.
    logs, n = np.log(sorted(ratios)), len(ratios)
    if n > MOST_TO_RESAMPLE:
        # By now the means of the resamples are normal, and their deviation has a closed form.
        ends = logs.mean() + np.array([-1, 1]) * _Z_AT_5_PERCENT * logs.std() / math.sqrt(n)
    else:
        means = logs[np.random.RandomState(0).randint(n, size=(RESAMPLES, n))].mean(axis=1)
        ends = np.percentile(means, [2.5, 97.5])
    return math.exp(logs.mean()), np.exp(ends).tolist() if n > 1 else []
