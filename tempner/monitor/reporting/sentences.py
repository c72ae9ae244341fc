"""The monitor's status in words: what happened, why, and what to do."""

import math
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from tempner.monitor.estimation.estimates import FEWEST_DOCUMENTS
from tempner.monitor.watch import Alarm, Suspect, Watch
from tempner.report.page import coverage_sentences
from tempner.report.parts import Step, Verdict
from tempner.report.wording import counted, during, interval, listed

_OF_F1 = ("f1_fell", "below_min_f1")
_MOST_LISTED, _NAMED, _MOST_SUSPECTS = 3, 5, 10
_SELECT = "tempner select TAGGER STREAM --budget 200 --to doccano -o tasks.jsonl"
_SAMPLE = "tempner select TAGGER STREAM --budget 50 --random-share 1 --to doccano -o tasks.jsonl"


def monitor_verdict(watch: Watch) -> Verdict:
    """Return the status, with its cause and what to do about it."""
    ringing = ringing_alarms(watch)
    headline, *others = list(_findings(watch, ringing)) or [_quiet(watch)]
    reasons = [
        *_estimate(watch),
        *others,
        *_causes(watch, ringing),
        *_limits(watch),
        *_caveats(watch),
    ]
    steps = list(_steps(watch, ringing))
    if watch.status == "alarm":
        return Verdict("bad", "Alarm", headline, reasons, steps)
    if watch.status == "not judged":
        return Verdict("unsure", "Not judged", headline, reasons, steps)
    if ringing:
        return Verdict("unsure", "Alarm acknowledged", headline, reasons, steps)
    return Verdict("good", "No alarm", headline, reasons, steps)


def beside_the_chart(verdict: Verdict, watch: Watch) -> Verdict:
    """Return the verdict for the page, where green must not stand over an interval that is low."""
    if verdict.tone != "good":
        return verdict
    last = latest_row(watch)
    if last.ci_high >= last.reference_f1 - watch.tolerate:
        return verdict
    headline = (
        f"F1 {during(watch.latest)} is more than {_points(watch.tolerate)} below the reference, "
        "but that is not yet enough evidence for an alarm."
    )
    return replace(verdict, tone="unsure", word="No alarm, but F1 is low", headline=headline)


def monitor_sentences(watch: Watch, verdict: Verdict) -> Iterator[str]:
    """Yield what the terminal says."""
    caveats = list(_caveats(watch))
    headline = verdict.headline
    if not headline.startswith("F1"):
        headline = headline[0].lower() + headline[1:]
    yield " ".join([f"{verdict.word}: {headline}", *caveats])
    yield from (reason for reason in verdict.reasons if reason not in caveats)
    for alarm in ringing_alarms(watch)[:1]:
        if alarm["untagged"]:
            yield f"New phrases that it never tags: {', '.join(alarm['untagged'])}."
    if not watch.rising.empty:
        yield f"New names that are rising: {', '.join(watch.rising['name'][:_NAMED])}."
    if watch.alarm and watch.state:
        yield f"Once it is in hand, close it with: {_acknowledge(watch.state)}"


def ringing_alarms(watch: Watch) -> list[Alarm]:
    """Return the alarms that the status is about, the newest of the whole stream first."""
    if watch.state is None:
        alarms = watch.alarms
    elif watch.status == "ok":
        alarms = [alarm for alarm in watch.alarms if alarm["period"] == watch.latest]
    else:
        alarms = watch.open_alarms
    newest_first = sorted(alarms, key=lambda alarm: alarm["period"], reverse=True)
    return sorted(newest_first, key=lambda alarm: alarm["segment"] is not None)


def suspects_behind(alarm: Alarm, watch: Watch) -> list[tuple[Suspect, str]]:
    """Return an alarm's suspects with their periods. A thin day has few, so earlier ones follow."""
    found: dict[str, tuple[Suspect, str]] = {}
    for earlier in reversed(watch.alarms):
        if incident_of(earlier) == incident_of(alarm):
            for suspect in earlier["suspects"]:
                found.setdefault(suspect["name"], (suspect, earlier["period"]))
    return list(found.values())[:_MOST_SUSPECTS]


