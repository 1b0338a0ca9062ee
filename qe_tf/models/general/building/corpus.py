"""The public text that the ready-made model learns from, and the part that is held out."""

import dataclasses
from typing import Self

import numpy as np

from qe_tf.core.segments import Segments
from qe_tf.data import catalogue

# et-en and si-en are left out, so that they can judge the model on unseen pairs.
POST_EDITED_PAIRS = ("en-de", "en-zh", "ro-en", "ne-en", "ru-en")
# NTREX is in document order, so its last lines share no story with the rest.
_NTREX_TRAINING_LINES = 1700
_HELD_OUT_SHARE_OF_CRITICAL = 0.2
_LINES_OF_EACH_SET_IN_SAMPLE = 40


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Each kind of text, by its language pair or language.

    Attributes:
        post_edits: MLQE-PE's translations, with their post-edits and HTER.
        assessments: The same rows' direct assessments, as z-scores.
        critical: WMT21's translations, labelled 1 if they have a critical error.
        parallel: NTREX's lines, which say the same in every language.
    """

    post_edits: dict[str, Segments]
    assessments: dict[str, np.ndarray]
    critical: dict[str, Segments]
    parallel: dict[str, list[str]]

    @classmethod
    def load(cls, held_out: bool) -> Self:
        """The training text, or the held-out text that chooses epochs and thresholds."""

        def split(name: str) -> Segments:
            dataset = catalogue.load_dataset(name)
            return (dataset.dev if held_out else dataset.train) or Segments()

        lines = slice(_NTREX_TRAINING_LINES, None) if held_out else slice(_NTREX_TRAINING_LINES)
        parallel = {}
        for language in catalogue.NTREX_LANGUAGES:
            translated = catalogue.load_dataset(f"ntrex-en-{language}").test or Segments()
            parallel["en"] = list(translated.text("src")[lines])
            parallel[language] = list(translated.text("mt")[lines])
        return cls(
            {pair: split(f"mlqe-pe-{pair}") for pair in POST_EDITED_PAIRS},
            {pair: split(f"mlqe-da-{pair}").gold for pair in POST_EDITED_PAIRS},
            critical_errors(held_out),
            parallel,
        )

    def sample(self) -> list[str]:
        """A little of every language and kind of text."""
        labelled = [*self.post_edits.values(), *self.critical.values()]
        sides = [segments.text(side) for segments in labelled for side in ("src", "mt")]
        return [
            line
            for lines in (*sides, *self.parallel.values())
            for line in lines[:: len(lines) // _LINES_OF_EACH_SET_IN_SAMPLE]
        ]


def critical_errors(held_out: bool) -> dict[str, Segments]:
    """Part of each training set. The pairs share sources, so the split is by source.

    A source that is in any pair's dev set is left out, since the dev sets judge the model.
    """
    datasets = {
        pair: catalogue.load_dataset(f"wmt21-critical-{pair}")
        for pair in catalogue.CRITICAL_ERROR_PAIRS
    }
    judged = {source for d in datasets.values() if d.dev for source in d.dev.text("src")}
    sources = sorted({s for d in datasets.values() for s in d.train.text("src")} - judged)
    is_held = np.random.default_rng(0).random(len(sources)) < _HELD_OUT_SHARE_OF_CRITICAL
    wanted = {source for source, held in zip(sources, is_held, strict=True) if held == held_out}
    return {
        pair: dataset.train.take(np.array([s in wanted for s in dataset.train.text("src")]))
        for pair, dataset in datasets.items()
    }
