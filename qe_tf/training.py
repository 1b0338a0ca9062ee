"""Split, fit, calibrate and report: the one path from labelled segments to an `Estimator`."""

from __future__ import annotations

import dataclasses
import logging
from typing import TYPE_CHECKING, Any

import numpy as np

from qe_tf.calibration import hold_out, intervals, report
from qe_tf.calibration.calibrator import Calibrator
from qe_tf.calibration.intervals import ErrorLine
from qe_tf.checks.suite import CheckSuite
from qe_tf.core.errors import DataError
from qe_tf.core.prediction import Prediction
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.data import labelling, splits
from qe_tf.data.selection import TrainingData
from qe_tf.encoders import cache
from qe_tf.estimator import Estimator
from qe_tf.features.extraction import Extraction
from qe_tf.metrics import sentence
from qe_tf.models import DEFAULT_MODEL
from qe_tf.recipe import Recipe

if TYPE_CHECKING:
    import pandas as pd

MIN_ROWS = 10
_ERROR_LINE_ROWS = 1000
_log = logging.getLogger(__name__)


def train(
    segments: Segments | pd.DataFrame,
    model: Any = DEFAULT_MODEL,
    dev: Segments | pd.DataFrame | None = None,
    *,
    seed: int = 0,
    corpus: Segments | None = None,
    literal: bool = False,
    higher_is_better: bool | None = None,
    **settings: Any,
) -> Estimator:
    """Trains a model on segments with labels or post-edits.

    Args:
        segments: The training rows. A DataFrame's columns are found by name, as a file's are.
        model: A name in `qe_tf.models.MODELS`, `module:Class`, a model's class, or an unfitted
            scikit-learn regressor.
        dev: Rows for calibration and the report. Without them, `segments` serve, out of fold.
        seed: Fixes every random choice.
        corpus: More parallel text (`src` and `mt`), for the 17 baseline features' resources.
        literal: Turns every shortcut off.
        higher_is_better: The labels' direction, where their kind does not tell it.
        **settings: The model's own settings, and those of `qe_tf.recipe.SHARED_SETTINGS`.
    """
    if not isinstance(model, str | type) and hasattr(model, "get_params"):
        own = model.get_params(deep=False)
        own_seed = own.pop("seed", 0)
        model, settings, seed = type(model), own | settings, seed or own_seed
    data = TrainingData(_as_segments(segments), None if dev is None else _as_segments(dev), corpus)
    return fit(Recipe.of(model, settings, seed, literal), data.labelled(higher_is_better))


def fit(recipe: Recipe, data: TrainingData) -> Estimator:
    """Trains a recipe on labelled data."""
    if len(data.train) < MIN_ROWS:
        raise DataError(f"{len(data.train)} segments are too few; training needs {MIN_ROWS}")
    recipe = recipe.with_absolute_folders()
    train, dev = _divided(data.train, recipe), data.dev and _divided(data.dev, recipe)
    with cache.scope(keep=data.is_public):
        if not recipe.options.calibrate:
            return _fit_model(recipe, train, dev or None, data.corpus)
        if train.mt is not None:  # The checks then move scores toward the bad end.
            labelling.require_direction(train)
        train = train.replace(clusters=splits.clusters(train))
        held = hold_out.from_dev(dev, train) if dev else None
        if dev and not held:
            _log.warning("The dev set has nothing new, so the training segments serve instead.")
        checked = _fit_with_checks(recipe, train, data.corpus)
        if held:
            return _calibrated(checked, train, held, _predictions(checked, held), may_correct=True)
        held, predictions = _out_of_fold(checked, train, data.corpus)
        return _calibrated(checked, train, held, predictions, may_correct=False)


def score_sets(estimator: Estimator, sets: dict[str, Segments]) -> dict[str, dict[str, Any]]:
    """Pearson, Spearman, MAE and RMSE on each of the labelled sets, by its name."""
    divisor = estimator.recipe.options.label_divisor
    return {
        name: sentence.summary(segments.gold / divisor, estimator.predict(segments).score)
        for name, segments in sets.items()
    }


def _as_segments(given: Segments | pd.DataFrame) -> Segments:
    if isinstance(given, Segments):
        return given
    from qe_tf.inputs import frames

    return frames.read(given, training=True)


