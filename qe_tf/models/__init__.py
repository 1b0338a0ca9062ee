"""The models, by name. Those that take only numbers are scikit-learn regressors."""

import importlib
from typing import Any

from qe_tf.errors import SettingError

MODELS = {
    "mean": "linear.Mean",
    "linear": "linear.Linear",
    "svr": "svr.SupportVectorRegression",
    "krr": "krr.KernelRidgeRegression",
    "nn": "network.Network",
    "deep_nn": "network.DeepNetwork",
    "gp": "gp.GaussianProcess",
    "dgp": "deep_gp.DeepGP",
    "dkl": "deep_kernel.DeepKernel",
    "bnn": "bayesian.BayesianNetwork",
    "deep_bnn": "bayesian.DeepBayesianNetwork",
    "simplenets_src": "simplenets.SimpleNetsSource",
    "simplenets_tgt": "simplenets.SimpleNetsTarget",
    "simplenets_union": "simplenets.SimpleNetsUnion",
    "stack": "stack.Stack",
}


def model_class(name: str) -> Any:
    if name not in MODELS:
        raise SettingError(f"no model is called {name!r}; choose from {', '.join(MODELS)}")
    module, attribute = MODELS[name].split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), attribute)


def __getattr__(attribute: str) -> Any:
    for name, place in MODELS.items():
        if place.endswith(f".{attribute}"):
            return model_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
