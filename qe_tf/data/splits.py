"""Folds and hold-outs that keep similar segments, and the user's groups, on one side."""

import numpy as np

from qe_tf.core.segments import Segments
from qe_tf.text import near_duplicates
from qe_tf.text.near_duplicates import numbered, repeat_key

# Files keep a document's segments together, so runs of rows stand in for jobs that are not named.
_RUNS = 15
# Holding out a job above this share of the rows would leave too little to learn from.
_MAX_JOB_SHARE = 2 / 3


def repeats(segments: Segments) -> np.ndarray:
    """A number for each row, shared by exact repeats, [rows]."""
    return numbered(_repeat_keys(segments))


def clusters(segments: Segments) -> np.ndarray:
    """A number for each row, shared by near-duplicates, [rows]."""
    if segments.clusters is not None:
        return numbered(segments.clusters.tolist())
    texts = _texts(segments)
    return repeats(segments) if texts is None else near_duplicates.clusters(texts)


def jobs(segments: Segments) -> np.ndarray:
    """A number for each row, shared by its job, [rows]. One that has most rows is cut into runs."""
    job = numbered(segments.groups or [""] * len(segments))
    for large in np.flatnonzero(np.bincount(job) > _MAX_JOB_SHARE * len(job)):
        job[job == large] = len(job) + runs(int(np.sum(job == large)))
    return numbered(job.tolist())


def runs(rows: int) -> np.ndarray:
    """A number for each of so many rows, shared by a run of consecutive ones, [rows]."""
    return np.arange(rows) * _RUNS // max(rows, 1)


def bundles(cluster: np.ndarray, segments: Segments, seed: int) -> np.ndarray:
    """A number for each row, shared by the rows that stay together: its group's, or its cluster's.

    A cluster that spans groups goes whole to one of them. Joining those groups instead would
    leave a single one, since most jobs share some string.
    """
    if segments.groups is None:
        return cluster
    return numbered(numbered(segments.groups)[representatives(cluster, seed)][cluster].tolist())


def representatives(cluster: np.ndarray, seed: int) -> np.ndarray:
    """The position of a random row of each cluster, in the order of the clusters' numbers."""
    shuffled = np.random.default_rng(seed).permutation(len(cluster))
    return shuffled[first_of_each(cluster[shuffled])]


def first_of_each(number: np.ndarray) -> np.ndarray:
    """The position of the first row with each number, in the order of the numbers."""
    return np.unique(number, return_index=True)[1]


def training_folds(segments: Segments, count: int, seed: int) -> np.ndarray:
    """Each row's fold, from 0 to `count` - 1, [rows]. Groups count only if there are enough."""
    cluster = clusters(segments)
    for together in (bundles(cluster, segments, seed), cluster):
        if together.max() + 1 >= 2 * count:
            return folds(together, count, seed)
    return folds(cluster if cluster.any() else repeats(segments), count, seed)


def even_folds(together: np.ndarray, count: int, seed: int) -> np.ndarray:
    """As `folds`, for bundles of any sizes: from the largest down, each joins the least fold."""
    sizes = np.bincount(together)
    order = np.random.default_rng(seed).permutation(len(sizes))
    fold, filled = np.empty(len(sizes), np.int64), np.zeros(count)
    for bundle in order[np.argsort(-sizes[order], kind="stable")]:
        fold[bundle] = filled.argmin()
        filled[fold[bundle]] += sizes[bundle]
    return fold[together]


def folds(together: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold, [rows]. Rows with one number in `together` share a fold."""
    return np.random.default_rng(seed).permutation(together.max() + 1)[together] % count


def held_out(together: np.ndarray, rows: int, seed: int) -> np.ndarray:
    """A mask of about `rows` rows, never all. Rows with one number in `together` go as one."""
    sizes = np.bincount(together)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # A bundle far above the quota would leave little to learn from.
    order = order[np.argsort(sizes[order] > 1.5 * rows, kind="stable")]
    count = min(int(np.searchsorted(np.cumsum(sizes[order]), rows)) + 1, len(sizes) - 1)
    return np.isin(together, order[:count])


def dev_rows(segments: Segments, seed: int) -> np.ndarray:
    """A mask of the rows on which a model chooses its best epoch, when it is given none."""
    together = repeats(segments) if segments.groups is None else numbered(segments.groups)
    return held_out(together, min(max(len(segments) // 10, 1), 1000), seed)


def sample(total: int, most: int, seed: int) -> np.ndarray:
    """Sorted positions of `most` random rows; of all rows if `most` is 0 or exceeds them."""
    return np.sort(np.random.default_rng(seed).permutation(total)[: most or total])


def shares_source(segments: Segments, others: Segments) -> np.ndarray:
    """A mask of the rows that exactly repeat the source of one of `others`, [rows]."""
    known = set(_repeat_keys(others))
    return np.array([key in known for key in _repeat_keys(segments)], bool)


def seen_in(segments: Segments, train: Segments) -> np.ndarray:
    """A mask of the rows that are near-duplicates of a training row, [rows].

    A training source with another translation is new: it is how another engine is tried.
    """
    texts, known = _texts(segments), _texts(train)
    if texts is None or known is None:
        return shares_source(segments, train)
    seen = near_duplicates.resembles(texts, known)
    if segments.src is None or segments.mt is None or train.mt is None:
        return seen
    pairs = set(zip(_repeat_keys(train), map(repeat_key, train.mt), strict=True))
    own_pairs = zip(_repeat_keys(segments), map(repeat_key, segments.mt), strict=True)
    return np.where(shares_source(segments, train), [pair in pairs for pair in own_pairs], seen)


def _texts(segments: Segments) -> list[str] | None:
    side = next((side for side in ("src", "mt") if side in segments.inputs), None)
    return None if side is None else segments.text(side)


def _repeat_keys(segments: Segments) -> list[str] | list[bytes]:
    if (texts := _texts(segments)) is None:
        return [row.tobytes() for row in segments.feature_matrix]
    return [*map(repeat_key, texts)]
