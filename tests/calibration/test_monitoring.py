"""A model against finished synthetic jobs, through Python and the command."""

import csv
import json

import numpy as np
import pytest

import qe_tf
from qe_tf import Segments
from qe_tf.core.errors import DataError
from qe_tf.data import synthetic
from qe_tf.text import hter

TERMS = {"max_hter": 0.1, "risk": 0.1, "meaning": False}


@pytest.fixture(scope="module")
def model(text_model):
    return qe_tf.load(text_model)


@pytest.fixture(scope="module")
def job():
    return synthetic.job(400, seed=3)


def with_a_worse_engine(job):
    """Its faults are ones that the model never saw: editors now rewrite each sentence's end."""
    return job.replace(pe=[f"{text} Und zwar ganz anders." for text in job.pe])


def as_file(job, name="job.csv"):
    with open(name, "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        rows = zip(job.ids, job.src, job.mt, job.pe, strict=True)
        csv.writer(file).writerows([("id", "source", "mt", "pe"), *rows])
    return f"--input={name}"


def test_a_like_job_keeps_the_model(model, job):
    found, scored = model.evaluate(job, **TERMS), model.predict(job, **TERMS)
    gold = hter.labelled(job).gold
    missed = np.equal(scored.decision, "skip") & (gold > 0.1 + 1e-9)
    assert not found.train_again and not found.warnings
    assert found.level.bias == pytest.approx(np.mean(scored.score - gold))
    assert found.level.coverage == np.mean((scored.lower <= gold) & (gold <= scored.upper))
    assert found.skips.skipped == scored.decision.count("skip") > 0
    assert {each.id for each in found.skips.missed} == set(np.array(job.ids)[missed])
    assert found.worst_fifth["model"] > found.worst_fifth["length"]


def test_a_worse_engine_fails_coverage_bias_and_skips(model, job):
    reasons = " ".join(model.evaluate(with_a_worse_engine(job), **TERMS).reasons)
    assert all(words in reasons for words in ("intervals hold", "too low", "skips missed"))


def test_editors_who_leave_everything_alone_show_as_bias(model, job):
    assert "too high" in model.evaluate(job.replace(pe=job.mt)).reasons[-1]


def test_scores_that_no_longer_rank(model, job):
    gold = np.random.default_rng(0).permutation(hter.labelled(job).gold)
    assert "Spearman" in model.evaluate(job.replace(labels=gold, label_name="hter")).reasons[-1]


def test_too_little_evidence_and_other_labels_are_refused(model, job):
    with pytest.raises(DataError, match="too few"):
        model.evaluate(job.take(np.arange(400) % 10))
    timed = job.replace(pe=None, labels=np.arange(400.0), label_name="seconds")
    with pytest.raises(DataError, match="learned HTER"):
        model.evaluate(timed)


def test_the_command_gives_its_verdict_as_an_exit_status(cli, text_model, job, tmp_path):
    flags = f"--model_dir={text_model}", "--max_hter=0.1", "--risk=0.1", "--nomeaning"
    assert "Keep the model" in cli("evaluate", as_file(job), *flags)
    worse = as_file(with_a_worse_engine(job))
    assert cli("evaluate", worse, *flags, "--out=found.json", fails=True) == "3"
    found = json.loads((tmp_path / "found.json").read_text())
    assert found["train_again"] and found["skips"]["missed"][0]["file"] == "job.csv"
    assert "needs --model_dir" in cli("evaluate", worse, fails=True)


def test_a_whole_file_is_warned_of(model, job):
    assert model.file_warning(job) == ""
    assert "swapped" in model.file_warning(job.replace(src=job.mt, mt=job.src))
    backwards = Segments(*([text[::-1] for text in side] for side in (job.src, job.mt)))
    assert "unlike the training data" in model.file_warning(backwards)
    assert model.file_warning(backwards.take([0, 1])) == ""


def test_an_unlike_file_has_nothing_skipped_and_a_swapped_one_is_not_judged(model, job):
    foreign = [text[::-1] if row < 150 else text for row, text in enumerate(job.src)]
    mixed = job.replace(src=foreign, files=["unlike"] * 200 + ["like"] * 200)
    decision = model.predict(mixed, **TERMS).decision
    assert "skip" not in decision[:200] and "skip" in decision[200:]
    assert "skip" in model.predict(mixed.replace(files=None), **TERMS).decision[150:200]
    with pytest.raises(DataError, match="swapped"):
        model.evaluate(job.replace(src=job.mt, mt=job.src))
