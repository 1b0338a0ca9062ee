"""The rows and inputs that one training run uses."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Self

from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.segments import Segments, concatenate
from qe_tf.data import catalogue, labelling, splits

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class TrainingData:
    """What a model is trained, calibrated and then scored on.

    Attributes:
        train: The training rows.
        dev: The dev rows, if there are any.
        corpus: More parallel text, for the baseline features.
        tests: The catalogue test sets that go with it, by name.
        is_public: Whether all of its text is from the catalogue, and so may stay in caches.
    """

    train: Segments
    dev: Segments | None = None
    corpus: Segments | None = None
    tests: Mapping[str, Segments] = dataclasses.field(default_factory=dict)
    is_public: bool = False

    @classmethod
    def from_catalogue(
        cls, names: Sequence[str], test_name: str = "", must_test: bool = False
    ) -> Self:
        """One or more public sets, pooled, with their test sets or else that of `test_name`.

        Language pairs of one corpus may share source sentences. Rows that have the source of
        another pair's test row are dropped. With `must_test`, a set without a test set is refused.
        """
        sets = {name: catalogue.load_dataset(name) for name in names}
        trains = [catalogue_split(name, "train") for name in names]
        kinds = {(train.label_name, train.higher_is_better) for train in trains}
        if len(kinds) > 1:
            raise DataError(f"{', '.join(names)} do not have the same kind of label")
        tested = [test_name] if test_name else [n for n in names if must_test or sets[n].test]
        tests = {name: catalogue_split(name, "test") for name in tested}
        several_pairs = len({catalogue.language_pair(name) for name in (*names, *tests)}) > 1

        def pooled(split: str) -> Segments | None:
            parts = {name: part for name, s in sets.items() if (part := getattr(s, split))}
            if len(names) > 1 or several_pairs:
                parts = {name: _without_tests(name, split, p, tests) for name, p in parts.items()}
            return concatenate(list(parts.values())) if parts else None

        train = pooled("train") or Segments()
        return cls(train, pooled("dev"), tests=tests, is_public=True)

    @classmethod
    def from_own(cls, train: Segments, test_name: str = "") -> Self:
        """The user's rows, with the test set of the public set `test_name`, if that is given."""
        return cls(
            train, tests={test_name: catalogue_split(test_name, "test")} if test_name else {}
        )

    def with_own(self, dev: Segments | None, corpus: Segments | None) -> Self:
        """With the user's dev rows and corpus, where those are given."""
        if dev is None and corpus is None:
            return self
        return dataclasses.replace(self, dev=dev or self.dev, corpus=corpus, is_public=False)

    def using(self, inputs: Sequence[str]) -> Self:
        """With only the named inputs. If none is named, with those that every test set has."""
        available = self.train.inputs
        if unknown := set(inputs) - set(available):
            raise SettingError(
                f"--use names {min(unknown)}, but the data has {', '.join(available)}"
            )
        if not inputs:
            inputs = [n for n in available if all(n in t.inputs for t in self.tests.values())]
            if len(inputs) < len(available):
                kept = " and ".join(inputs) or "nothing"
                _log.info("Training on %s, all that the test set has; --use chooses.", kept)
        dev = self.dev and self.dev.keep_inputs(inputs)
        return dataclasses.replace(self, train=self.train.keep_inputs(inputs), dev=dev)

    def labelled(self, higher_is_better: bool | None = None) -> Self:
        """With labels of one kind on the training and dev rows: their own, or else HTER."""
        train, dev = labelling.labelled(self.train, higher_is_better), None
        if self.dev is not None:
            dev = labelling.labelled(self.dev, None)
            if dev.label_name == train.label_name and higher_is_better is not None:
                dev = dev.replace(higher_is_better=higher_is_better)
            labelling.check_alike(train, dev)
        return dataclasses.replace(self, train=train, dev=dev)

    def check_tests(self) -> None:
        """Raises DataError if a model trained on these rows cannot be scored on a test set."""
        for name, test in self.tests.items():
            if test.labels is None:
                raise DataError(f"{name}'s test set has no labels")
            if not set(self.train.inputs) <= set(test.inputs):
                raise DataError(f"{name}'s test set lacks one of {', '.join(self.train.inputs)}")
            if {test.higher_is_better, self.train.higher_is_better} == {True, False}:
                raise DataError(f"{name}'s labels run the other way from the training labels")


def catalogue_split(dataset: str, split: str) -> Segments:
    """The `train`, `dev` or `test` rows of a public set. Raises DataError if it has none."""
    segments = getattr(catalogue.load_dataset(dataset), split)
    if not segments:
        raise DataError(f"{dataset} has no {split} set")
    return segments


def _without_tests(
    name: str, split: str, rows: Segments, tests: Mapping[str, Segments]
) -> Segments:
    for test_name, test in tests.items():
        if test_name != name and (shared := splits.shares_source(rows, test)).any():
            _log.info(
                "Dropped %d %s rows of %s that share a source with the test set of %s.",
                *(shared.sum(), split, name, test_name),
            )
            rows = rows.take(~shared)
    return rows
