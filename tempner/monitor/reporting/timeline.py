"""The monitor's charts, which share one axis of periods and its changes of model."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tempner.monitor.reporting.sentences import incident_of, ringing_alarms
from tempner.monitor.watch import Alarm, Watch
from tempner.report.axes import time_axis
from tempner.report.charts import Chart, Event, Lane, Series, SmallChart, SmallCharts
from tempner.report.parts import Section
from tempner.report.wording import counted, during, interval, score, signed
from tempner.statistics.bootstrap import Floats

_AVERAGED = {"day": 28, "week": 8, "month": 6, "quarter": 4, "year": 5}
"""Hundreds of noisy points hide their course, so a mean over so many periods is drawn too."""


class Timeline:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._axis = time_axis(watch.periods["period"].tolist())
        self._events = list(self._changes())
        self._latest = self._axis.names.index(watch.latest)
        self._mean_name = f"Mean of {_AVERAGED[watch.by]} {watch.by}s"

    def f1(self) -> Section:
        """Return the estimate with its intervals, alarms and labels."""
        watch, periods = self._watch, self._watch.periods
        references = periods["reference_f1"]
        levels = [Series("Reference", references.tolist(), look="reference")]
        if watch.tolerate:
            name = f"Tolerated fall of {watch.tolerate:g}"
            levels.append(Series(name, (references - watch.tolerate).tolist(), look="limit"))
        if watch.min_f1 is not None:
            name = f"Floor of {watch.min_f1:g}"
            levels.append(Series(name, [watch.min_f1] * len(periods), look="floor"))
        labelled = Lane("Labels", (periods["labelled"] > 0).tolist(), "labels")
        estimate = Series.of("Estimate, with its 95% interval", periods, "estimated_f1")
        chart = Chart(
            self._axis,
            self._with_mean(estimate, periods["documents"]),
            levels,
            [*self._alarm_lanes(watch.alarms), labelled],
            self._events,
            list(_tips(periods)),
            size="large",
        )
        caption = (
            "F1 is 100 if every name is found and none is invented. The reference is the labelled "
            "text that the tagger was first measured on."
        )
        if ((periods["judged_from"] != periods["period"]) & (periods["basis"] != "")).any():
            caption += f" A {watch.by} with little text is judged together with those before it."
        if watch.alarms:
            caption += " Alarms are shaded up to their last period, in grey once closed."
        return Section("F1 over time", caption, chart)

    def types(self) -> Section:
        """Return each type's change from the reference, which is all that its estimate shows."""
        watch = self._watch
        ringing = {_ringing_type(alarm) for alarm in ringing_alarms(watch)}
        no_change = Series("", [0] * len(self._axis.names), look="reference")
        charts = []
        for name, rows in self._grouped(watch.by_type, "type"):
            changes = Series("", (rows["estimated_f1"] - rows["reference_f1"]).tolist())
            shown = self._with_mean(changes, watch.periods["documents"])[0]
            lanes = self._alarm_lanes([a for a in watch.alarms if _ringing_type(a) == name])
            change, remark = shown.values[self._latest], ""
            if math.isnan(change):
                remark = "too little text"
            elif not self._axis.crowded:
                entities = int(rows["entities"].iloc[self._latest])
                remark = f"on {counted(entities, 'entity', 'entities')}"
            chart = Chart(self._axis, [shown], [no_change], lanes, self._events)
            small = SmallChart(name, chart, signed(change), remark, self._flag(name in ringing))
            charts.append((change, small))
        caption = (
            "Each type's estimated F1 minus that on the reference, the greatest fall first. "
            f"It uses no labels, and rare types swing by chance.{self._about_means()}"
        )
        return Section("Change by type", caption, _most_telling_first(charts))

    def segments(self) -> Section:
        """Return each segment's estimate beside its baseline."""
        watch = self._watch
        ringing = {alarm["segment"] for alarm in ringing_alarms(watch)}
        charts = []
        for name, rows in self._grouped(watch.by_segment, "segment"):
            series = self._with_mean(Series.of("", rows, "estimated_f1"), rows["documents"])
            baseline = Series("", rows["reference_f1"].ffill().tolist(), look="reference")
            lanes = self._alarm_lanes([a for a in watch.alarms if a["segment"] == name])
            # A mean would hide a fall that has only just rung.
            is_latest = name in ringing and math.isfinite(series[-1].values[self._latest])
            f1 = series[-1 if is_latest else 0].values[self._latest]
            change = f1 - baseline.values[self._latest]
            remark = "too little text" if math.isnan(change) else f"{signed(change)} from baseline"
            if is_latest and self._axis.crowded:
                remark += f" {during(watch.latest)}"
            chart = Chart(self._axis, series, [baseline], lanes, self._events)
            small = SmallChart(name, chart, score(f1), remark, self._flag(name in ringing))
            charts.append((change, small))
        caption = (
            f"Estimated F1, the greatest fall first. The shading is each {watch.by}'s 95% "
            f"interval, and the dashed line the segment's baseline.{self._about_means()}"
        )
        return Section(f"By {watch.segment_field}", caption, _most_telling_first(charts))

    def rate_of_entities(self) -> Section:
        """Return how many entities the tagger finds, beside the reference's rate."""
        periods = self._watch.periods
        expected = periods["reference_entities_per_100_words"]
        found = Series("Found", periods["entities_per_100_words"].tolist())
        chart = Chart(
            self._axis,
            self._with_mean(found, periods["documents"]),
            [Series("Reference", expected.tolist(), look="reference")],
            self._alarm_lanes([a for a in self._watch.alarms if a["entities"] is not None]),
            self._events,
            # A tenth more or less is the usual noise, and should look like it.
            least_range=expected.fillna(0).max() / 2,
            explains_events=False,
        )
        caption = (
            "A sudden change often means another case, language or source, or a broken tagger."
        )
        return Section("Entities per 100 words", caption, chart)

    def _changes(self) -> Iterator[Event]:
        for change in self._watch.changes:
            old, new = change["old_tagger"], change["new_tagger"]
            what = f"{new} is changed or calibrated anew" if old == new else f"{new} replaces {old}"
            text = f"{change['period']}: {what}. Its reference F1 is {change['reference_f1']:.1f}."
            yield Event(self._axis.names.index(change["period"]), text)

    def _grouped(self, scores: pd.DataFrame, column: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """Yield each type or segment, with a row for every period."""
        for name, rows in scores.groupby(column):
            yield name, rows.set_index("period").reindex(self._axis.names)

    def _with_mean(self, series: Series, documents: pd.Series) -> list[Series]:
        """Return the series, behind its running mean if it has very many points."""
        if not self._axis.crowded:
            return [series]
        places, values = np.array(self._axis.places), np.array(series.values, float)
        reach = (_AVERAGED[self._watch.by] - 0.5) * self._axis.slot
        firsts = np.searchsorted(places, places - reach)
        for event in self._events:  # No mean mixes two models.
            firsts[event.point :] = np.maximum(firsts[event.point :], event.point)

        def running_sums(terms: Floats) -> Floats:
            sums = np.append(0, np.cumsum(np.nan_to_num(terms)))
            return np.asarray(sums[1:] - sums[firsts])

        weights = np.where(np.isnan(values), 0, documents.to_numpy(float))
        totals = running_sums(weights)
        means = running_sums(weights * values) / np.where(totals > 0, totals, np.nan)
        return [Series(self._mean_name, means.tolist()), replace(series, look="faint")]

    def _about_means(self) -> str:
        if not self._axis.crowded:
            return ""
        return f" Drawn as the {self._mean_name.lower()}."

    def _alarm_lanes(self, alarms: Sequence[Alarm]) -> list[Lane]:
        """Return a lane for the incidents that count towards the status, and one for the others."""
        names = self._axis.names
        counting, closed = np.zeros((2, len(names)), bool)
        for alarm in {incident_of(alarm): alarm for alarm in alarms}.values():
            lane = counting if alarm["state"] == "open" or self._watch.state is None else closed
            lane[bisect_left(names, alarm["since"]) : names.index(alarm["period"]) + 1] = True
        return [
            Lane("Alarm", counting.tolist(), "alarm"),
            Lane("Closed" if counting.any() else "Alarms", (closed & ~counting).tolist(), "closed"),
        ]

    def _flag(self, rings: bool) -> str:
        if not rings:
            return ""
        return "Alarm" if self._watch.alarm else "Acknowledged"


def _ringing_type(alarm: Alarm) -> str | None:
    """Return the type whose rate rang in all text. A fall of F1 only names one as its cause."""
    return alarm["type"] if alarm["entities"] is not None and alarm["segment"] is None else None


def _most_telling_first(charts: Sequence[tuple[float, SmallChart]]) -> SmallCharts:
    """Return the charts that ring, and then the others by their change."""

    def rank(entry: tuple[float, SmallChart]) -> tuple[bool, float]:
        change, small = entry
        return not small.flag, math.inf if math.isnan(change) else change

    return SmallCharts([small for _, small in sorted(charts, key=rank)])


def _tips(periods: pd.DataFrame) -> Iterator[str]:
    for row in periods.itertuples():
        f1 = "no estimate"
        if row.basis:
            f1 = f"F1 {row.estimated_f1:.1f}, {interval(row.ci_low, row.ci_high)}"
            if row.judged_from != row.period:
                f1 += f", with the text from {row.judged_from} on"
        labels = f", {row.labelled:,} labelled" if row.labelled else ""
        yield f"{row.period}: {f1}. {counted(row.documents, 'document')}{labels}."
