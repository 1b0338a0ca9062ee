"""A fitted model with its schema, checks and calibrators: what is saved, loaded and asked."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qe_tf import migrations, saving
from qe_tf.calibration.calibrator import Calibrator
from qe_tf.calibration.monitoring import Evaluation, FinishedJob
from qe_tf.calibration.totals import Total
from qe_tf.checks import rules, unfamiliar
from qe_tf.checks.meaning import CERTAIN, MeaningCheck
from qe_tf.checks.suite import CheckSuite
from qe_tf.core import labels, threads
from qe_tf.core.errors import DataError, QEError, SettingError
from qe_tf.core.prediction import Decision, Prediction, SkipRule
from qe_tf.core.schema import InputSet, Schema
from qe_tf.core.segments import Segments
from qe_tf.core.state import Arrays, prefixed, section
from qe_tf.features.extraction import Extraction
from qe_tf.metrics import effort
from qe_tf.metrics.held_out import Report
from qe_tf.models import READY_MADE, loading
from qe_tf.models.protocol import Model
from qe_tf.recipe import Recipe
from qe_tf.text import word_count

if TYPE_CHECKING:
    import pandas as pd

    from qe_tf.checks.glossary import Glossary

# Segments are scored in blocks of about this much text, which keeps the memory flat.
_BLOCK_CHARACTERS = 1_400_000
_ROW_CHARACTERS = 100  # What a row counts for, apart from its text.


@dataclasses.dataclass(frozen=True, eq=False)
class Estimator:
    """A trained model. It never changes, and threads may share it.

    Attributes:
        recipe: The model's name, settings and seed.
        schema: What it takes, and what its scores mean.
        extraction: Computes the features that it needs and was not given.
        model: The model proper.
        checks: Fill the `warning` column. None without calibration.
        calibrators: One for each of the schema's input sets. Empty without calibration.
        report: How it did on the calibration rows, if there were any.
        meaning_check: Vetoes `skip`. It is the ready-made model's, and is not saved.
    """

    recipe: Recipe
    schema: Schema
    extraction: Extraction
    model: Model
    checks: CheckSuite | None = None
    calibrators: Mapping[InputSet, Calibrator] = dataclasses.field(default_factory=dict)
    report: Report | None = None
    meaning_check: MeaningCheck = dataclasses.field(default_factory=MeaningCheck)

    def predict(
        self,
        segments: Segments | pd.DataFrame,
        coverage: float = 0.9,
        max_hter: float | None = None,
        risk: float = 0.05,
        *,
        meaning: bool = True,
        glossary: Glossary | None = None,
        higher_is_better: bool | None = None,
        **columns: str,
    ) -> Prediction:
        """Scores segments.

        Args:
            segments: With the inputs that the model was trained on. A DataFrame's columns are
                found by name, as a file's are.
            coverage: The share of labels that should fall between `lower` and `upper`.
            max_hter: Adds `decision`. The worst label that a skipped segment may have.
            risk: The most that may be worse than that, as a share of skipped segments.
            meaning: Whether the meaning check runs. It reads every segment that would be skipped.
            glossary: Terms to check the translations against. A miss is never skipped.
            higher_is_better: The labels' direction, to decide with a model that was not told it.
            **columns: For a DataFrame, `src_column`, `mt_column`, `tgt_language` and the like.

        Returns:
            One row for each segment, in order.
        """
        index = None
        if not isinstance(segments, Segments):
            index = segments.index
            segments = self._read_frame(segments, columns)
        elif columns:
            raise SettingError(f"{min(columns)} is not an option for Segments")
        told = self.with_direction(higher_is_better)
        rule = None if max_hter is None else told.skip_rule(segments, max_hter, risk)
        prediction = told.uncalibrated(segments, glossary)
        prediction = told._calibrated(prediction, segments, coverage, max_hter)
        prediction = prediction.replace(skip_rule=rule, index=index)
        prediction = prediction.replace(decision=rule and told._decisions(prediction, segments))
        return told._with_meaning(prediction, segments, meaning)

    @property
    def has_scale(self) -> bool:
        """Whether scores are on the labels' scale. The ready-made model's only rank."""
        return self.model.capabilities.has_scale

    def evaluate(
        self,
        finished: Segments | pd.DataFrame,
        coverage: float = 0.9,
        max_hter: float | None = None,
        risk: float = 0.05,
        **options: Any,
    ) -> Evaluation:
        """Says whether the model is still right.

        Args:
            finished: Segments with post-edits or labels, which the model never learned from.
            coverage: The share of labels that the intervals should hold.
            max_hter: Adds the skips that were worse than this.
            risk: The most that may be, as a share of skipped segments.
            **options: The other keywords of `predict`, such as `glossary`.
        """
        if not isinstance(finished, Segments):
            from qe_tf.inputs import frames

            finished = frames.read(finished, training=True)
        job = FinishedJob.of(finished, self.schema, self.recipe.options.label_divisor)
        segments, total = job.segments, None
        warnings = self._file_warnings(segments)
        if unfamiliar.SWAPPED in warnings.values():  # Its edits then say nothing of the model.
            raise DataError(unfamiliar.SWAPPED)
        prediction = self.predict(segments, coverage, max_hter, risk, **options)
        if self.calibrators:
            total = self.total(segments, prediction, effort.weights(segments, self.schema))
        return job.judge(prediction, coverage, total, self.report, warnings)

    def total(self, segments: Segments, prediction: Prediction, weights: np.ndarray) -> Total:
        """The work that scored segments need in all, with an interval. Locked ones need none.

        Args:
            segments: What `predict` was given.
            prediction: What it gave.
            weights: What each score counts for, [segments]: its words for HTER, 1 for seconds.
        """
        if segments.locked:
            weights = np.where(segments.locked, 0, weights)
        return self._calibrator(segments).total(prediction, np.asarray(weights, float))

    def file_warning(self, segments: Segments) -> str:
        """Says so if one file's segments, as a whole, are unlike the training data; else ""."""
        check = self.checks and self.checks.unfamiliar
        return check.file_warning(self.schema.aligned(segments)) if check else ""

    def uncalibrated(self, segments: Segments, glossary: Glossary | None = None) -> Prediction:
        """The scores and findings, before any correction, interval or decision."""
        segments = self.schema.aligned(segments.replace(labels=None, pe=None))
        self.schema.input_set(segments)
        if not len(segments):
            return Prediction(np.zeros(0), findings=[])

        def score(rows: np.ndarray) -> Prediction:
            return self._score_block(segments.take(rows), glossary)

        blocks = _blocks(segments)
        if len(blocks) == 1 or self.model.capabilities.uses_all_cores or self.extraction.units:
            return Prediction.concatenate([*map(score, blocks)])
        return Prediction.concatenate(threads.each(score, blocks))

    def skip_rule(self, segments: Segments, max_hter: float, risk: float) -> SkipRule:
        """Up to which chance of a miss segments with these inputs are skipped, or why none is."""
        return self._calibrator(segments).skip_rule(max_hter, risk, self.schema)

    def with_direction(self, higher_is_better: bool | None) -> Estimator:
        """The estimator, told its labels' direction. None leaves it as it is."""
        return dataclasses.replace(self, schema=self.schema.with_direction(higher_is_better))

    @property
    def readable_inputs(self) -> InputSet:
        """The inputs that it makes use of. The checks want both sides if the model reads one."""
        inputs = self.schema.input_sets[0]
        is_checked = self.checks and not {"src", "mt"}.isdisjoint(inputs)
        return tuple(dict.fromkeys(("src", "mt", *inputs))) if is_checked else inputs

    def _calibrator(self, segments: Segments) -> Calibrator:
        if not self.has_scale:
            raise SettingError(
                "the ready-made model's scores only rank, so it cannot decide what to skip. Train "
                "it on 50 or more of your post-edits first: qe-tf train --encoder=general"
            )
        if not self.calibrators:
            raise QEError("this model was trained without calibration, so it cannot decide")
        return self.calibrators[self.schema.input_set(segments)]

    def _score_block(self, segments: Segments, glossary: Glossary | None) -> Prediction:
        inputs = self.schema.input_set(segments)
        shown = segments if inputs == segments.inputs else segments.keep_inputs(inputs)
        prediction = self.model.predict(self.extraction(shown))
        if (
            np.shape(prediction.score) != (len(segments),)
            or not np.isfinite(prediction.score).all()
        ):
            raise QEError(f"{self.recipe.name} did not give one finite score for each segment")
        prediction = prediction.replace(score=self._within_range(prediction.score))
        if self.checks:
            return self.checks.apply(prediction, segments, self.schema, glossary)
        return prediction.replace(findings=rules.check(segments, glossary) if glossary else None)

    def _calibrated(
        self, prediction: Prediction, segments: Segments, coverage: float, limit: float | None
    ) -> Prediction:
        calibrator = self.calibrators.get(self.schema.input_set(segments))
        if calibrator is None:
            return prediction
        prediction = calibrator.corrected(prediction)
        # Nobody will edit the locked segments, so there is no doubt about them.
        locked, words = segments.locked or False, word_count.of_segments(segments)

        def chance_over(label: float) -> np.ndarray:
            chance = calibrator.chance_over(label, prediction, words, self.schema)
            return np.where(locked, 0, chance)

        if calibrator.gives_chances:
            prediction = prediction.replace(
                p_untouched=1 - chance_over(0) if labels.is_hter(self.schema.label_name) else None,
                p_over_limit=None if limit is None else chance_over(limit),
            )
        ends = [*map(self._within_range, calibrator.interval(prediction, coverage))]
        lower, upper = np.where(locked, prediction.score, ends)
        return prediction.replace(lower=lower, upper=upper)

    def _decisions(self, prediction: Prediction, segments: Segments) -> list[Decision]:
        is_safe = prediction.safe_enough
        if segments.files and is_safe.any():
            # In a file of another language, the short segments have too few words to be warned of.
            unlike = self._file_warnings(segments)
            is_safe &= [name not in unlike for name in segments.files]
        locked = segments.locked or [False] * len(segments)
        return [
            "locked" if is_locked else "skip" if safe and not findings else "review"
            for is_locked, safe, findings in zip(
                locked, is_safe, prediction.findings or (), strict=True
            )
        ]

    def _file_warnings(self, segments: Segments) -> dict[str, str]:
        return {
            name: warning
            for name, rows in segments.rows_by_file().items()
            if (warning := self.file_warning(segments.take(rows)))
        }

    def _within_range(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, *self.schema.label_range) if self.recipe.options.clip else values

    def _with_meaning(self, prediction: Prediction, segments: Segments, is_on: bool) -> Prediction:
        if not is_on:
            return prediction.replace(meaning=None, meaning_findings=None)
        if not self.model.capabilities.judges_meaning:
            reads_text = not {"src", "mt"}.isdisjoint(self.schema.input_set(segments))
            if prediction.decision is None or not reads_text:
                return prediction
        prediction = self.meaning_check.apply(prediction, segments)
        if self.has_scale:
            return prediction
        # The encoder reads all languages alike, so it scores the wrong one well.
        score = np.where(prediction.meaning == CERTAIN, 1, prediction.score)
        return prediction.replace(score=score)

    def _read_frame(self, frame: pd.DataFrame, columns: dict[str, str]) -> Segments:
        from qe_tf.inputs import frames

        schema = self.schema
        if "features" not in schema.input_sets[-1]:
            text = frames.read(frame, False, use=self.readable_inputs, **columns)
            if not (schema.feature_names and {*schema.feature_names} <= {*frame.columns}):
                return text
            return text.replace(features=frames.features(frame, schema.feature_names).features)
        numbers = frames.features(frame, schema.feature_names)
        if schema.input_sets[-1] == ("features",):
            return numbers
        return frames.read(frame, False, **columns).replace(features=numbers.features)

    def to_gpflow(self) -> Any:
        """A `gp` as a `gpflow.models.SVGP`, from raw features to the labels' scale."""
        return self._library_object("to_gpflow")

    def to_gpflux(self) -> Any:
        """A `dgp` or `dkl` as a `gpflux.models.DeepGP`, from raw features to the labels' scale."""
        return self._library_object("to_gpflux")

    def to_keras(self) -> Any:
        """A network as a Keras model, whose outputs are on the labels' scale."""
        return self._library_object("to_keras")

    def to_sklearn(self) -> Any:
        """A `mean`, `linear` or `krr` as a scikit-learn regressor on raw features."""
        return self._library_object("to_sklearn")

    def library_inputs(self, segments: Segments) -> Any:
        """What the library object takes for these segments.

        That is their features, [segments, columns], computed from text if the model was trained
        so; or a SimpleNet's n-grams.
        """
        segments = self.schema.aligned(segments.keep_inputs(self.schema.input_set(segments)))
        if self.model.capabilities.reads_text:
            return self._library_object("keras_inputs", segments)
        return self.extraction(segments).feature_matrix

    def _library_object(self, method: str, *arguments: Any) -> Any:
        model = getattr(self.model, "regressor", self.model)
        if not hasattr(model, method):
            raise QEError(f"{self.recipe.name} has no {method}()")
        return getattr(model, method)(*arguments)

    @property
    def parameter_count(self) -> int:
        """Every real number that the model stores, such as support vectors and feature scales."""
        arrays = self.model.state().values() if self.model.capabilities.can_be_saved else ()
        return sum(array.size for array in arrays if np.issubdtype(array.dtype, np.floating))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model into a new or empty folder, or in place of the model in one."""
        saving.write(Path(path), *self.state())

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """A manifest that JSON can hold, and named arrays."""
        self.recipe.check_can_be_saved()
        arrays = prefixed("model", self.model.state())
        arrays |= prefixed("extraction", self.extraction.state())
        arrays |= prefixed("checks", self.checks.state() if self.checks else {})
        for inputs, calibrator in self.calibrators.items():
            arrays |= prefixed(_calibrator_name(inputs), calibrator.state())
        manifest = {
            "format_version": saving.FORMAT_VERSION,
            "model": self.recipe.name,
            "settings": dict(self.recipe.settings),
            "seed": self.recipe.seed,
            "schema": dataclasses.asdict(self.schema),
            "report": self.report,
        }
        return manifest, arrays

    @classmethod
    def from_state(
        cls,
        manifest: dict[str, Any],
        arrays: Arrays,
        model: str | type | None = None,
        **resources: str,
    ) -> Estimator:
        """The estimator whose `state()`, in any released format, is given. See `load`."""
        manifest, arrays = migrations.upgrade(manifest, arrays)
        owner = loading.saved_class(manifest["model"], model)
        recipe = Recipe.of(owner, manifest["settings"], manifest["seed"]).relocated(resources)
        schema = Schema.from_json(manifest["schema"])
        calibrated = recipe.options.calibrate
        return cls(
            recipe,
            schema,
            Extraction.from_state(section("extraction", arrays)).relocated(recipe.units),
            recipe.build(section("model", arrays)),
            CheckSuite.from_state(checks) if (checks := section("checks", arrays)) else None,
            {
                inputs: Calibrator.from_state(section(_calibrator_name(inputs), arrays))
                for inputs in (schema.input_sets if calibrated else ())
            },
            manifest["report"],
        )


def load(
    path: str | os.PathLike[str] | None = None,
    model: str | type | None = None,
    *,
    meaning_encoder: str = "",
    **resources: str,
) -> Estimator:
    """Opens a saved model, or the ready-made one.

    Args:
        path: Its folder. None is the ready-made model.
        model: Its class, or `module:Class`, if it is from outside this package. A folder's own
            word is never enough to import code.
        meaning_encoder: A local copy of LaBSE, for the meaning check.
        **resources: Where its pretrained weights are now, as in `encoder="local/copy"`.
    """
    if path is None:
        if model:
            raise SettingError(f"--model={model} names a saved model's class; give --model_dir too")
        return _ready_made({"encoder": meaning_encoder or "labse"} | resources)
    manifest, arrays = saving.read(Path(path))
    try:
        estimator = Estimator.from_state(manifest, arrays, model, **resources)
    except (KeyError, TypeError) as error:
        raise saving.damaged(Path(path), repr(error)) from error
    if meaning_encoder and estimator.model.capabilities.judges_meaning:  # It has only one encoder.
        return load(path, model, **{"encoder": meaning_encoder} | resources)
    return dataclasses.replace(estimator, meaning_check=MeaningCheck(meaning_encoder))


def _ready_made(resources: Mapping[str, str]) -> Estimator:
    recipe = Recipe.of(READY_MADE, {"calibrate": False}).relocated(resources)
    schema = Schema((("src", "mt"),), label_range=(0.0, 1.0), higher_is_better=False)
    return Estimator(recipe, schema, Extraction(), recipe.build(), CheckSuite.untrained())


def _calibrator_name(inputs: InputSet) -> str:
    return f"calibration/{'+'.join(inputs)}"


def _blocks(segments: Segments) -> list[np.ndarray]:
    """The rows' positions, in runs with about as much text each."""
    sizes = np.full(len(segments), _ROW_CHARACTERS)
    for side in (segments.src, segments.mt):
        sizes += [*map(len, side)] if side else 0
    count = 2 * math.ceil(sizes.sum() / _BLOCK_CHARACTERS / 2)  # Even, to share among threads.
    size = max(sizes.sum() / count, _BLOCK_CHARACTERS / 8)
    block = (np.cumsum(sizes) - 1) // size
    return np.split(np.arange(len(segments)), np.flatnonzero(np.diff(block)) + 1)
