"""`compare`: Table 1 on any data."""

import logging
from collections.abc import Sequence
from pathlib import Path

from qe_tf.cli import running
from qe_tf.cli.file_flags import FILE_FLAGS, LAYOUT_FLAGS
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError
from qe_tf.data import catalogue
from qe_tf.metrics.estimates import MIN_SEEDS
from qe_tf.reproduction.compare import report, splitting, study
from qe_tf.reproduction.experiments.store import Store

_log = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    flags = _flags()
    settings = running.add_settings(flags, arguments)
    flags.parse(arguments)
    if not all(rows.isdecimal() for rows in flags.curve_rows):
        raise SettingError("--curve_rows takes whole numbers, as in --curve_rows=500,2000")
    plan = study.Plan(
        models=flags.models,
        settings=flags.given(settings),
        literal=flags.literal,
        paper_settings=flags.paper_settings,
        seeds=running.seeds(flags),
        learning_curve=flags.learning_curve,
        curve_rows=[*map(int, flags.curve_rows)],
    )
    store, stem = Store(Path(flags.results)), report.file_stem(flags.name)
    with flags.job() as train, flags.job("dev_") as dev, flags.job("test_") as test:
        sources = splitting.Sources(
            dataset=flags.dataset,
            test_dataset=flags.test_dataset,
            train=train,
            dev=dev,
            test=test,
            use=flags.use,
            higher_is_better=flags.higher_is_better,
            seed=flags.split_seed,
        )
        found, failures = study.run(plan, splitting.read(sources), store, running.completer(flags))
        paths = report.write(found, store.folder, stem, sources.paths)
    for grid in report.grids(found):
        print(grid.terminal(), flush=True)
    _log.info("Wrote %s.", ", ".join(map(str, paths)))
    running.exit_if_any(failures)


def _flags() -> Flags:
    flags = Flags()
    flags.add(
        "models",
        list(study.Plan.models),
        "Ours by name, and your own or scikit-learn's as module:Class. The training mean is added.",
    )
    running.add_seeds(flags, default=MIN_SEEDS)
    flags.add("paper_settings", False, "Start from Table 1's settings, which suit only HTER.")
    flags.add("learning_curve", False, "Also train on a half, a quarter and so on of the rows.")
    flags.add("curve_rows", [], "A learning curve with these numbers of training rows.")
    flags.add("results", "results", "The folder for stored runs, and compare.json, .tex and .svg.")
    flags.add("name", "", "Write compare-NAME.json and so on, to keep several comparisons.")
    running.add_workers(flags)
    flags.section("The data")
    flags.add("dataset", "", f"One of {catalogue.listing()}.")
    flags.add("test_dataset", "", "Score this data set's test set instead.")
    flags.add_job("input")
    flags.add_files(name for name in FILE_FLAGS if name not in flags)
    flags.add("use", [], "Train on only these of src, mt and features.")
    flags.add("split_seed", 0, "Fixes which rows are held out, if any are.", lower_bound=0)
    flags.add("higher_is_better", None, "Which end of your own labels is the good one.", bool)
    flags.section("Your own dev and test sets, without which some rows are held out")
    for split in ("dev", "test"):
        for name in FILE_FLAGS:
            flag, text = f"{split}_{name}", f"As --{name}, for the {split} set."
            if name == "input":
                flags.add_job(flag, text)
            else:
                flags.add(flag, "", text)
    flags.section("Columns, languages and encoding")
    flags.add_files(LAYOUT_FLAGS)
    return flags
