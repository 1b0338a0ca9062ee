"""The training, dev and test rows of a comparison, and an account of how they were chosen."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from qe_tf import training
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.segments import Segments
from qe_tf.data import catalogue, splits
from qe_tf.data.selection import TrainingData, catalogue_split
from qe_tf.inputs.jobs import Job
from qe_tf.metrics.comparison import MIN_PAIRED_SEGMENTS

# For a split that is not given: its share of the distinct segments, and its least size.
_HELD_OUT = {"test": (0.2, MIN_PAIRED_SEGMENTS), "dev": (0.1, 10)}
_NO_FILES = Job({}, ())


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sources:
    """Where the rows come from. A dev or test set that is not named is held out of training.

    Attributes:
        dataset: A catalogue data set, with whichever splits it has.
        test_dataset: Another, for its test set.
        train: The user's files, in place of `dataset`.
        dev: The user's dev files.
        test: The user's test files.
        use: The inputs to train on; if empty, all that the test set has.
        higher_is_better: The labels' direction, where their kind does not tell it.
        seed: Fixes which rows are held out.
    """

    dataset: str = ""
    test_dataset: str = ""
    train: Job = _NO_FILES
    dev: Job = _NO_FILES
    test: Job = _NO_FILES
    use: Sequence[str] = ()
    higher_is_better: bool | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if bool(self.dataset) == bool(self.train.files):
            raise SettingError(
                "give either --dataset or your own files: --input, or --src, --mt and --pe, or "
                "--features and --labels"
            )
        if self.test_dataset and self.test.files:
            raise SettingError("give either --test_dataset or your own test files, not both")

    @property
    def paths(self) -> list[Path]:
        """Every file of the user's that is read."""
        return [*self.train.paths, *self.dev.paths, *self.test.paths]

    @property
    def name(self) -> str:
        """That of the data set, or of the training files."""
        return self.dataset or _name(self.train)


@dataclasses.dataclass(frozen=True)
class Splits:
    """Labelled rows, all with the same inputs.

    Attributes:
        name: What the training data is called.
        train: The training rows.
        dev: The rows that choose a model's best epoch, and the best model.
        test: The rows that are scored.
        train_is_public: Whether the training and dev rows are all from the catalogue.
        test_is_public: Whether the test rows are.
        account: How they were chosen, in sentences.
        held_out: For each split that was held out, its rows' numbers among those read, from 1.
    """

    name: str
    train: Segments
    dev: Segments
    test: Segments
    train_is_public: bool
    test_is_public: bool
    account: Sequence[str]
    held_out: dict[str, list[int]]


def read(sources: Sources) -> Splits:
    """Reads the rows, and holds out the splits that the sources lack.

    Raises:
        DataError: If the splits do not have the same kind of inputs and labels, or too few rows.
    """
    data, account = _given(sources)
    parts = {"dev": data.dev, "test": next(iter(data.tests.values()), None)}
    given = {name: part for name, part in parts.items() if part is not None}
    for name, rows in {"training": data.train, **given}.items():
        if rows.labels is None and rows.pe is None:
            raise DataError(f"the {name} set has neither labels nor post-edits; give one of them")
    train_is_public = data.is_public
    test_is_public = bool(sources.test_dataset or (sources.dataset and not sources.test.files))
    # The catalogue's own test sets stay whole beside its training rows, as in published results.
    if not (train_is_public and test_is_public and "test" in given):
        given, sentences = _without_overlap(data.train, given)
        account += sentences
    missing = [name for name in _HELD_OUT if name not in given]
    train, held, sentences = _hold_out(data.train, missing, sources.seed)
    given |= {name: data.train.take(rows) for name, rows in held.items()}

    whole = TrainingData(train, given["dev"], tests={"test": given["test"]}).using(sources.use)
    train, dev = _labelled(whole.train, whole.dev, "dev", sources)
    _, test = _labelled(train, given["test"], "test", sources)
    test = test.keep_inputs(train.inputs)
    numbers = {name: (rows + 1).tolist() for name, rows in held.items()}
    account += sentences
    return Splits(sources.name, train, dev, test, train_is_public, test_is_public, account, numbers)


