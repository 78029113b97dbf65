"""From an interval to a verdict. Only an interval that excludes a claim contradicts it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from boostlab.judging.intervals import Interval, exact

REPRODUCED, CONTRADICTED = "reproduced", "contradicted"
INCONCLUSIVE, NOT_APPLICABLE, MIXED = "inconclusive", "not applicable", "mixed"
NO_TRIAL = "trial"  # in place of a check's name, on the one finding of a trial that did not run


@dataclass(frozen=True)
class Finding:
    verdict: str
    interval: Interval
    case: str = ""  # tells apart the findings of one check in one trial
    published: float = math.nan
    note: str = ""
    about_number: bool = False  # whether it compares with a printed number, or tests the effect

    def for_case(self, case: str) -> "Finding":
        return replace(self, case=case)

    def beside(self, published: float | None) -> "Finding":
        """Show the paper's value of the same quantity, without judging against it."""
        return self if published is None else replace(self, published=published)


def _decide(holds: bool, fails: bool) -> str:
    return REPRODUCED if holds else CONTRADICTED if fails else INCONCLUSIVE


def above(interval: Interval, bound: float = 0.0) -> Finding:
    return Finding(_decide(interval.low > bound, interval.high <= bound), interval)


def below(interval: Interval, bound: float = 0.0) -> Finding:
    return Finding(_decide(interval.high < bound, interval.low >= bound), interval)


def at_most(interval: Interval, tolerance: float) -> Finding:
    """For "no worse than", which needs a stated tolerance."""
    return Finding(_decide(interval.high <= tolerance, interval.low > tolerance), interval)


def within(interval: Interval, low: float, high: float) -> Finding:
    inside = low <= interval.low and interval.high <= high
    return Finding(_decide(inside, interval.high < low or interval.low > high), interval)


def theorem(worst_violation: float, rounding: float = 1e-9) -> Finding:
    """Give the largest amount, over all rounds and repetitions, by which it fails."""
    holds = worst_violation <= rounding
    return Finding(_decide(holds, not holds), exact(worst_violation))


def matches(interval: Interval, published: float, tolerance: float) -> Finding:
    """Whether our number is the printed one. `tolerance` covers its rounding, or its reading.

    To contradict it the interval is doubled: √2 for the printed number's own sampling error, and
    √2 again (to about 99.5%) because hundreds are compared. An interval wider than ± half the
    number confirms nothing.
    """
    estimate, low, high = interval
    gap = abs(published - estimate) - tolerance
    reach = high - estimate if published > estimate else estimate - low
    narrow = (high - low) / 2 <= max(abs(published) / 2, tolerance)
    verdict = _decide(gap <= reach and narrow, gap > 2 * reach)
    return Finding(verdict, interval, published=published, about_number=True)


def not_applicable(reason: str) -> Finding:
    return Finding(NOT_APPLICABLE, exact(math.nan), note=reason)


def overall(verdicts: Iterable[str]) -> str:
    """Of a check's findings: mixed if they disagree, inconclusive unless half of them decide."""
    judged = [verdict for verdict in verdicts if verdict != NOT_APPLICABLE]
    decided = [verdict for verdict in judged if verdict != INCONCLUSIVE]
    if not judged:
        return NOT_APPLICABLE
    if len(set(decided)) > 1:
        return MIXED
    return decided[0] if 2 * len(decided) >= len(judged) else INCONCLUSIVE


def all_together(check_verdicts: Iterable[str]) -> str:
    """Of a claim, which says all that its checks say: it is reproduced only if each of them is."""
    found = set(check_verdicts) - {NOT_APPLICABLE}
    if MIXED in found or {REPRODUCED, CONTRADICTED} <= found:
        return MIXED
    return next((v for v in (CONTRADICTED, INCONCLUSIVE, REPRODUCED) if v in found), NOT_APPLICABLE)