def incident_of(alarm: Alarm) -> tuple[str, ...]:
    """Return what the alarms of one incident have in common, beginning with its first period."""
    entity_type = None if alarm["cause"] in _OF_F1 else alarm["type"]
    return alarm["since"], alarm["cause"], entity_type or "", alarm["segment"] or ""


def what_rang(alarm: Alarm, watch: Watch) -> str:
    """Return a sentence on an alarm's cause, without its period or a full stop."""
    in_segment = alarm["segment"] is not None
    where = f" for {watch.segment_field} “{alarm['segment']}”" if in_segment else ""
    if alarm["cause"] == "f1_fell":
        baseline = "its baseline" if in_segment else "the reference"
        return f"F1{where} has fallen more than {_points(watch.tolerate)} below {baseline}"
    if alarm["cause"] == "below_min_f1":
        floor = "" if watch.min_f1 is None else f" of {watch.min_f1:g}"
        return f"F1{where} is below the floor{floor}"
    entities = f"{alarm['type']} entities" if alarm["type"] else "entities"
    more = "fewer" if alarm["cause"] == "entities_vanished" else "more"
    baseline = "in its baseline" if in_segment else "in the reference"
    return f"The tagger finds far {more} {entities} per word{where} than {baseline}"


def _points(f1: float) -> str:
    return "1 point" if f1 == 1 else f"{f1:g} points"


def _findings(watch: Watch, ringing: Sequence[Alarm]) -> Iterator[str]:
    by_cause: dict[str, list[Alarm]] = {}
    for alarm in ringing:
        by_cause.setdefault(what_rang(alarm, watch), []).append(alarm)
    for what, alarms in list(by_cause.items())[:_MOST_LISTED]:
        periods = sorted({alarm["period"] for alarm in alarms})
        if watch.state:
            yield f"{what}, since {min(alarm['since'] for alarm in alarms)}."
        elif len(periods) <= _MOST_LISTED:
            yield f"{what}, in {listed(periods)}."
        else:
            yield f"{what}, in {len(periods)} periods from {periods[0]} to {periods[-1]}."
    if len(by_cause) > _MOST_LISTED:
        yield f"The table of alarms has {counted(len(by_cause) - _MOST_LISTED, 'more cause')}."


def _quiet(watch: Watch) -> str:
    if watch.status == "ok":
        fall = (
            f"more than {_points(watch.tolerate)} below the reference's {watch.reference['f1']:.1f}"
        )
        # A page that nothing rewrites any more must not pass for today's.
        until = f", as of {watch.newest_date}" if watch.state else ""
        return f"F1 is not shown to have fallen {fall}{until}."
    if watch.why_not_judged == "empty delivery":
        return "The last delivery held no text."
    if watch.state:
        return "The newest text is too little for an estimate."
    return "No period has enough documents for an estimate."


def _causes(watch: Watch, ringing: Sequence[Alarm]) -> Iterator[str]:
    if not ringing:
        return
    alarm = ringing[0]
    when = during(alarm["period"])
    if alarm["entities"] is not None and alarm["expected_entities"] is not None:
        kind = f"{alarm['type']} " if alarm["type"] else ""
        found = counted(alarm["entities"], f"{kind}entity", f"{kind}entities")
        yield (
            f"The tagger found {found} {when}, where about "
            f"{alarm['expected_entities']:,.0f} were expected."
        )
    elif alarm["type"]:
        yield f"The type that contributes most to the fall {when} is “{alarm['type']}”."
    if names := [suspect["name"] for suspect, _ in suspects_behind(alarm, watch)]:
        yield f"New names that it probably gets wrong: {', '.join(names[:_NAMED])}."
    if all(alarm["period"] < watch.latest for alarm in ringing):
        if watch.state:
            yield f"No new alarm is raised {during(watch.latest)}, but that is not yet a recovery."
        else:
            yield f"The latest period, {watch.latest}, raises no alarm."
    if watch.why_not_judged == "empty delivery":
        yield "The last delivery held no text."


