"""`evaluate`: a saved model against a finished job, or anyone's predictions against gold labels."""

import contextlib
import dataclasses
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from qe_tf.cli import file_flags, model_flags, output
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError
from qe_tf.data.selection import catalogue_split
from qe_tf.inputs import scores
from qe_tf.metrics import comparison, significance
from qe_tf.outputs import comparison as comparison_text
from qe_tf.outputs import evaluation

# The exit status that says to train again. An error gives 1, and shells keep 2 for misuse.
TRAIN_AGAIN = 3
_OF_PREDICTIONS = ("gold", "pred", "pred_column", "pred_scale", "resamples")
_OF_A_MODEL = (
    *("input", "src", "mt", "pe", "features", "labels", "model", "encoder", "meaning_encoder"),
    *("max_hter", "risk", "coverage", "meaning", "glossary"),
)


def main(arguments: Sequence[str]) -> None:
    flags = _flags()
    flags.parse(arguments)
    if misplaced := [*flags.given(_OF_PREDICTIONS if flags.model_dir else _OF_A_MODEL)]:
        relation = "cannot be used with" if flags.model_dir else "needs"
        raise SettingError(f"--{misplaced[0]} {relation} --model_dir")
    (_judge_model if flags.model_dir else _compare_predictions)(flags)


def _judge_model(flags: Flags) -> None:
    options = model_flags.options(flags)
    with flags.job() as job:
        if bool(job.files) == bool(flags.dataset):
            raise SettingError(
                "give a finished job: --input, or --src, --mt and --pe, or --dataset"
            )
        with _output(flags, job.paths) as out:
            estimator = model_flags.estimator(flags)
            finished = catalogue_split(flags.dataset, flags.split) if flags.dataset else job.read()
            found = estimator.evaluate(finished, **options)
            as_json = json.dumps(found.to_dict(), indent=1, ensure_ascii=False) + "\n"
            out.write(as_json if _is_json(flags) else evaluation.text(found))
    if found.train_again:
        sys.exit(TRAIN_AGAIN)


def _compare_predictions(flags: Flags) -> None:
    if not flags.pred or bool(flags.gold) == bool(flags.dataset):
        raise SettingError(
            "give --pred, and either --gold or --dataset; or --model_dir and --input"
        )
    files = dataclasses.replace(flags.files(), input=flags.gold)
    with _output(flags, [*files.paths, *map(Path, flags.pred)]) as out:
        gold = _dataset_gold(flags.dataset, flags.split) if flags.dataset else scores.gold(files)
        if flags.higher_is_better is not None:
            gold = dataclasses.replace(gold, higher_is_better=flags.higher_is_better)
        systems = [
            scores.predictions(dataclasses.replace(files, input=name), flags.pred_column)
            for name in flags.pred
        ]
        found = comparison.compare(gold, systems, flags.resamples, flags.pred_scale)
        text = json.dumps(found, indent=1) if _is_json(flags) else comparison_text.text(found)
        print(text, file=out)


def _is_json(flags: Flags) -> bool:
    if flags.given(["format"]):
        return flags.format == "json"
    return Path(flags.out).suffix.lower() == ".json"


def _output(flags: Flags, inputs: Sequence[Path]) -> contextlib.AbstractContextManager[TextIO]:
    return output.text(flags.out, inputs, not (_is_json(flags) or flags.given(["format"])))


def _flags() -> Flags:
    flags = Flags()
    flags.section(
        f"Is a model still right? The exit status is {TRAIN_AGAIN} if it needs training again"
    )
    flags.add("model_dir", "", "The folder that `train --out` wrote.")
    flags.add_job("input", "A finished job that it never learned from: files, a folder or `-`.")
    model_flags.add_options(flags)
    flags.add_files(["src", "mt", "pe", "features", "labels"])
    model_flags.add_details(flags)
    flags.section("Anyone's predictions against gold labels")
    flags.add(
        "gold",
        "",
        "Gold labels: one a line, in WMT format, in a table, or a finished job, for its HTER.",
    )
    flags.add("pred", [], "Prediction files, separated by commas: plain, `predict`'s, or WMT's.")
    flags.add("pred_column", "", "The predictions' column, if its name is unusual.")
    flags.add("pred_scale", None, "Multiply the predictions by this.", float)
    flags.add(
        "resamples", significance.RESAMPLES, "Bootstrap resamples; 0 for none.", lower_bound=0
    )
    flags.section("For either")
    flags.add("dataset", "", "Take the gold labels, or the job, from this catalogue data set.")
    flags.add_choice("split", ["test", "dev", "train"], "Which part of it.")
    flags.add_choice("format", ["text", "json"], "The output's form.")
    flags.add("out", "", "The file to write. One named .json gets JSON, by default.")
    flags.add_files(["label_column", "pe_column", "pre_edit", *file_flags.LAYOUT])
    return flags


def _dataset_gold(name: str, split: str) -> scores.Scores:
    segments = catalogue_split(name, split)
    return scores.Scores(Path(name), segments.gold, higher_is_better=segments.higher_is_better)
