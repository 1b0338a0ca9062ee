"""False alarms and recall of the rule checks: python -m benchmarks.checks --data=DIR --trials=DIR

False alarms are warnings on human translations. Recall is the share of synthetic number errors,
put into segments that had no warning, that get the warning `numbers`.
"""

import csv
import random
import re
import tarfile
import time
from pathlib import Path

from absl import app, flags

from qe_tf.checks import rules
from qe_tf.core.segments import Segments

_DATA = flags.DEFINE_string("data", None, "The folder with ntrex/ and mlqe-pe/.", required=True)
_TRIALS = flags.DEFINE_string("trials", None, "The folder of the trial sets, if there is one.")
_SPLIT = flags.DEFINE_enum("split", "dev", ["dev", "test"], "Which part of MLQE-PE to read.")

_NTREX = {
    **{"arb": "ar", "ces": "cs", "deu": "de", "fin": "fi", "fra": "fr", "heb": "he", "hin": "hi"},
    **{"ind": "id", "ita": "it", "jpn": "ja", "kor": "ko", "nld": "nl", "pol": "pl", "por": "pt"},
    **{"rus": "ru", "spa": "es", "swe": "sv", "tha": "th", "tur": "tr", "ukr": "uk", "vie": "vi"},
    "zho-CN": "zh",
}
_MLQE = ("en-de", "en-zh", "et-en", "ne-en", "ro-en", "ru-en", "si-en")
_TRIAL_PAIRS = {
    "human-ende": "en-de",
    "human-enja": "en-ja",
    "mtpedocs-jaen-deepl": "ja-en",
    "mtpedocs-jaen-google": "ja-en",
}
_NUMBER = r"(?<![\w.,:-])[1-9][0-9]*(?:[.,][0-9]+)*(?![0-9:])|(?<=[\u0e00-\u9fff])[1-9][0-9]*"
_UNITS = {"percent": "kg", "per cent": "kg", "miles": "km", "km": "cm", "kilometers": "meters"}
_UNITS |= {"years": "months", "months": "weeks", "days": "hours", "hours": "minutes"}
_UNITS |= {"minutes": "hours", "meters": "km", "metres": "km", "feet": "meters", "%": "kg"}
_SCALES = {"million": "billion", "billion": "million"}


def _tenfold(number):
    if decimal := re.fullmatch(r"([0-9]+)([.,])([0-9])([0-9]?)", number):
        whole, mark, first, rest = decimal.groups()
        return f"{whole}{first}{mark if rest else ''}{rest}"
    return re.sub("[.,]", "", number) + "0"


def _swap(words):
    return rf"(?<=[0-9] )(?:{'|'.join(words)})(?!\w)", lambda word: words[word]


# Each error's pattern and replacement. Units and scales are changed on the English side, so the
# other side's words are as its translator wrote them.
_ERRORS = {
    "tenfold": (_NUMBER, _tenfold),
    "sign": (rf"(?<= )(?:{_NUMBER})", lambda number: f"-{number}"),
    "digit": (_NUMBER, lambda number: f"{number[:-1]}{(int(number[-1]) + 3) % 10}"),
    "dropped": (_NUMBER, lambda _: ""),
    "unit": _swap(_UNITS),
    "scale": _swap(_SCALES),
}
_ENGLISH_ERRORS = ("unit", "scale")


def _segments(src, mt, pair):
    src_language, tgt_language = pair.split("-")
    return Segments(src, mt, src_language=src_language, tgt_language=tgt_language)


def ntrex(folder):
    def lines(name):
        return (folder / f"{name}.txt").read_text(encoding="utf-8").rstrip("\n").split("\n")

    for name, code in _NTREX.items():
        yield f"NTREX en-{code}", _segments(lines("eng"), lines(name), f"en-{code}")
        yield f"NTREX {code}-en", _segments(lines(name), lines("eng"), f"{code}-en")


def _mlqe(folder, split):
    for pair in _MLQE:
        with tarfile.open(folder / f"{pair}-{split}.tar.gz") as archive:
            texts = {
                Path(member.name).suffix: archive.extractfile(member).read().decode().split("\n")
                for member in archive
                if member.name.endswith((".src", ".pe"))
            }
        yield f"MLQE-PE {pair}", _segments(texts[".src"][:1000], texts[".pe"][:1000], pair)


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def trials(folder):
    for name, pair in _TRIAL_PAIRS.items():
        rows = [r for r in _rows(folder / f"{name}.csv") if r.get("pe", r["mt"]) == r["mt"]]
        yield name, _segments([row["source"] for row in rows], [row["mt"] for row in rows], pair)


def _shares(segments, warning=None):
    """The share of segments that are warned, with their languages given and without."""
    if not len(segments):
        return "-"
    unnamed = segments.replace(src_language=None, tgt_language=None)
    counts = [
        sum(any(warning in (None, finding.check) for finding in found) for found in findings)
        for findings in map(rules.check, (segments, unnamed))
    ]
    return " / ".join(f"{100 * count / len(segments):.1f}" for count in counts)


def _corrupted(segments, error):
    """The segments that can take the error, each with one."""
    pattern, change = _ERRORS[error]
    side = "src" if error in _ENGLISH_ERRORS and segments.src_language[0] == "en" else "mt"
    generator, texts = random.Random(0), {}
    for row, text in enumerate(segments.text(side)):
        if matches := list(re.finditer(pattern, text)):
            match = generator.choice(matches)
            texts[row] = text[: match.start()] + change(match[0]) + text[match.end() :]
    return segments.take(list(texts)).replace(**{side: list(texts.values())})


def _demetr(path):
    rows = _rows(path)
    for language in sorted({row["language"] for row in rows}):
        shares = []
        for kind in ("correct", "number"):
            chosen = [row for row in rows if (row["language"], row["kind"]) == (language, kind)]
            findings = rules.check(
                Segments([r["source"] for r in chosen], [r["mt"] for r in chosen])
            )
            warned = sum(any(f.check == "numbers" for f in found) for found in findings)
            shares.append(f"{warned} of {len(chosen)} `{kind}` rows")
        print(f"DEMETR {language}: `numbers` on {', '.join(shares)}")


def main(_):
    data = Path(_DATA.value)
    sets = [*ntrex(data / "ntrex"), *_mlqe(data / "mlqe-pe", _SPLIT.value)]
    sets += trials(Path(_TRIALS.value)) if _TRIALS.value else []
    print("Per cent, with languages given / identified.")
    print("set", "segments", "warned", *_ERRORS, "µs a segment", sep="\t")
    for name, segments in sets:
        warned = _shares(segments)
        start = time.process_time()
        clean = segments.take([not found for found in rules.check(segments)])
        microseconds = 1e6 * (time.process_time() - start) / len(segments)
        recalls = [_shares(_corrupted(clean, error), "numbers") for error in _ERRORS]
        print(name, len(segments), warned, *recalls, f"{microseconds:.0f}", sep="\t")
    if _TRIALS.value:
        _demetr(Path(_TRIALS.value, "demetr.csv"))


if __name__ == "__main__":
    app.run(main)
