"""Labels, hold-outs and the promises that rest on them."""

import numpy as np
import pandas as pd
import pytest
import tiny_encoder
from conftest import curve

import qe_tf
from qe_tf import Segments
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.segments import concatenate
from qe_tf.data import synthetic
from qe_tf.encoders.encoder import Encoder
from qe_tf.text import hter, near_duplicates

NAMES = ["Zorvex", "Quillet Pro", "Bandor", "Mistrel X2", "Ovana"]


def templated(templates, seed, names=NAMES):
    """Synthetic sentences, each once for each name. Labels go by length, and by the template."""
    rng, rows = np.random.default_rng(seed), []
    words = ["".join(w) for w in np.random.default_rng(0).choice(list("aeiklmnost"), (300, 5))]
    for _ in range(templates):
        text = " ".join(rng.choice(words, length := rng.integers(6, 20)))
        label = float(np.clip((length - 6) / 20 + rng.normal(0, 0.12), 0, 1))
        rows += [(f"{text} for {n}.", f"{text[::-1]} {n}.", label, n) for n in names]
    src, mt, labels, name = zip(*rows, strict=True)
    return Segments(src, mt, labels=labels, groups=name, label_name="hter")


def test_intervals_and_skips_hold_on_new_templates():
    train, new = templated(300, seed=1), templated(1000, seed=2, names=NAMES[:1])
    trained = qe_tf.train(train, folds=3)
    found = trained.predict(new, max_hter=0.4, risk=0.15)
    skipped = np.equal(found.decision, "skip")
    assert trained.report["segments"] == 300
    assert np.mean((found.lower <= new.labels) & (new.labels <= found.upper)) >= 0.87
    assert skipped.sum() > 100 and np.mean(new.labels[skipped] > 0.4) <= 0.15


def test_a_model_no_better_than_the_mean_skips_nothing():
    rng = np.random.default_rng(0)
    noise = curve(2000).replace(labels=rng.random(2000) * (rng.random(2000) < 0.02))
    trained = qe_tf.train(noise, "linear")
    assert not trained.report["beats_mean"]
    assert set(trained.predict(noise, max_hter=0.5, risk=0.2).decision) == {"review"}


def test_a_shifted_dev_set_does_not_make_noise_beat_the_mean():
    rng = np.random.default_rng(0)
    train = curve(400).replace(labels=rng.uniform(0, 1, 400))
    dev = curve(400, seed=1).replace(labels=rng.uniform(0, 0.3, 400))
    report = qe_tf.train(train, dev=dev).report
    assert report["model"]["rmse"] < report["training_mean"]["rmse"] / 2
    assert not report["beats_mean"]


def test_repeats_do_not_flatter_the_report():
    job = synthetic.job(150)
    labels = np.random.default_rng(0).random(150)
    noise = job.replace(pe=None, labels=labels, higher_is_better=False)
    assert not qe_tf.train(concatenate([noise] * 5)).report["beats_mean"]
    assert not qe_tf.train(noise, dev=noise).report["beats_mean"]


def test_a_dev_set_from_another_engine_is_used():
    train = templated(60, seed=1, names=["Telvo"]).replace(groups=None)
    other_engine = train.replace(mt=[f"so {text}" for text in train.mt])
    assert qe_tf.train(train, "linear", other_engine).report["segments"] == 60


@pytest.fixture(scope="module")
def rated():
    job = hter.labelled(synthetic.job(100))
    return Segments(
        job.src, job.mt, labels=np.round(5 - 4 * job.labels), label_name="Editor rating"
    )


def test_an_unknown_direction_is_asked_for(rated):
    with pytest.raises(SettingError, match=r"'Editor rating'.*--higher_is_better"):
        qe_tf.train(rated, "linear")
    assert qe_tf.train(rated.replace(label_name="Rating"), "linear").schema.best_label == 5
    told = qe_tf.train(rated, "linear", higher_is_better=True)
    with pytest.raises(SettingError, match="lowest label"):
        told.predict(rated, max_hter=0.1)
    with pytest.raises(SettingError, match="lower is better"):
        qe_tf.train(synthetic.job(30), higher_is_better=True)


