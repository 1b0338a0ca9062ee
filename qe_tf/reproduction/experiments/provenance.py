"""All that a trained model depends on, apart from its data: code, libraries and weights."""

import functools
import hashlib
import importlib.metadata
import inspect
from pathlib import Path

from qe_tf.core import fingerprints
from qe_tf.data import downloads
from qe_tf.models import READY_MADE, loading
from qe_tf.recipe import Recipe

_LIBRARIES = (
    *("numpy", "scipy", "scikit-learn", "lightgbm", "gensim"),
    *("tensorflow", "tf-keras", "tensorflow-probability", "gpflow", "gpflux"),
)
_ENCODER_LIBRARIES = ("onnxruntime", "tokenizers")
_CHECK_LIBRARIES = ("babel", "unicode-rbnf", "pycld2", "rapidfuzz")
# These shape messages and files, or make the data, which has a digest of its own.
_WITHOUT_EFFECT = (
    *("core.errors", "core.files", "core.fingerprints", "saving", "migrations", "inputs"),
    *("data.catalogue", "data.downloads", "encoders.cache"),
)
_ONLY_WITH_CALIBRATION = ("calibration", "checks", "core.findings", "metrics")
_ONLY_WITH_TEXT = ("features.baseline", "text.hter", "text.tokens", "text.corpus")
_ONLY_WITH_UNITS = ("features.language_model",)


def code_digest(recipe: Recipe, has_text: bool) -> list[str]:
    """Changes with the code that training this recipe runs, and with no other."""
    unused = [
        *_WITHOUT_EFFECT,
        *(() if recipe.options.calibrate else _ONLY_WITH_CALIBRATION),
        *(() if has_text else _ONLY_WITH_TEXT),
        *(() if recipe.units.units else _ONLY_WITH_UNITS),
    ]
    if not loading.is_outside(recipe.name):
        return [fingerprints.of_modules(["qe_tf.training", recipe.model_class.__module__], unused)]
    source = inspect.getsourcefile(recipe.model_class)
    outside = hashlib.sha256(Path(source).read_bytes()).hexdigest() if source else ""
    return [fingerprints.of_modules(["qe_tf.training"], unused), outside]


def library_versions(recipe: Recipe) -> dict[str, str]:
    """The installed version of each library that can change the recipe's result."""
    names = [
        *_LIBRARIES,
        *(_ENCODER_LIBRARIES if recipe.resources else ()),
        *(_CHECK_LIBRARIES if recipe.options.calibrate else ()),
    ]
    return {name: _version(name) for name in names}


def resource_digests(recipe: Recipe) -> list[str]:
    """For each file, folder or pretrained model that the recipe reads, what identifies it."""
    return [_identity(name) for name in recipe.resources.values()]


@functools.cache
def _version(library: str) -> str:
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:
        return "absent"


def _identity(name: str) -> str:
    from qe_tf.encoders import hub
    from qe_tf.models.general import parts

    if name == READY_MADE:
        return fingerprints.of_path(parts.SHIPPED)
    if Path(name).exists():
        return fingerprints.of_path(Path(name))
    if name == downloads.DOWNLOAD:
        return fingerprints.of_value([file.checksum for file in downloads.mlstm_files().values()])
    return hub.identity(name)