def _estimate(watch: Watch) -> Iterator[str]:
    if not has_estimates(watch):
        return
    last = latest_row(watch)
    labelled = counted(int(labelled_periods(watch)["labelled"].sum()), "labelled document")
    how = f", corrected by {labelled}" if last.basis == "labels" else ""
    when = during(last.period)
    if last.judged_from != last.period:
        when = f"from {last.judged_from} to {last.period} together"
    yield (
        f"F1 {when} is estimated at {last.estimated_f1:.1f} "
        f"({interval(last.ci_low, last.ci_high)}){how}."
    )


def latest_row(watch: Watch) -> pd.Series:
    """Return the row of the last period that has an estimate."""
    return watch.periods[watch.periods["period"] == watch.latest].iloc[0]


def labelled_periods(watch: Watch) -> pd.DataFrame:
    """Return the periods whose labels correct the last estimate: those of its own model."""
    first = max((c["period"] for c in watch.changes if c["period"] <= watch.latest), default="")
    return watch.periods[(watch.periods["labelled"] > 0) & (watch.periods["period"] >= first)]


def _fall(watch: Watch) -> float:
    last = latest_row(watch)
    return float(last.reference_f1 - last.estimated_f1)


def has_estimates(watch: Watch) -> bool:
    """Return whether any period has enough text for an estimate of F1."""
    return not watch.periods.empty and bool((watch.periods["basis"] != "").any())


def _limits(watch: Watch) -> Iterator[str]:
    """Yield what the monitor cannot see."""
    if not has_estimates(watch):
        if math.isnan(watch.detectable_fall):
            yield "With so little text, no fall could be detected."
        else:
            yield (
                "With so little text, only vanishing entities could be detected, from a fall of "
                f"about {watch.detectable_fall:.0f} F1."
            )
        return
    last = latest_row(watch)
    if watch.status == "not judged":
        yield f"The last estimate is for {watch.latest}, and says nothing of today."
    elif not ringing_alarms(watch):
        fall = _fall(watch)
        if fall > watch.tolerate:
            yield f"That is {fall:.1f} below the reference, but this text may just be hard."
        if watch.detectable_fall < last.reference_f1:
            yield (
                f"The smallest fall that this period alone could detect is "
                f"{watch.detectable_fall:.1f}, and a lasting one may be smaller."
            )
        else:
            yield "This period alone is too small or uneven to show a fall, unless it lasts."
    if last.basis == "estimate":
        yield (
            "Without labels the estimate may be optimistic: it is blind to names that nothing "
            "finds plausible, and to new annotation rules. A random sample in --labels sees both."
        )


def _caveats(watch: Watch) -> Iterator[str]:
    documents = watch.reference["documents"]
    if documents < FEWEST_DOCUMENTS:
        yield (
            f"The reference has only {documents} documents, under the {FEWEST_DOCUMENTS} that "
            "this verdict needs: pass --reference."
        )
    yield from coverage_sentences(watch.coverage, "the reference's")
    if watch.label_coverage:
        yield from coverage_sentences(watch.label_coverage, "the labelled sample's")


def _steps(watch: Watch, ringing: Sequence[Alarm]) -> Iterator[Step]:
    if watch.why_not_judged == "empty delivery":
        yield Step("Check the job that delivers the text, and send what is missing.")
    if ringing:
        if any(alarm["cause"] not in _OF_F1 for alarm in ringing):
            yield Step("Check the text's case, language and source, and that the tagger runs well.")
        yield Step("Have recent text labelled, to confirm the fall and to learn from.", _SELECT)
        yield Step(
            "Retrain, and see if the new model may take over.", "tempner gate NEW OLD LABELS"
        )
        if watch.alarm and watch.state:
            yield Step("Close the alarm once it is in hand.", _acknowledge(watch.state))
    elif watch.status == "ok":
        if _fall(watch) > watch.tolerate:
            yield Step("To check the estimate, label a random sample for --labels.", _SAMPLE)
        else:
            yield Step("Nothing is urgent. Now and then, label a sample for --labels.", _SAMPLE)
    elif watch.why_not_judged != "empty delivery":
        more = "Send more text." if watch.state else "Give more text, or longer periods with --by."
        yield Step(f"{more} An estimate needs {FEWEST_DOCUMENTS} documents.")


def _acknowledge(state: str) -> str:
    return shlex.join(["tempner", "acknowledge", state])