def test_plain_regression_needs_a_direction_only_to_decide():
    data = curve(1000).replace(higher_is_better=None)
    trained = qe_tf.train(data, "linear")
    with pytest.raises(SettingError, match="--higher_is_better"):
        trained.predict(data, max_hter=0.5)
    for higher in (True, False):
        found = trained.predict(data, max_hter=0.5, risk=0.2, higher_is_better=higher)
        assert (data.labels[np.equal(found.decision, "skip")].mean() > 0.5) == higher


@pytest.mark.parametrize("higher", [True, False])
def test_ratings_for_training_and_post_edits_for_dev_are_refused(rated, higher):
    with pytest.raises(DataError, match="same kind of label"):
        qe_tf.train(rated, dev=synthetic.job(50, seed=1), higher_is_better=higher)


def test_a_frame_trains_as_its_segments_do():
    job = synthetic.job(60)
    frame = pd.DataFrame({"source": job.src, "mt": job.mt, "post-edit": job.pe})
    scores = [qe_tf.train(given, "linear").predict(job).score for given in (job, frame)]
    np.testing.assert_allclose(*scores)


@pytest.mark.parametrize("inputs", [("mt",), ("features",), ("src", "mt", "features")])
@pytest.mark.parametrize("rows", [12, 50])
def test_stack_uses_what_it_is_given(inputs, rows):
    job = hter.labelled(synthetic.job(rows))
    job = job.replace(features=np.c_[job.labels, np.ones(rows)]).keep_inputs(inputs)
    trained = qe_tf.train(job)
    assert np.isfinite(trained.predict(job).upper).all()
    if "src" in inputs:
        assert len(trained.predict(job.replace(features=None)).upper) == rows
        with pytest.raises(DataError, match="trained on source text and translations"):
            trained.predict(job.replace(src=None))


def test_stack_trains_on_one_repeated_row():
    trained = qe_tf.train(Segments(["a b"] * 20, ["c d"] * 20, ["c e"] * 20))
    assert trained.predict(Segments(["a b"], ["c d"])).score[0] == pytest.approx(0.5)


def test_scores_follow_a_dev_set_with_lighter_editors(tmp_path):
    def lighter(segments):
        return segments.replace(labels=segments.labels**2)

    train, dev, new = (hter.labelled(synthetic.job(1000, seed=seed)) for seed in range(3))
    qe_tf.train(train, dev=lighter(dev), folds=3).save(tmp_path)
    loaded, gold = qe_tf.load(tmp_path), lighter(new).labels
    found = loaded.predict(new)
    assert abs(found.score.mean() - gold.mean()) < 0.2 * (new.labels.mean() - gold.mean())
    assert np.mean((found.lower <= gold) & (gold <= found.upper)) > 0.85
    empty = loaded.predict(Segments(["Open the file."], [""]))
    assert empty.score == pytest.approx(train.labels.max())


@pytest.mark.parametrize("seed", range(2))
def test_jobs_that_differ_only_in_their_editors_do_not_flatter_the_report(seed):
    rng, job = np.random.default_rng(seed), np.arange(240) // 20
    labels = np.clip(rng.normal(0.5, 0.1, 240) + rng.normal(0, 0.1, 12)[job], 0, 1)
    noise = templated(240, seed, names=NAMES[:1]).replace(labels=labels, groups=job)
    assert not qe_tf.train(noise).report["beats_mean"]


def test_near_duplicates_are_found_once(monkeypatch):
    calls, clusters = [], near_duplicates.clusters
    monkeypatch.setattr(near_duplicates, "clusters", lambda t: calls.append(t) or clusters(t))
    qe_tf.train(synthetic.job(120))
    assert len(calls) == 1


def test_an_encoder_reads_each_segment_once(tmp_path, monkeypatch):
    read, word_states = [], Encoder._word_states

    def counted(encoder, pairs):
        read.extend(pairs)
        return word_states(encoder, pairs)

    monkeypatch.setattr(Encoder, "_word_states", counted)
    job = synthetic.job(30)
    qe_tf.train(job, encoder=str(tiny_encoder.write(tmp_path / "tiny")), folds=3)
    assert len(read) == len(set(read)) >= len(set(zip(job.src, job.mt, strict=True)))
