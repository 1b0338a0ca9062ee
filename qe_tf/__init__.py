"""Sentence-level quality estimation for machine translation."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from qe_tf.checks.glossary import Glossary
    from qe_tf.core.errors import QEError
    from qe_tf.core.prediction import Prediction
    from qe_tf.core.segments import Segments
    from qe_tf.data.catalogue import load_dataset
    from qe_tf.estimator import Estimator, load
    from qe_tf.inputs.jobs import read
    from qe_tf.outputs.json_records import records
    from qe_tf.outputs.summary import Summary
    from qe_tf.training import train

__all__ = [
    "Estimator",
    "Glossary",
    "Prediction",
    "QEError",
    "Segments",
    "Summary",
    "load",
    "load_dataset",
    "read",
    "records",
    "train",
]

_HOMES = {
    "Estimator": "estimator",
    "Glossary": "checks.glossary",
    "Prediction": "core.prediction",
    "QEError": "core.errors",
    "Segments": "core.segments",
    "Summary": "outputs.summary",
    "load": "estimator",
    "load_dataset": "data.catalogue",
    "read": "inputs.jobs",
    "records": "outputs.json_records",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` does not wait for NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module 'qe_tf' has no attribute {name!r}")
    return getattr(importlib.import_module(f"qe_tf.{_HOMES[name]}"), name)