def _divided(segments: Segments, recipe: Recipe) -> Segments:
    return segments.replace(labels=segments.gold / recipe.options.label_divisor)


def _fit_model(
    recipe: Recipe, train: Segments, dev: Segments | None, corpus: Segments | None
) -> Estimator:
    """An estimator without checks or calibration. `dev` may choose the best epoch."""
    model = recipe.build()
    needs_features = not model.capabilities.reads_text
    extraction = Extraction.fit(train, corpus, needs_features, recipe.units, recipe.seed)
    shown = extraction.out_of_fold(train, corpus, recipe.seed)
    schema = Schema.of(train, tuple(map(extraction.needs, model.input_sets(shown.inputs))))
    if dev is not None:
        dev = extraction(schema.aligned(dev.keep_inputs(schema.input_set(dev))))
    model.fit(shown, dev)
    return Estimator(recipe, schema, extraction, model)


def _fit_with_checks(recipe: Recipe, train: Segments, corpus: Segments | None) -> Estimator:
    bare = _fit_model(recipe, train, None, corpus)
    checks = CheckSuite.fit(train, recipe.seed)
    return dataclasses.replace(bare, checks=checks)


def _predictions(checked: Estimator, held: Segments) -> list[Prediction]:
    """The uncalibrated prediction from each of the estimator's input sets."""
    # With the best set, the checks also get any text that the model itself does not read.
    given = [held, *map(held.keep_inputs, checked.schema.input_sets[1:])]
    return [*map(checked.uncalibrated, given)]


def _out_of_fold(
    final: Estimator, train: Segments, corpus: Segments | None
) -> tuple[Segments, list[Prediction]]:
    """The distinct training rows, and their `_predictions` by estimators that never saw them.

    Everything is fitted again for each fold. A stack's own out-of-fold scores would be cheaper, but
    its first level passes each fold's labels on to the others, and so they flatter it.
    """
    folds = hold_out.folds(train, final.recipe.seed)
    if not folds:  # The rows are all one segment.
        return train.take([]), _predictions(final, train.take([]))
    by_fold = []
    for number, fold in enumerate(folds, 1):
        _log.info("Training again to calibrate, without fold %d of %d.", number, len(folds))
        refitted = _fit_with_checks(final.recipe, train.take(fold.train), corpus)
        refitted = dataclasses.replace(refitted, schema=final.schema)
        by_fold.append(_predictions(refitted, train.take(fold.held)))
    held = train.replace(groups=splits.jobs(train)).take(np.concatenate([f.held for f in folds]))
    return held, [*map(Prediction.concatenate, zip(*by_fold, strict=True))]


def _calibrated(
    checked: Estimator,
    train: Segments,
    held: Segments,
    predictions: list[Prediction],
    may_correct: bool,
) -> Estimator:
    """The estimator with its calibrators and report, from the `_predictions` for `held`."""
    schema, mean, calibrators = checked.schema, float(train.gold.mean()), {}
    follows_dev = may_correct and checked.model.capabilities.follows_dev_scale
    correct_within = schema.label_range if follows_dev else None
    for inputs, prediction in zip(schema.input_sets, predictions, strict=True):
        line = _error_line(checked, train) if prediction.deviation is None else None
        calibrators[inputs] = Calibrator.fit(held, prediction, mean, line, correct_within)
    main = calibrators[schema.input_sets[0]]
    if main.correction:
        _log.info(
            "The dev set is labelled unlike the training set (mean %.3g against %.3g), so scores "
            "are corrected to its scale.",
            held.gold.mean(),
            mean,
        )
    if len(held) < intervals.MIN_ROWS:
        _log.warning(
            "There are only %d distinct segments to calibrate on; a 90%% interval needs %d, so "
            "intervals will span every label.",
            len(held),
            intervals.MIN_ROWS,
        )
    found = report.of(main, held, mean, schema) if len(held) else None
    return dataclasses.replace(checked, calibrators=calibrators, report=found)


def _error_line(checked: Estimator, train: Segments) -> ErrorLine:
    bare = dataclasses.replace(checked, checks=None)
    sample = train.take(splits.sample(len(train), _ERROR_LINE_ROWS, bare.recipe.seed))
    return ErrorLine.fit(bare.uncalibrated(sample).score, sample.gold)
