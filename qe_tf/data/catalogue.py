"""The public data sets, by name. HTER is always on the scale 0 to 1."""

import collections
import csv
import dataclasses
import functools
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from qe_tf.core.errors import DataError
from qe_tf.core.labels import GRADES, HTER
from qe_tf.core.segments import Segments
from qe_tf.data import downloads, splits

_ZIP = "wmt-features/AfterPreprocessingTask1.zip"
_SPLITS = ("train", "dev", "test")
MLQE_PAIRS = ("en-de", "en-zh", "ro-en", "et-en", "ne-en", "si-en", "ru-en")
CRITICAL_ERROR_PAIRS = ("en-cs", "en-de", "en-ja", "en-zh")
# The file of each of NTREX's translations, by its language's usual code.
_NTREX_FILES = {
    **{"ar": "arb", "cs": "ces", "de": "deu", "es": "spa", "fi": "fin", "fr": "fra"},
    **{"he": "heb", "hi": "hin", "id": "ind", "it": "ita", "ja": "jpn", "ko": "kor"},
    **{"nl": "nld", "pl": "pol", "pt": "por", "ru": "rus", "sv": "swe", "th": "tha"},
    **{"tr": "tur", "uk": "ukr", "vi": "vie", "zh": "zho-CN"},
}
NTREX_LANGUAGES = tuple(_NTREX_FILES)
Paths = dict[str, Path]


@dataclasses.dataclass(frozen=True)
class Dataset:
    """A data set's splits. Each has labels, with their name and direction.

    NTREX is the exception: it has only a test split, without labels, and `train` is empty.
    """

    train: Segments
    dev: Segments | None
    test: Segments | None


def _lines(content: bytes) -> list[str]:
    return [line.decode().strip() for line in content.removesuffix(b"\n").split(b"\n")]


def _texts(paths: Paths, stem: str, sides: Iterable[str] = ("src", "mt", "pe")) -> dict[str, Any]:
    return {side: _lines(paths[f"{stem}.{side}"].read_bytes()) for side in sides}


def _table(content: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(_lines(content), delimiter="\t", quoting=csv.QUOTE_NONE))


def _with_hter(**columns: Any) -> Segments:
    return Segments(**columns, label_name=HTER, higher_is_better=False)


def _zipped(paths: Paths, folder: str, split: str, scale: float = 1) -> Segments:
    name = "valid" if split == "dev" else split
    with zipfile.ZipFile(paths[_ZIP]) as archive:
        member = archive.read(f"AfterPreprocessingTask1/QualityEstimation_{folder}/{name}data.txt")
    rows = np.loadtxt(_lines(member), delimiter=",")
    return _with_hter(features=rows[:, :-1], labels=rows[:, -1] / scale)


def _wmt17_en_de(paths: Paths) -> Dataset:
    return Dataset(
        *(
            _zipped(paths, "WMT2017/en-de", split).replace(**_texts(paths, f"wmt17-en-de/{stem}"))
            for split, stem in zip(_SPLITS, ("train", "dev", "test2017"), strict=True)
        )
    )


def _normalised_german(text: str) -> str:
    """The text in lower case, with plain quotes and dashes, and with its symbols split off.

    The only copy of WMT17 de-en's test source is lower-cased, and was tokenised by another tool
    than train and dev. This brings all three to one form.
    """
    text = re.sub(r"[„“”]|``|''", '"', text.lower())
    text = re.sub(r"[–—]|--", " - ", text)
    return " ".join(re.findall(r"(?:[\w-]|(?<=\d)[.,](?=\d))+|\S", text))


def _wmt17_de_en(paths: Paths) -> Dataset:
    translations = _lines(paths["wmt17-de-en/all.mt"].read_bytes())
    parts = []
    for split, stem in zip(_SPLITS, ("train", "dev", "test2017.lower"), strict=True):
        part = _zipped(paths, "WMT2017/de-en", split)
        texts = _texts(paths, f"wmt17-de-en/{stem}", ("src",) if split == "test" else ("src", "pe"))
        texts["src"] = [_normalised_german(text) for text in texts["src"]]
        parts.append(part.replace(mt=translations[: len(part)], **texts))
        del translations[: len(part)]
    return Dataset(*parts)


def _wmt16_en_de(paths: Paths, cap: float = 1) -> Dataset:
    """The released labels reach 1.5. The text is the 2017 re-release."""
    parts = []
    for split, stem in zip(_SPLITS, ("train", "dev", "test2016"), strict=True):
        part = _zipped(paths, "WMT2016/Task1", split, scale=100)
        texts = _texts(paths, f"wmt17-en-de/{stem}")
        texts = {side: text[-len(part) :] for side, text in texts.items()}
        parts.append(part.replace(labels=np.minimum(part.gold, cap), **texts))
    return Dataset(*parts)