def _given(sources: Sources) -> tuple[TrainingData, list[str]]:
    """The rows as the sources split them, and a sentence on each split but the training one."""

    def own(job: Job) -> Segments:
        return job.read(use=sources.use)

    if sources.dataset and sources.test_dataset:
        data = TrainingData.from_catalogue([sources.dataset], sources.test_dataset)
    elif sources.dataset:
        public = catalogue.load_dataset(sources.dataset)
        tests = {sources.dataset: public.test} if public.test else {}
        train = catalogue_split(sources.dataset, "train")
        data = TrainingData(train, public.dev, tests=tests, is_public=True)
    else:
        data = TrainingData.from_own(own(sources.train), sources.test_dataset)
    if sources.dev.files:
        data = data.with_own(own(sources.dev), None)
    if sources.test.files:
        data = dataclasses.replace(data, tests={_name(sources.test): own(sources.test)})
    dev_name = _name(sources.dev) if sources.dev.files else sources.dataset
    account = [f"The dev set is that of {dev_name}."] if data.dev is not None else []
    return data, account + [f"The test set is that of {name}." for name in data.tests]


def _name(job: Job) -> str:
    first, *others = job.files
    return f"{first} and {len(others):,} more" if others else first


def _without_overlap(
    train: Segments, given: dict[str, Segments]
) -> tuple[dict[str, Segments], list[str]]:
    """Each split less the rows that resemble the training set or an earlier split, and why."""
    kept: dict[str, Segments] = {}
    account = []
    for name, rows in given.items():
        kept[name] = _unseen(rows, [train, *kept.values()], name)
        if count := len(rows) - len(kept[name]):
            account.append(f"Left out: {count:,} {name} segments that nearly repeat another split.")
    return kept, account


def _unseen(rows: Segments, known: Sequence[Segments], name: str) -> Segments:
    """Those rows of the split called `name` that resemble none of the `known` ones."""
    seen = np.zeros(len(rows), bool)
    for other in known:
        if shared := set(rows.inputs) & set(other.inputs):
            seen |= splits.seen_in(rows.keep_inputs(shared), other.keep_inputs(shared))
    if seen.all():
        raise DataError(f"the {name} set has no segment that is not in another split too")
    return rows.take(~seen)


def _hold_out(
    segments: Segments, names: Sequence[str], seed: int
) -> tuple[Segments, dict[str, np.ndarray], list[str]]:
    """The rows left to train on, the positions of each named split's rows, and the account.

    Near-duplicates go to one split. If it is held out, only one of them is scored, since the tests
    take segments to be independent.
    """
    if not names:
        return segments, {}, []
    cluster = splits.clusters(segments)
    distinct = splits.first_of_each(cluster)
    needed = training.MIN_ROWS + sum(_HELD_OUT[name][1] for name in names)
    if len(distinct) < needed:
        raise DataError(
            f"{len(distinct)} distinct segments are too few to hold out a "
            f"{' and a '.join(names)} set; that needs {needed}"
        )
    bundle = splits.bundles(cluster, segments, seed)[distinct]
    remaining, held, account = np.arange(len(distinct)), {}, []
    for name in names:
        share, least = _HELD_OUT[name]
        groups = np.unique(bundle[remaining], return_inverse=True)[1]
        by_group = segments.groups is not None and groups.any()
        together = groups if by_group else np.arange(len(remaining))
        chosen = splits.held_out(together, max(round(share * len(distinct)), least), seed)
        held[name], remaining = np.sort(distinct[remaining[chosen]]), remaining[~chosen]
        how = "as whole groups" if by_group else "at random"
        account.append(f"The {name} set is held out {how}, with split seed {seed}.")
    train = segments.take(np.isin(cluster, remaining))
    if len(train) < training.MIN_ROWS:
        raise DataError(f"holding out whole groups leaves only {len(train)} segments to train on")
    has_text = segments.inputs != ("features",)
    alike = "Near-duplicates" if has_text else "Rows with equal features"
    repeats = len(segments) - len(train) - sum(map(len, held.values()))
    left_out = f"; {repeats:,} that repeat a held-out row are left out" if repeats else ""
    return train, held, [*account, f"{alike} stay together{left_out}."]


def _labelled(
    train: Segments, other: Segments | None, name: str, sources: Sources
) -> tuple[Segments, Segments]:
    """The training rows and those of the split called `name`, with labels of one kind."""
    try:
        data = TrainingData(train, other).labelled(sources.higher_is_better)
    except DataError as error:  # Its messages call the second set dev.
        raise DataError(str(error).replace("dev ", f"{name} ")) from error
    if not data.dev:
        raise DataError(f"the {name} set is empty")
    return data.train, data.dev
