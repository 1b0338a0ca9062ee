import numpy as np
import pytest

from qe_tf import Segments
from qe_tf.calibration import hold_out
from qe_tf.data import catalogue, splits
from qe_tf.data.selection import TrainingData


def sentences(count, seed=0):
    letters = np.random.default_rng(seed).choice(list("abcdefgh"), (count, 6, 5))
    return [" ".join(map("".join, words)) for words in letters]


def test_groups_are_held_out_whole():
    groups = np.repeat(np.arange(10), [400, *[20] * 9])
    for seed in range(10):
        held = splits.held_out(groups, 80, seed)
        assert held.sum() == 80
        assert not set(groups[held]) & set(groups[~held])


@pytest.mark.parametrize("seed", range(5))
def test_a_repeat_never_crosses_a_split_and_jobs_otherwise_stay_whole(seed):
    own, shared = sentences(400), sentences(5, seed=1)
    jobs = [row // 20 for row in range(400)] + [job for job in range(20) for _ in shared]
    segments = Segments(own + shared * 20, groups=jobs)
    fold = splits.training_folds(segments, 5, seed)
    assert np.all(fold[:400:20] == fold[:400].reshape(20, 20).T)
    assert np.all(fold[400:].reshape(20, 5) == fold[400:405])
    held = []
    for train, rows in hold_out.folds(segments, seed):
        assert not set(segments.take(train).src) & set(segments.take(rows).src)
        held += segments.take(rows).src
    assert sorted(held) == sorted(own + shared)


@pytest.mark.parametrize("sizes", [[60, 40], [50, 30, 10, 10], [30, 25, 9, 9, 9, 9, 9]])
def test_even_a_few_jobs_are_folded_whole(sizes):
    job = np.repeat(np.arange(len(sizes)), sizes)
    folds = hold_out.folds(Segments(sentences(100), groups=job), seed=0)
    assert all(not set(job[train]) & set(job[held]) for train, held in folds)
    assert max(len(held) for _, held in folds) <= max(sizes[0], 36)


@pytest.mark.parametrize("groups", [None, ["a"] * 300, ["a"] * 270 + ["b"] * 30])
def test_a_lone_or_dominant_job_is_cut_into_runs(groups):
    job = splits.jobs(Segments(sentences(300), groups=groups))
    assert (
        np.all(np.diff(job) >= 0) and 18 <= np.bincount(job).min() <= np.bincount(job).max() <= 30
    )


def test_pooled_sets_lose_each_others_test_sources(monkeypatch):
    text = sentences(60)

    def add(name, train, test):
        train, test = (Segments(rows, rows, labels=[0] * len(rows)) for rows in (train, test))
        found = catalogue.Dataset(train, None, test)
        monkeypatch.setitem(catalogue.DATASETS, name, (lambda _: found, ("none",)))

    add("pool-en-de", text[:30], text[30:40])
    add("pool-en-zh", text[35:], text[:3])
    data = TrainingData.from_catalogue(["pool-en-de", "pool-en-zh"])
    assert data.train.src == text[3:30] + text[40:]
