"""Rough training times, to order runs, show the time left and tell which reruns are affordable."""

from collections.abc import Mapping
from typing import Any

from qe_tf.recipe import Recipe
from qe_tf.reproduction.experiments.runs import Fit

_TIMED_ROWS, _TIMED_FEATURES = 25_000, 17
# Measured on one core, on data of that size, at each model's defaults: with shortcuts, and without.
_TIMINGS = {
    "mean": (0.2, 0.2),
    "linear": (0.2, 0.2),
    "svr": (11, 30_000),
    "krr": (2.4, 8_000),
    "nn": (2.3, 10),
    "deep_nn": (17, 240),
    "gp": (7, 4_000),
    "dgp": (4, 400),
    "dkl": (4, 100),
    "bnn": (2, 9),
    "deep_bnn": (5, 20),
    "simplenets_src": (130, 700),
    "simplenets_tgt": (130, 700),
    "simplenets_union": (350, 900),
    "stack": (100, 100),
}
# For a model that has not been timed, such as one from outside.
_UNTIMED_SECONDS = 10
# How much longer a model takes that reads text with a pretrained network.
_PRETRAINED_FACTOR = 10
_UNITS_THAT_DOUBLE_THE_TIME = 100


def seconds(fit: Fit) -> float:
    """One core's time: that measured at the model's defaults, scaled by the fit's settings."""
    settings, units, is_literal = fit.settings, fit.recipe.units.units, not fit.shortcuts
    rows = settings.get("train_rows") or len(fit.training_data.train)
    factor = rows / _TIMED_ROWS * (1 + units / _UNITS_THAT_DOUBLE_THE_TIME)
    if fit.recipe.resources and not units:
        factor *= _PRETRAINED_FACTOR
    if fit.model not in _TIMINGS:
        return factor * _UNTIMED_SECONDS
    timed = Recipe.of(fit.model, {}, literal=is_literal).settings
    return factor * _TIMINGS[fit.model][is_literal] * _work(settings) / _work(timed)


def _work(settings: Mapping[str, Any]) -> float:
    """Weights times epochs, for a model that has layers; a constant for any other."""
    layers, width, epochs = (settings.get(name, 1) for name in ("layers", "width", "epochs"))
    return epochs * width * (_TIMED_FEATURES + (layers - 1) * width)