def _wmt15_en_es(paths: Paths) -> Dataset:
    train, test = (
        _with_hter(
            features=np.loadtxt(paths[f"wmt15-en-es/{split}.features"]),
            labels=np.loadtxt(paths[f"wmt15-en-es/{split}.hter"]),
        )
        for split in ("train", "test")
    )
    texts = _texts(paths, "wmt15-en-es/train")
    for text in texts.values():
        del text[8538]  # This line has no features and no label.
    train = train.replace(**texts)
    dev = np.isin(np.arange(len(train)), splits.sample(len(train), 1000, seed=0))
    return Dataset(train.take(~dev), train.take(dev), test)


def _wmt12_en_es(paths: Paths) -> Dataset:
    train, test = (
        Segments(
            features=np.loadtxt(paths[f"{stem}.qe.baseline.tsv"]),
            labels=np.loadtxt(paths[f"{stem}.effort"]),
            label_name="effort",
            higher_is_better=True,
        )
        for stem in ("wmt12-en-es/training", "wmt12-en-es/test")
    )
    return Dataset(train, None, test)


def _qats2016(paths: Paths) -> Dataset:
    def read(text_file: str, label_file: str) -> Segments:
        texts, labels = (
            _table(paths[f"qats2016/{name}"].read_bytes()) for name in (text_file, label_file)
        )
        return Segments(
            src=[row["Original"] for row in texts],
            mt=[row["Simplified"] for row in texts],
            labels=np.array([GRADES.index(row["Overall"]) for row in labels]),
            label_name="grade",
            higher_is_better=True,
        )

    train = read("train.shared-task.tsv", "train.shared-task.tsv")
    return Dataset(train, None, read("test.shared-task.tsv", "test.human-labels"))


def _member(path: Path, ending: str) -> bytes:
    with tarfile.open(path) as archive:
        name = next(name for name in archive.getnames() if name.endswith(ending))
        file = archive.extractfile(name)
        return file.read() if file else b""


def _mlqe_pe(pair: str, paths: Paths) -> Dataset:
    def read(path: Path) -> Segments:
        src, mt, pe, hter = (_lines(_member(path, end)) for end in (".src", ".mt", ".pe", ".hter"))
        return _with_hter(src=src, mt=mt, pe=pe, labels=hter)

    return Dataset(*(read(paths[f"mlqe-pe/{pair}-{split}.tar.gz"]) for split in _SPLITS))


def _mlqe_da(pair: str, paths: Paths) -> Dataset:
    def read(path: Path) -> Segments:
        rows = _table(_member(path, ".df.short.tsv"))
        src, mt, scores = (
            [row[key] for row in rows] for key in ("original", "translation", "z_mean")
        )
        return Segments(
            src, mt, labels=np.array(scores, float), label_name="z_mean", higher_is_better=True
        )

    return Dataset(*(read(paths[f"mlqe-da/{pair}-{split}.tar.gz"]) for split in _SPLITS))


def _wmt13_en_es(paths: Paths) -> Dataset:
    """Task 1.1's training set, whose text is that of WMT12's training and test sets."""
    archives = [paths[f"wmt13-en-es/wmt12_{part}_set.tar.gz"] for part in ("training", "test")]
    src, mt = (
        [line for archive in archives for line in _lines(_member(archive, name))]
        for name in ("source.eng", "target_system.spa")
    )
    features, hter = (np.loadtxt(paths[f"wmt13-en-es/train.{end}"]) for end in ("features", "hter"))
    return Dataset(_with_hter(src=src, mt=mt, features=features, labels=hter), None, None)


def _wmt19_en_de(paths: Paths) -> Dataset:
    stems = [f"wmt19-en-de/{split}" for split in _SPLITS]
    return Dataset(
        *(_with_hter(**_texts(paths, s), labels=np.loadtxt(paths[f"{s}.hter"])) for s in stems)
    )


def _critical_errors_stem(pair: str) -> str:
    return f"wmt21-critical/{pair.replace('-', '')}_majority_"


