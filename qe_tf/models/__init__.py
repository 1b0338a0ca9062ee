"""The models, by name. Those that take only numbers are scikit-learn regressors."""

import importlib
from typing import Any

from qe_tf.core.errors import SettingError

DEFAULT_MODEL = "stack"
MODELS = {
    "mean": "classical.linear.Mean",
    "linear": "classical.linear.Linear",
    "svr": "classical.svr.SupportVectorRegression",
    "krr": "classical.krr.KernelRidgeRegression",
    "nn": "networks.feed_forward.Network",
    "deep_nn": "networks.feed_forward.DeepNetwork",
    "gp": "gp.sparse_gp.GaussianProcess",
    "dgp": "gp.deep_gp.DeepGP",
    "dkl": "gp.deep_kernel.DeepKernel",
    "bnn": "networks.bayesian.BayesianNetwork",
    "deep_bnn": "networks.bayesian.DeepBayesianNetwork",
    "simplenets_src": "simplenets.ngram_models.SimpleNetsSource",
    "simplenets_tgt": "simplenets.ngram_models.SimpleNetsTarget",
    "simplenets_union": "simplenets.ngram_models.SimpleNetsUnion",
    "stack": "stack.stacking.Stack",
}
READY_MADE = "general"
# Where each model's class is: those that can be trained, and the one that comes trained.
PLACES = MODELS | {READY_MADE: "general.model.General"}


def model_class(name: str) -> Any:
    if name not in PLACES:
        raise SettingError(f"no model is called {name!r}; choose from {', '.join(MODELS)}")
    module, attribute = PLACES[name].rsplit(".", 1)
    return getattr(importlib.import_module(f"{__name__}.{module}"), attribute)


def __getattr__(attribute: str) -> Any:
    for name, place in MODELS.items():
        if place.endswith(f".{attribute}"):
            return model_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
