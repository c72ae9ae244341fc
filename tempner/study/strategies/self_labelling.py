"""Let a model label newer text, then go on training with that model-labelled text added.

A study with no unlabelled text withholds the labels of its latest training period instead.
"""

from dataclasses import dataclass, replace

from tempner.core.tags import OUTSIDE
from tempner.splits.splitter import TEST, VALIDATION
from tempner.study.phases import Example, PhaseInputs, Phases, Pool, Selection, Timeline, Train


@dataclass(frozen=True)
class WithModelLabelled(Selection):
    unlabelled: str

    def examples(self, inputs: PhaseInputs) -> list[Example]:
        reserved = [d for part in (VALIDATION, TEST) for d in inputs.part(part)]
        texts = {_letters(document.tokens) for document in reserved}
        newer = [
            replace(d, id=f"{d.id}/model-labelled", tags=(OUTSIDE,) * len(d.tokens))
            for d in inputs.part(self.unlabelled)
            if _letters(d.tokens) not in texts
        ]
        return [Example(d) for d in (*self.documents(inputs), *inputs.label(newer))]


def _letters(tokens: tuple[str, ...]) -> str:
    """The same for one text, however it was tokenised."""
    return "".join(tokens).casefold()


def self_labelling(timeline: Timeline) -> Phases:
    labelled = timeline.periods if timeline.unlabelled else timeline.older
    newer = timeline.unlabelled or timeline.latest
    return (Train(Pool(labelled)), Train(WithModelLabelled(labelled, newer)))
