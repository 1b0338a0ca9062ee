"""The forms in which predictions are written, and which one a file's name asks for."""

import dataclasses
from pathlib import Path

from qe_tf.core.errors import SettingError
from qe_tf.estimator import Estimator
from qe_tf.inputs import bilingual
from qe_tf.inputs.reading import Files
from qe_tf.outputs import bilingual_copy, copies, destination, predictions

FORMATS = ("auto", "tsv", "copy", "html", "wmt", "wmt16", "wmt17", "wmt20", "wmt21")


@dataclasses.dataclass(frozen=True)
class Writer:
    """Writes a job's predictions in one format.

    Attributes:
        requested: One of `FORMATS`; `auto` goes by `suffix`.
        suffix: The output file's extension, in lower case.
        files: The input, for a copy of it.
        coverage: The share of labels that the intervals hold.
        method: The system's name in a WMT submission.
        language_pair: The pair in a WMT20 or WMT21 submission.
    """

    requested: str
    suffix: str
    files: Files
    coverage: float
    method: str
    language_pair: str

    def __post_init__(self) -> None:
        if self.requested == "auto" and self.format == "tsv":
            advice = "name a .tsv, .csv, .xlsx, .jsonl or .html file, or choose with --format"
            destination.check_plain(self.suffix, advice)
        if (
            self.format == "copy"
            and self.suffix in bilingual.SUFFIXES
            and not self.files.is_bilingual
        ):
            raise SettingError(
                f"a {self.suffix} file is a copy of an XLIFF or TMX --input, which is not given"
            )
        if self.format in ("wmt20", "wmt21") and not self.language_pair:
            raise SettingError(f"a {self.format} submission needs --language_pair")

    @property
    def format(self) -> str:
        if self.requested != "auto":
            return self.requested
        if self.suffix in (".html", ".htm"):
            return "html"
        return "copy" if self.suffix in (*copies.TABLE_SUFFIXES, *bilingual.SUFFIXES) else "tsv"

    def write(
        self, blocks: predictions.Blocks, estimator: Estimator, model_dir: Path, path: Path
    ) -> None:
        """Writes the blocks, which `estimator` from `model_dir` scored, to `path`."""
        if self.format == "copy":
            self._write_copy(blocks, path)
            return
        with path.open("w", encoding="utf-8", errors="replace", newline="\n") as out:
            if self.format == "tsv":
                predictions.write_tsv(blocks, out)
            elif self.format == "html":
                from qe_tf.outputs import review  # It imports Jinja.

                review.write(blocks, out, estimator, self.coverage)
            elif self.format in ("wmt20", "wmt21"):
                if self.format == "wmt21":
                    size = sum(file.stat().st_size for file in model_dir.iterdir())
                    out.write(f"{size}\n{estimator.parameter_count}\n")
                predictions.write_wmt20(blocks, out, self.method, self.language_pair)
            else:
                predictions.write_wmt16(blocks, out, self.method, estimator.schema.sign)

    def _write_copy(self, blocks: predictions.Blocks, path: Path) -> None:
        files = self.files
        if files.is_bilingual and self.suffix not in (*copies.TABLE_SUFFIXES, ".tsv"):
            bilingual_copy.write(files, predictions.rows(blocks), path)
        elif files.input and not files.is_bilingual:
            copies.write_table(files.table(), predictions.rows(blocks), self.suffix, path)
        else:
            copies.write_segments(blocks, self.suffix, path)
