"""`train`: on the user's files, on catalogue data sets, or as one cell of a table."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qe_tf import saving, training
from qe_tf.cli import corpus_flags, running, setting_flags
from qe_tf.cli.file_flags import FILE_FLAGS, LAYOUT_FLAGS
from qe_tf.cli.flags import Flags, peek
from qe_tf.core.errors import SettingError
from qe_tf.core.segments import Segments
from qe_tf.data import catalogue
from qe_tf.data.selection import TrainingData
from qe_tf.encoders import cache
from qe_tf.models import DEFAULT_MODEL, MODELS
from qe_tf.outputs import training_report
from qe_tf.recipe import Recipe
from qe_tf.reproduction import single_cell

_DEV_FLAGS = [f"dev_{name}" for name in FILE_FLAGS]
_log = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    flags = Flags()
    _add_data_flags(flags)
    flags.section("The model")
    flags.add(
        "model",
        DEFAULT_MODEL,
        f"One of {', '.join(MODELS)}; or module:Class, for your own or a scikit-learn regressor.",
    )
    flags.add_seed()
    outside = setting_flags.outside_models(peek(arguments, "model"))
    settings = setting_flags.add(flags, [*outside, DEFAULT_MODEL])
    _add_research_flags(flags)
    settings += setting_flags.add_all(flags)
    flags.parse(arguments)

    if flags.out:
        saving.check_destination(Path(flags.out))
    (_train_cell if flags.cell else _train)(flags, flags.given(settings))
    if flags.out:
        _log.info("Saved the model in %s.", flags.out)
    elif not flags.cell:
        _log.info("The model was not saved; give --out=FOLDER to keep it.")


def _add_data_flags(flags: Flags) -> None:
    flags.section("Your post-edits")
    flags.add_job("input")
    flags.add("out", "", "The folder to save the model in: new, empty or an earlier model's.")
    flags.add_files(["group_column", "pre_edit"])
    flags.add_job("dev_input", "Segments to calibrate on, such as your latest jobs.")
    flags.add("higher_is_better", None, "Which end of your own labels is the good one.", bool)
    flags.section("Columns, languages and encoding")
    flags.add_files(name for name in LAYOUT_FLAGS if name not in flags)
    flags.add("use", [], "Train on only these of src, mt and features.")
    flags.section("Parallel files, in place of --input")
    flags.add_files(name for name in FILE_FLAGS if name not in flags)
    for name in FILE_FLAGS:
        if f"dev_{name}" not in flags:
            flags.add(f"dev_{name}", "", f"As --{name}, for a dev set.")


def _add_research_flags(flags: Flags) -> None:
    flags.section("Public data sets")
    flags.add("dataset", [], f"One or more of {catalogue.listing()}.")
    flags.add("test", False, "Also score the data set's test set.")
    flags.add("test_dataset", "", "Also score this data set's test set.")
    flags.section("The papers' tables and models")
    flags.add("cell", "", "Rerun one cell of a table, such as table1/gp/de-en.")
    corpus_flags.add(flags)
    running.add_supplied(flags)


def _refuse_beside(flags: Flags, name: str, others: Sequence[str]) -> None:
    if clashing := list(flags.given(others)):
        raise SettingError(f"--{name} and --{clashing[0]} cannot be used together")


def _train(flags: Flags, settings: dict[str, Any]) -> None:
    recipe = Recipe.of(flags.model, settings, flags.seed, flags.literal)
    if flags.out:
        recipe.check_can_be_saved()
    data = _data(flags)
    tests = data.tests if flags.test or flags.test_dataset else {}
    if tests:
        data.check_tests()
    sets = {"dev": data.dev} if data.dev else {}
    sets |= {f"test, {name}": test for name, test in tests.items()}
    with cache.scope(keep=data.is_public):
        estimator = training.fit(recipe, data)
        if flags.out:
            estimator.save(flags.out)
        scores = training.score_sets(estimator, sets)
    print(training_report.text(scores, estimator.report), end="")


def _data(flags: Flags) -> TrainingData:
    if flags.test and not flags.dataset and not flags.test_dataset:
        raise SettingError(
            "--test needs --dataset; for your own test set, predict and then evaluate"
        )
    if flags.dataset:
        has_own_dev = bool(flags.given(_DEV_FLAGS))
        _refuse_beside(flags, "dataset", [*FILE_FLAGS, *(() if has_own_dev else LAYOUT_FLAGS)])
        data = TrainingData.from_catalogue(flags.dataset, flags.test_dataset, flags.test)
    elif own := _read(flags):
        data = TrainingData.from_own(own, flags.test_dataset)
    else:
        raise SettingError(
            "nothing to train on: give --input, or --src, --mt and --pe, or --features and "
            "--labels, or --dataset; see `qe-tf train --help`"
        )
    data = data.with_own(_read(flags, "dev_"), corpus_flags.read(flags))
    return data.using(flags.use).labelled(flags.higher_is_better)


def _read(flags: Flags, prefix: str = "") -> Segments | None:
    with flags.job(prefix) as job:
        return job.read(training=True, use=flags.use) if job.files else None


def _train_cell(flags: Flags, settings: dict[str, Any]) -> None:
    others = ["dataset", "test_dataset", "use", *FILE_FLAGS, *_DEV_FLAGS]
    _refuse_beside(flags, "cell", others)
    supplied, settings = running.supplied(flags), settings | flags.given(["model"])
    estimator, text = single_cell.run(flags.cell, supplied, settings, flags.literal, flags.seed)
    if flags.out:
        estimator.save(flags.out)
    print(text)
