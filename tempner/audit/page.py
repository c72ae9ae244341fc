"""An audit's page: its tables, and the numbers that it opens with."""

from collections.abc import Iterator

import pandas as pd

from tempner.audit.auditing import Audit
from tempner.audit.sample import ALL
from tempner.audit.sections import audit_sections
from tempner.audit.sentences import audit_sentences, audit_verdict, seen_names, where
from tempner.report.page import Page
from tempner.report.parts import KeyNumber
from tempner.report.table import Table
from tempner.report.wording import counted, interval, score, signed, stretch

TABLES = (
    "periods",
    "against",
    "against_types",
    "against_segments",
    "trend",
    "types",
    "segments",
    "segment_periods",
    "names",
    "errors",
    "missed_names",
)


def audit_page(audit: Audit) -> Page:
    """Return the audit's report."""
    tables = _tables(audit)
    scope = counted(int(audit.periods["documents"].sum()), "labelled document")
    if audit.latest != ALL:
        scope += f", {stretch(list(audit.periods['period']))}"
    return Page(
        job="Audit",
        subject=audit.tagger,
        scope=scope,
        verdict=audit_verdict(audit),
        numbers=list(_key_numbers(audit)),
        sections=lambda: audit_sections(audit, tables),
        tables=tables,
        sentences=list(audit_sentences(audit)),
        notes=audit.notes,
    )


def _key_numbers(audit: Audit) -> Iterator[KeyNumber]:
    row = audit.periods[audit.periods["period"] == audit.latest].iloc[0]
    yield KeyNumber(f"F1 {where(audit)}", score(row.f1), interval(row.ci_low, row.ci_high))
    precision = interval(row.precision_low, row.precision_high)
    yield KeyNumber("Precision", score(row.precision), precision)
    yield KeyNumber("Recall", score(row.recall), interval(row.recall_low, row.recall_high))
    trend = audit.trend
    if audit.gap is not None:
        gap = audit.gap.iloc[-1]
        yield KeyNumber("The gap in all", signed(gap.delta), interval(gap.ci_low, gap.ci_high))
    elif pd.notna(trend["ci_low"]):
        bounds = interval(trend["ci_low"], trend["ci_high"])
        yield KeyNumber("F1 per year", signed(trend["f1_per_year"]), bounds)
    else:
        yield KeyNumber("Entities", f"{row.entities:,}", f"in {counted(row.documents, 'document')}")


def _tables(audit: Audit) -> dict[str, Table]:
    scores = "Precision, recall and F1, with 95% intervals for the sample of documents."
    tables = {"periods": Table("By period", scores, audit.periods)}
    trends = [{"of": "F1", **audit.trend}]
    if audit.gap is not None and audit.gap_trend:
        caption = f"F1 minus that of {audit.against}, on the same documents."
        tables["against"] = Table("The gap", caption, audit.gap)
        trends.append({"of": "the gap", **audit.gap_trend})
        caption += " The intervals of all types and segments hold together at 95%."
        tables["against_types"] = Table("The gap by type", caption, audit.gap_by_type)
        if audit.gap_by_segment is not None:
            tables["against_segments"] = Table("The gap by segment", caption, audit.gap_by_segment)
    tables |= {
        "trend": Table(
            "Trend",
            "The 95% interval allows for spells of hard or easy periods and for a yearly wave. It "
            "needs three periods, and a verdict needs a year.",
            pd.DataFrame(trends)[["of", "verdict", "f1_per_year", "ci_low", "ci_high", "periods"]],
        ),
        "types": Table("By type", scores, audit.types),
    }
    if audit.segments is not None:
        caption = f"{scores} Gaps, trends and verdicts allow for the number of segments."
        tables["segments"] = Table("By segment", caption, audit.segments)
        tables["segment_periods"] = Table("By segment and period", scores, audit.segment_periods)
    return tables | {
        "names": Table(
            "Seen and new names", f"Mentions and their recall. {seen_names(audit)}", audit.names
        ),
        "errors": Table(
            "Kinds of error",
            "What became of each true entity. A spurious prediction touches none.",
            audit.errors,
        ),
        "missed_names": Table(
            "Names missed most",
            f"In {audit.latest}, by mentions with no exact match.",
            audit.missed,
        ),
    }
