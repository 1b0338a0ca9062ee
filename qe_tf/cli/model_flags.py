"""The flags that `predict` and `serve` share: which model scores, and with what options."""

from typing import Any

from qe_tf.cli import glossary_flags, setting_flags
from qe_tf.cli.flags import Flags
from qe_tf.core import backend
from qe_tf.core.errors import SettingError
from qe_tf.estimator import Estimator, load


def add_folder(flags: Flags) -> None:
    flags.add("model_dir", "", "The folder that `train --out` wrote. The default is ready-made.")


def add_options(flags: Flags) -> None:
    flags.add("max_hter", None, "Add a decision: the worst label that may be skipped.", float)
    flags.add("risk", 0.05, "The most that may be worse, as a share of skipped segments.")
    flags.add("coverage", 0.9, "The share of labels that intervals should hold.")
    flags.add(
        "meaning", True, "Check meaning, and skip nothing that fails. It needs LaBSE, 1.9 GB."
    )
    glossary_flags.add(flags)


def add_details(flags: Flags) -> None:
    flags.section("The model")
    flags.add("encoder", "", "A local copy of the encoder that the model was trained with.")
    flags.add("meaning_encoder", "", "A local copy of LaBSE, for the meaning check.")
    flags.add("model", "", "The model's module:Class, if it is from outside qe-tf.")
    flags.add("higher_is_better", None, "The labels' direction, if training was not told.", bool)


def estimator(flags: Flags) -> Estimator:
    """The model that the flags name."""
    # A model from outside may need all of LightGBM.
    if flags.model_dir and not setting_flags.outside_models([flags.model]):
        backend.import_lightgbm_alone()
    copies = flags.given(["encoder", "meaning_encoder"])
    loaded = load(flags.model_dir or None, flags.model or None, **copies)
    return loaded.with_direction(flags.higher_is_better)


def options(flags: Flags) -> dict[str, Any]:
    """The arguments of `Estimator.predict` that the flags give."""
    if flags.given(["risk"]) and flags.max_hter is None:
        raise SettingError("--risk applies to the decision; give --max_hter too")
    return {
        "coverage": flags.coverage,
        "max_hter": flags.max_hter,
        "risk": flags.risk,
        "meaning": flags.meaning,
        "glossary": glossary_flags.read(flags),
    }
