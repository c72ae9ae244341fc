"""Pool all periods, and double the loss of the latest (§6.1)."""

from tempner.study.phases import Phases, Pool, Timeline, Train


def weighting(timeline: Timeline) -> Phases:
    return (Train(Pool(timeline.periods, doubled=timeline.latest)),)
