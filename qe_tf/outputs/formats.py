"""The forms in which predictions are written, and which one a file's name asks for."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from qe_tf.core.errors import SettingError
from qe_tf.estimator import Estimator
from qe_tf.inputs import bilingual
from qe_tf.inputs.jobs import Job
from qe_tf.inputs.tables import JSON_LINES
from qe_tf.outputs import copies, destination, json_records, predictions
from qe_tf.outputs.summary import Summary

FORMATS = (
    *("auto", "tsv", "copy", "html", "summary", "jsonl"),
    *("wmt", "wmt16", "wmt17", "wmt20", "wmt21"),
)
_JSON_SUFFIXES = (*JSON_LINES, ".txt")


@dataclasses.dataclass(frozen=True)
class Writer:
    """Writes a job's predictions to one file, in one format.

    Attributes:
        requested: One of `FORMATS`; `auto` goes by `suffix`.
        suffix: The output file's extension, in lower case.
        job: The input, for a copy of it.
        coverage: The share of labels that the intervals hold.
        method: The system's name in a WMT submission.
        language_pair: The pair in a WMT20 or WMT21 submission.
    """

    requested: str
    suffix: str
    job: Job
    coverage: float
    method: str
    language_pair: str

    def __post_init__(self) -> None:
        if self.requested == "auto" and self.format == "tsv":
            advice = "name a .tsv, .csv, .xlsx, .jsonl or .html file, or choose with --format"
            destination.check_plain(self.suffix, advice)
        is_misnamed = destination.names_a_format(self.suffix) and self.suffix not in _JSON_SUFFIXES
        if self.format in ("summary", "jsonl") and is_misnamed:
            raise SettingError(
                f"--format={self.format} is JSON, and is not written as {self.suffix}"
            )
        if self.format == "copy":
            copies.check_one_file(self.job, self.suffix)
        if self.format in ("wmt20", "wmt21") and not self.language_pair:
            raise SettingError(f"a {self.format} submission needs --language_pair")

    @property
    def format(self) -> str:
        if self.requested != "auto":
            return self.requested
        if self.suffix in (".html", ".htm"):
            return "html"
        if self.suffix in (".jsonl", ".ndjson") and self.job.is_several:
            return "jsonl"
        return "copy" if self.suffix in (*copies.TABLE_SUFFIXES, *bilingual.SUFFIXES) else "tsv"

    def write(
        self, blocks: predictions.Blocks, estimator: Estimator, model_dir: Path, path: Path
    ) -> None:
        """Writes the blocks, which `estimator` from `model_dir` scored, to `path`."""
        if not self.job.is_several and self.format not in ("html", "summary"):
            blocks = ((segments.replace(files=None), scores) for segments, scores in blocks)
        if self.format == "copy":
            copies.write(self.job.only_file, blocks, self.suffix, path)
            return
        with path.open("w", encoding="utf-8", errors="replace", newline="\n") as out:
            if self.format == "tsv":
                predictions.write_tsv(blocks, out)
            elif self.format == "jsonl":
                json_records.write(blocks, out)
            elif self.format == "summary":
                summary = self._summary(blocks, estimator)
                print(json.dumps(summary, ensure_ascii=False, indent=1), file=out)
            elif self.format == "html":
                from qe_tf.outputs import review  # It imports Jinja.

                review.write(blocks, out, estimator, self.coverage)
            elif self.format in ("wmt20", "wmt21"):
                if self.format == "wmt21":
                    if not estimator.has_scale:
                        raise SettingError("a wmt21 submission states the size of a --model_dir")
                    size = sum(file.stat().st_size for file in model_dir.iterdir())
                    out.write(f"{size}\n{estimator.parameter_count}\n")
                predictions.write_wmt20(blocks, out, self.method, self.language_pair)
            else:
                predictions.write_wmt16(blocks, out, self.method, estimator.schema.sign)

    def _summary(self, blocks: predictions.Blocks, estimator: Estimator) -> dict[str, Any]:
        """The job's summary, with the files that it does not count."""
        summary = Summary(estimator, self.coverage)
        for segments, prediction in blocks:
            summary.add(segments, prediction)
        found = summary.to_dict()
        counted = {entry["file"] for entry in found["files"]}
        others = [files.input for name, files in self.job.files.items() if name not in counted]
        others += map(str, self.job.passed_over)
        return found | {"passed_over": sorted(others)} if others else found
