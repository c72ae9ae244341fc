"""An audit in words: the terminal's sentences, and the verdict that its page opens with."""

import math
from collections.abc import Iterator

from tempner.audit.auditing import Audit
from tempner.audit.sample import ALL
from tempner.audit.trends import Tolerance, Trend
from tempner.report.charts import Tone
from tempner.report.page import coverage_sentences, some_of
from tempner.report.parts import Step, Verdict
from tempner.report.wording import duration, during, gain, rate
from tempner.statistics.curves import covers_all_seasons

_OUTCOMES = {"better": "beats", "worse": "is worse than", "inconclusive": "cannot be told from"}
_HARDER_TEXT = (
    "One tagger's curve cannot tell decay from harder text: a fresh model might fall alike."
)
_GAP = "The gap, in which difficulty cancels,"


def audit_sentences(audit: Audit) -> Iterator[str]:
    """Yield what the terminal says."""
    yield " ".join([_headline(audit), *coverage_sentences(audit.coverage)])
    yield _trend("F1", audit.trend)
    if audit.gap_trend:
        yield f"{_HARDER_TEXT} A gap between taggers can."
        yield _gap(audit)
        yield _trend(_GAP, audit.gap_trend)
    else:
        yield f"{_HARDER_TEXT} Name one with --against to tell."
    if audit.segments is not None:
        scores = [f"{row.segment} {row.f1:.1f}" for row in audit.segments.itertuples()]
        yield f"F1 by {audit.segment}, over all periods: {some_of(scores)}."
    yield from _parts_that_stand_out(audit)
    if audit.tolerance and not math.isnan(audit.trend["ci_low"]):
        yield _tolerance(audit.tolerance)


def audit_verdict(audit: Audit) -> Verdict:
    """Return the verdict on the gap if there is another tagger, and else that on the trend."""
    score, trend = _headline(audit), _trend("F1", audit.trend)
    coverage = list(coverage_sentences(audit.coverage))
    if audit.gap_trend:
        tone, word = _gap_in_a_word(audit)
        headline, reasons = _gap(audit), [_trend(_GAP, audit.gap_trend), score, *coverage, trend]
    elif math.isnan(audit.trend["ci_low"]):
        tone, word = "plain", "No trend to judge"
        headline, reasons = score, [*coverage, trend]
    else:
        tone, word = _trend_in_a_word(audit.trend)
        headline, reasons = trend, [score, *coverage, _HARDER_TEXT]
    if tone != "bad" and audit.segments is not None and "falling" in set(audit.segments["trend"]):
        tone, word = "unsure", f"{word}, but a segment is falling"
    reasons += _parts_that_stand_out(audit)
    return Verdict(tone, word, headline, reasons, list(_steps(audit)))


def where(audit: Audit) -> str:
    """Return a phrase for the text that the latest scores are on, like "in 2021"."""
    return "on all documents" if audit.latest == ALL else during(audit.latest)


def seen_names(audit: Audit) -> str:
    """Return the sentence that says which names count as seen."""
    training = "the training text or " if audit.known_names else ""
    return f"A name is seen if {training}an earlier period's labels have it."


def _parts_that_stand_out(audit: Audit) -> Iterator[str]:
    if audit.segments is not None:
        segments = audit.segments
        lower = list(segments["segment"][segments["verdict"] == "lower"])
        falling = list(segments["segment"][segments["trend"] == "falling"])
        if lower:
            yield f"F1 is shown to be lower than on all other text for {some_of(lower)}."
        if falling:
            yield f"F1 is shown to be falling for {some_of(falling)}."
        if not (lower or falling):
            yield "No segment is shown to be lower than the rest, or to be falling."
    if audit.gap is None:
        return
    overall = audit.gap["verdict"].iloc[-1]
    for part, gaps in (("type", audit.gap_by_type), ("segment", audit.gap_by_segment)):
        for verdict in ("worse", "better"):
            names = [] if gaps is None else list(gaps[part][gaps["verdict"] == verdict])
            if names and verdict != overall:
                yield f"By {part}, it {_OUTCOMES[verdict]} {audit.against} on {some_of(names)}."


