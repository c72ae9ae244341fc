"""The monitor's page: its tables, and the numbers that it opens with."""

from collections.abc import Iterator

import pandas as pd

from tempner.monitor.reporting.sections import monitor_sections
from tempner.monitor.reporting.sentences import (
    beside_the_chart,
    has_estimates,
    incident_of,
    labelled_periods,
    latest_row,
    monitor_sentences,
    monitor_verdict,
    what_rang,
)
from tempner.monitor.watch import Watch
from tempner.report.page import Page
from tempner.report.parts import KeyNumber
from tempner.report.table import Table
from tempner.report.wording import counted, during, interval, score, signed

TABLES = (
    "periods",
    "alarms",
    "types",
    "segments",
    "rising_names",
    "doubtful_names",
    "untagged_phrases",
)
_COLUMNS = ["period", "documents", "estimated_f1", "ci_low", "ci_high", "alarm", "new_names_share"]


def monitor_page(watch: Watch) -> Page:
    """Return the monitor's report."""
    tables, verdict = _tables(watch), monitor_verdict(watch)
    return Page(
        job="Monitor",
        subject=watch.tagger,
        scope=_scope(watch),
        verdict=beside_the_chart(verdict, watch),
        numbers=list(_key_numbers(watch)),
        sections=lambda: monitor_sections(watch, tables),
        tables=tables,
        sentences=list(monitor_sentences(watch, verdict)),
        notes=watch.notes,
    )


def _scope(watch: Watch) -> str:
    if watch.periods.empty:
        return "No text yet"
    documents = counted(int(watch.periods["documents"].sum()), "document")
    newest = watch.newest_date or watch.periods["period"].iloc[-1]
    return f"{documents} in {counted(len(watch.periods), watch.by)}, up to {newest}"


def _key_numbers(watch: Watch) -> Iterator[KeyNumber]:
    if not has_estimates(watch):
        return
    periods = watch.periods
    last = latest_row(watch)
    is_newest = watch.latest == periods["period"].iloc[-1]
    name = "Estimated F1" if is_newest else f"Last estimate, {watch.latest}"
    bounds = interval(last.ci_low, last.ci_high)
    yield KeyNumber(name, score(last.estimated_f1), bounds)
    change = signed(last.estimated_f1 - last.reference_f1)
    yield KeyNumber("Change", change, f"from a reference of {last.reference_f1:.1f}")
    documents = counted(int(last.judged_documents), "document")
    if watch.detectable_fall < last.reference_f1:
        remark = f"on {documents}, and less if it lasts"
        yield KeyNumber("Detectable fall", score(watch.detectable_fall), remark)
    else:
        yield KeyNumber("Detectable fall", "–", f"none on these {documents} alone")
    labelled = labelled_periods(watch)
    newest = (
        "so the estimate is unchecked"
        if labelled.empty
        else f"last {during(labelled['period'].max())}"
    )
    yield KeyNumber("Labelled documents", f"{labelled['labelled'].sum():,}", newest)


def _tables(watch: Watch) -> dict[str, Table]:
    latest = f"As of {watch.latest}"
    rest = [name for name in watch.periods if name not in _COLUMNS]
    tables = {
        "periods": Table(
            "By period",
            "The 95% interval is for the F1 of that period's texts. Copies count once.",
            _in_words(watch.periods.reindex(columns=_COLUMNS + rest)),
        ),
        "alarms": Table(
            "Alarms",
            "Each incident with the periods that raised it, the newest first.",
            _incidents(watch),
        ),
    }
    if not watch.by_type.empty:
        caption = "Labels do not correct these estimates, so they show only a change."
        tables["types"] = Table("By type", caption, _in_words(watch.by_type))
    if not watch.by_segment.empty:
        caption = "The reference F1 is the segment's baseline."
        title = f"By {watch.segment_field}"
        tables["segments"] = Table(title, caption, _in_words(watch.by_segment))
    return tables | {
        "rising_names": Table(
            "New names that are rising",
            f"{latest}. Neither the reference nor any known training text had them.",
            watch.rising,
        ),
        "doubtful_names": Table(
            "Doubtful names",
            f"{latest}, with the mean chance that each is an entity of that type.",
            watch.doubtful,
        ),
        "untagged_phrases": Table(
            "New phrases that are never tagged",
            f"{latest}. If they are names, the estimate does not know of these misses.",
            watch.untagged,
        ),
    }


def _in_words(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.assign(alarm=scores["alarm"].map({True: "alarm", False: ""}))


def _incidents(watch: Watch) -> pd.DataFrame:
    last_alarms = {incident_of(alarm): alarm for alarm in watch.alarms}
    rows = [
        (alarm["state"], alarm["since"], alarm["period"], what_rang(alarm, watch))
        for _, alarm in sorted(last_alarms.items(), reverse=True)
    ]
    return pd.DataFrame(rows, columns=["state", "since", "last_rang", "cause"])
