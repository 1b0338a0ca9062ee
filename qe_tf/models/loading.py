"""Finds a model's class by name, and builds it as a `Model`, whatever kind of class it is."""

import dataclasses
import importlib
import inspect
from typing import Any

from qe_tf import models, settings
from qe_tf.core.errors import SettingError
from qe_tf.core.state import Arrays
from qe_tf.models.protocol import Model


def is_outside(name: str) -> bool:
    """Whether a name is `module:Class`, and so not one of ours."""
    return ":" in name


def name_of(model: str | type) -> str:
    """A model's name in `MODELS`, or else `module:Class`."""
    if isinstance(model, str):
        return model
    place = f"{model.__module__}.{model.__qualname__}".removeprefix(f"{models.__name__}.")
    ours = (name for name, known in models.PLACES.items() if known == place)
    return next(ours, f"{model.__module__}:{model.__qualname__}")


def model_class(model: str | type) -> type:
    """The class that a name in `MODELS`, or `module:Class`, stands for. The second is imported."""
    if isinstance(model, str) and not is_outside(model):
        return models.model_class(model)
    owner = _imported(model) if isinstance(model, str) else model
    if not (isinstance(owner, type) and hasattr(owner, "fit") and hasattr(owner, "predict")):
        raise SettingError(f"{model} is not a model: it must be a class with fit and predict")
    if not (issubclass(owner, Model) or hasattr(owner, "get_params")):
        raise SettingError(
            f"{name_of(model)} must subclass qe_tf.models.protocol.Model or "
            "qe_tf.models.regressor.Regressor, or be a scikit-learn regressor"
        )
    return owner


def saved_class(saved: str, named: str | type | None) -> type:
    """A saved model's class. One from outside is imported only if the caller has `named` it."""
    if named is None and is_outside(saved):
        raise SettingError(
            f"this model's class, {saved!r}, is from outside qe-tf. If you trust that code, name "
            "it with --model (in Python, model=)."
        )
    # The module may have moved, as a script's `__main__` does.
    if named is not None and name_of(named).split(":")[-1] != saved.split(":")[-1]:
        raise SettingError(f"this model is a {saved!r}, not a {name_of(named)!r}")
    return model_class(named or saved)


def declared_settings(owner: type) -> dict[str, settings.Setting]:
    """What a model's constructor takes, but for its seed."""
    if dataclasses.is_dataclass(owner) and (declared := settings.declared(owner)):
        return declared
    return {
        name: settings.Setting(
            None if parameter.default is parameter.empty else parameter.default,
            f"{owner.__name__}'s {name}.",
            checked=False,
        )
        for name, parameter in inspect.signature(owner).parameters.items()
        if name != "seed"
        and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }


def build(owner: Any, own: dict[str, Any], seed: int, state: Arrays | None = None) -> Model:
    """A model with its `own` settings: a fitted one if its `state` is given, else a new one."""
    parameters = inspect.signature(owner).parameters
    arguments = own | ({"seed": seed} if "seed" in parameters else {})
    if "random_state" in parameters and own.get("random_state") is None:
        arguments["random_state"] = seed
    try:
        built = owner(**arguments) if state is None else owner.from_state(state, **arguments)
    except TypeError as error:
        raise SettingError(f"{name_of(owner)} cannot be built: {error}") from error
    if isinstance(built, Model):
        return built
    from qe_tf.models import adapters  # It imports scikit-learn, which is slow.

    if isinstance(built, adapters.Regressor):
        return adapters.RegressorModel(built)
    return adapters.ScikitLearnModel(built)


def _imported(name: str) -> object:
    module, _, attribute = name.partition(":")
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise SettingError(f"the model {name} cannot be imported: {error}") from error