def _trend_in_a_word(trend: Trend) -> tuple[Tone, str]:
    if trend["verdict"] == "falling":
        return "bad", "F1 is falling"
    if trend["verdict"] == "rising":
        return "good", "F1 is rising"
    if not covers_all_seasons(trend["years_covered"]):
        return "unsure", "Too early to tell"
    return "plain", "No trend is shown"


def _gap_in_a_word(audit: Audit) -> tuple[Tone, str]:
    assert audit.gap is not None
    assert audit.gap_trend
    verdict = audit.gap["verdict"].iloc[-1]
    if verdict == "worse":
        return "bad", "Worse than the other tagger"
    if audit.gap_trend["verdict"] == "falling":
        return "unsure", "Better, but losing ground" if verdict == "better" else "Losing ground"
    if verdict == "better":
        return "good", "Better than the other tagger"
    return "plain", "No difference is shown"


def _steps(audit: Audit) -> Iterator[Step]:
    trend = audit.trend
    if audit.gap is not None:
        yield Step(
            "Before one replaces the other, check that it loses nothing on any type.",
            "tempner gate NEW OLD LABELS",
        )
    elif math.isnan(trend["ci_low"]) or not covers_all_seasons(trend["years_covered"]):
        yield Step(
            "For a trend, audit dated labels of three periods or more, over a year at least."
        )
    else:
        yield Step(
            "Compare it with a model that learnt from newer text, to see what retraining gains.",
            "tempner audit TAGGER LABELS --against NEWER",
        )
    if audit.tolerance and not math.isnan(trend["ci_low"]):
        yield Step(_tolerance(audit.tolerance))
    else:
        yield Step(
            "Follow it on new text, without labels.",
            "tempner monitor TAGGER STREAM --reference LABELS",
        )


def _gap(audit: Audit) -> str:
    assert audit.gap is not None
    row = audit.gap.iloc[-1]
    outcome = _OUTCOMES[row.verdict]
    return f"In all, it {outcome} {audit.against}: {gain(row.delta, row.ci_low, row.ci_high)}."


def _headline(audit: Audit) -> str:
    row = audit.periods[audit.periods["period"] == audit.latest].iloc[0]
    when = "On all documents" if audit.latest == ALL else f"In {audit.latest}"
    types = some_of(audit.coverage["scored"])
    if math.isnan(row.ci_low):
        return f"{when}, there is too little text to bound F1 on {types}."
    return (
        f"{when}, F1 is {row.f1:.1f} (95% interval {row.ci_low:.1f} to {row.ci_high:.1f}), "
        f"on {types}."
    )


def _tolerance(tolerance: Tolerance) -> str:
    if not tolerance["look_again_by"]:
        return f"Even at the interval's worst end, no loss of {tolerance['f1']:g} F1 is due."
    return (
        f"At the interval's worst end, it would lose {tolerance['f1']:g} F1 within "
        f"{duration(tolerance['years_at_worst'])} of the last label: look again by "
        f"{tolerance['look_again_by']}."
    )


def _trend(what: str, trend: Trend) -> str:
    if math.isnan(trend["ci_low"]):
        return f"{what} has no trend to judge: that takes three periods with entities."
    numbers = (
        f"{rate(trend['f1_per_year'])} points a year (95% interval {rate(trend['ci_low'])} to "
        f"{rate(trend['ci_high'])})"
    )
    if not covers_all_seasons(trend["years_covered"]):
        return (
            f"{what} is not shown to fall or rise, since {duration(trend['years_covered'])} cannot "
            f"tell a trend from the season. So far it moved by {numbers}."
        )
    if trend["verdict"] == "not shown":
        return f"{what} is not shown to fall or rise: {numbers}."
    return f"{what} is {trend['verdict']}: {numbers}."