def _wmt21_critical(pair: str, paths: Paths) -> Dataset:
    """The label is 1 where most of three annotators saw a critical error, and otherwise 0."""

    def read(split: str) -> Segments:
        lines = _lines(paths[f"{_critical_errors_stem(pair)}{split}.tsv"].read_bytes())
        _, src, mt, _, verdicts = zip(*(line.split("\t") for line in lines), strict=True)
        labels = np.array(verdicts) == "ERR"
        return Segments(src, mt, labels=labels, label_name="critical error", higher_is_better=False)

    return Dataset(read("train"), read("dev"), None)


def _ntrex_files(language: str) -> tuple[str, str]:
    return "ntrex/eng.txt", f"ntrex/{_NTREX_FILES[language]}.txt"


def _ntrex(language: str, paths: Paths) -> Dataset:
    """English news, with a human translation in place of the machine's."""
    src, mt = (_lines(paths[name].read_bytes()) for name in _ntrex_files(language))
    return Dataset(Segments(), None, Segments(src, mt, src_language="en", tgt_language=language))


# Each data set's reader, and how the names of its files begin.
DATASETS: dict[str, tuple[Callable[[Paths], Dataset], tuple[str, ...]]] = {
    "wmt19-en-de": (_wmt19_en_de, ("wmt19-en-de/",)),
    "wmt17-en-de": (_wmt17_en_de, (_ZIP, "wmt17-en-de/")),
    "wmt17-de-en": (_wmt17_de_en, (_ZIP, "wmt17-de-en/")),
    "wmt16-en-de": (_wmt16_en_de, (_ZIP, "wmt17-en-de/")),
    "wmt16-en-de-uncapped": (functools.partial(_wmt16_en_de, cap=np.inf), (_ZIP, "wmt17-en-de/")),
    "wmt15-en-es": (_wmt15_en_es, ("wmt15-en-es/",)),
    "wmt13-en-es": (_wmt13_en_es, ("wmt13-en-es/",)),
    "wmt12-en-es": (_wmt12_en_es, ("wmt12-en-es/",)),
    "qats2016": (_qats2016, ("qats2016/",)),
    **{
        f"mlqe-pe-{pair}": (functools.partial(_mlqe_pe, pair), (f"mlqe-pe/{pair}-",))
        for pair in MLQE_PAIRS
    },
    **{
        f"mlqe-da-{pair}": (functools.partial(_mlqe_da, pair), (f"mlqe-da/{pair}-",))
        for pair in MLQE_PAIRS
    },
    **{
        f"wmt21-critical-{pair}": (
            functools.partial(_wmt21_critical, pair),
            (_critical_errors_stem(pair),),
        )
        for pair in CRITICAL_ERROR_PAIRS
    },
    **{
        f"ntrex-en-{language}": (functools.partial(_ntrex, language), _ntrex_files(language))
        for language in _NTREX_FILES
    },
}


def language_pair(name: str) -> str:
    """The named data set's languages, such as `en-de`."""
    found = re.search(r"-(\w\w-\w\w)(-uncapped)?$", name)
    return found[1] if found else "en-en"


def listing() -> str:
    """Every data set's name, with those that differ only in their language pair written once."""
    families = collections.defaultdict(list)
    for name in DATASETS:
        families[name.removesuffix(language_pair(name))].append(name)
    return ", ".join(
        names[0] if len(names) == 1 else f"{stem}{{{','.join(map(language_pair, names))}}}"
        for stem, names in families.items()
    )


def files_of(names: Iterable[str]) -> list[str]:
    """The files that the named data sets need."""
    beginnings: tuple[str, ...] = ()
    for name in names:
        if name not in DATASETS:
            raise DataError(f"no data set is called {name!r}; choose from {listing()}")
        beginnings += DATASETS[name][1]
    return [file for file in downloads.registry() if file.startswith(beginnings)]


@functools.cache
def load_dataset(name: str) -> Dataset:
    """The named data set, downloaded if need be."""
    paths = downloads.fetch(files_of([name]))
    return DATASETS[name][0](paths)


def official_word_tags(name: str, split: str) -> list[np.ndarray]:
    """MLQE-PE's tags: for each translation, whether each of its space-separated words is BAD.

    Args:
        name: One of the `mlqe-pe-` data sets.
        split: `train`, `dev` or `test`.
    """
    file = f"mlqe-pe/{language_pair(name)}-{split}.tar.gz"
    if file not in files_of([name]):
        raise DataError(f"{name} has no word tags for {split}; only the mlqe-pe sets have them")
    lines = _lines(_member(downloads.fetch([file])[file], ".tags"))
    # The tags of the gaps between words come first, last and in between.
    return [np.array(line.split()[1::2]) == "BAD" for line in lines]
