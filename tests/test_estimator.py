"""Scoring, saving and loading, through the Python interface."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from conftest import REGRESSORS, SMALL, curve
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

import qe_tf
from qe_tf import Segments, estimator
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.segments import concatenate
from qe_tf.data import synthetic
from qe_tf.metrics import sentence as metrics
from qe_tf.models.simplenets.ngrams import MERGES, ngrams
from qe_tf.text import hter


@pytest.fixture(scope="module")
def model(text_model):
    return qe_tf.load(text_model)


@pytest.fixture(scope="module")
def new():
    return hter.labelled(synthetic.job(1000, seed=1))


def test_stack_learns_and_covers(model, new):
    found = model.predict(new)
    assert metrics.pearson(new.labels, found.score) > 0.85
    assert model.report["beats_mean"]
    assert np.all((found.lower >= 0) & (found.lower <= found.score) & (found.score <= found.upper))
    assert 0.86 < np.mean((found.lower <= new.labels) & (new.labels <= found.upper)) < 0.95
    width = found.upper - found.lower
    assert width[found.score < 0.02].mean() < width[found.score > 0.2].mean() / 2
    assert (
        np.mean(np.subtract(*(getattr(model.predict(new, 0.5), e) for e in ("upper", "lower"))))
        < width.mean()
    )


def test_stack_marks_the_wrong_word(model):
    risk = model.predict(
        Segments(["Open the table again."], ["Öffnen Sie den Tisch erneut."])
    ).word_risk[0]
    assert risk[3] > 0.5 > risk[0]


def test_a_score_ignores_its_batch(model, new):
    whole = model.predict(concatenate([new] * 3)).score
    np.testing.assert_allclose(whole[2000:], whole[:1000], atol=1e-9)
    np.testing.assert_allclose(model.predict(new.take([17])).score, whole[17], atol=1e-9)


def test_long_segments_are_scored_in_smaller_blocks():
    texts = ["a"] * 5000 + ["b" * 20_000] * 500
    blocks = estimator._blocks(Segments(texts, texts))
    np.testing.assert_array_equal(np.concatenate(blocks), np.arange(5500))
    assert max(sum(2 * len(texts[row]) for row in block) for block in blocks) < 1_500_000


def test_skipping_keeps_its_risk_and_heeds_warnings(model, new):
    found = model.predict(new, max_hter=0.1, risk=0.1)
    skipped = np.array(found.decision) == "skip"
    assert skipped.sum() > 100
    assert np.mean(new.labels[skipped] > 0.1) <= 0.1
    noted = new.replace(mt=[f"<b>{text}" for text in new.mt])
    assert "skip" not in model.predict(noted, max_hter=0.1, risk=0.1).decision


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.text(max_size=20), st.text(max_size=20)), min_size=1, max_size=3))
def test_any_text_gets_a_score(model, pairs):
    found = model.predict(Segments(*zip(*pairs, strict=True)))
    assert np.isfinite([found.score, found.lower, found.upper]).all()


@pytest.mark.parametrize("name", ["linear", "nn"])
def test_intervals_for_feature_models(name):
    trained, test = (
        qe_tf.train(curve(400), name, curve(1000, seed=2), **SMALL.get(name, {})),
        curve(1000, seed=1),
    )
    found = trained.predict(test)
    assert 0.87 <= np.mean((found.lower <= test.labels) & (test.labels <= found.upper)) <= 0.93
    far = trained.predict(Segments(features=[[50, 0, 0, 0]]))
    assert far.warning == ["unfamiliar"] and far.score[0] <= 1
    np.testing.assert_array_equal(
        trained.predict(test.replace(labels=1 - test.labels)).score, found.score
    )


def test_named_columns_may_come_in_another_order():
    train = curve().replace(feature_names=tuple("abcd"))
    trained = qe_tf.train(train, "linear")
    turned = train.replace(features=train.features[:, ::-1], feature_names=tuple("dcba"))
    np.testing.assert_allclose(trained.predict(turned).score, trained.predict(train).score)


def test_every_model_trains_on_text_and_reloads_elsewhere(tmp_path):
    job, expected = hter.labelled(synthetic.job(150)), {}
    for name in (*REGRESSORS, "simplenets_src", "simplenets_tgt", "simplenets_union", "stack"):
        grades = (
            2 - np.digitize(job.labels, [0.01, 0.3]) if name == "simplenets_union" else job.labels
        )
        trained = qe_tf.train(job.replace(labels=grades), name, **SMALL.get(name, {}))
        trained.save(tmp_path / "saved" / name)
        expected[name] = (
            trained.predict(synthetic.job(5, seed=1)).upper.tolist()
            + trained.predict(job).score.tolist()
        )
    shutil.move(tmp_path / "saved", tmp_path / "moved")
    # Keras 3 comes first, as it may in a user's program.
    script = """
import json, pathlib, sys, keras, qe_tf
from qe_tf.data.synthetic import job
models = {path.name: qe_tf.load(path) for path in pathlib.Path(sys.argv[1]).iterdir()}
found = {n: [*m.predict(job(5, 1)).upper, *m.predict(job(150)).score] for n, m in models.items()}
print(json.dumps(found))
"""
    found = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path / "moved"]))
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("merge", ["mean", "median", "min", "max"])
def test_simplenets_merges_its_ngrams(merge):
    trained = qe_tf.train(
        synthetic.job(100),
        "simplenets_tgt",
        merge=merge,
        clip=False,
        calibrate=False,
        **SMALL["simplenets_tgt"],
    )
    words = ["den", "Tisch", "unbekannt", "."]
    pool = ngrams(words, 3)
    assert len(pool) == 9
    expected = MERGES[merge](trained.model.score_ngrams(pool))
    assert trained.predict(Segments(mt=[" ".join(words), ""])).score[0] == pytest.approx(expected)


def test_simplenets_union_gives_classes():
    job = hter.labelled(synthetic.job(400))
    job = job.replace(labels=2 * (job.labels == 0))
    found = qe_tf.train(job, "simplenets_union", **SMALL["simplenets_union"]).predict(job)
    np.testing.assert_allclose(sum(found.extra[f"p_{grade}"] for grade in ("bad", "ok", "good")), 1)
    assert set(found.extra["label"]) <= {"bad", "good"}
    assert metrics.pearson(job.labels, found.extra["p_good"]) > 0.2


def test_saving_never_destroys_other_files(tmp_path):
    trained = qe_tf.train(curve(), "mean")
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(DataError, match="not a saved model"):
        trained.save(tmp_path)
    trained.save(tmp_path / "m")
    (tmp_path / "m/notes.txt").write_text("mine")
    qe_tf.train(curve(), "linear").save(tmp_path / "m")
    assert (tmp_path / "m/notes.txt").read_text() == "mine"
    assert qe_tf.load(tmp_path / "m").recipe.name == "linear"


def test_damaged_and_newer_models(tmp_path):
    qe_tf.train(curve(), "mean").save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    arrays = tmp_path / manifest["arrays"]
    arrays.write_bytes(arrays.read_bytes()[:-1] + b"x")
    with pytest.raises(DataError, match="damaged"):
        qe_tf.load(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(DataError, match="newer qe-tf"):
        qe_tf.load(tmp_path)


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: Segments(src=["a"], mt=[]), DataError, "1 src, 0 mt"),
        (lambda: Segments(features=[[1], [np.nan]]), DataError, "row 2"),
        (lambda: Segments(mt="one string"), DataError, "one column"),
        (lambda: qe_tf.train(curve(5)), DataError, "too few"),
        (lambda: qe_tf.train(curve(), "svm"), SettingError, "choose from"),
        (lambda: qe_tf.train(curve(), "svr", layers=2), SettingError, "no setting layers"),
        (lambda: qe_tf.train(curve(), "dgp", layers=6), SettingError, "below 6"),
        (lambda: qe_tf.train(curve(), "simplenets_src"), DataError, "reads text"),
        (
            lambda: qe_tf.train(curve(), dev=curve().replace(labels=100 * curve().labels)),
            DataError,
            "one scale",
        ),
    ],
)
def test_mistakes_get_a_message(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()


def test_a_frame_is_read_as_a_file_is(model, new):
    frame = pd.DataFrame({"Machine translation": new.mt, "Source": new.src, "n": 1}).iloc[40:0:-2]
    found = model.predict(frame, max_hter=0.1).to_frame()
    expected = model.predict(new.take(frame.index.to_numpy()), max_hter=0.1)
    assert found.index.equals(frame.index)
    assert list(found)[:6] == ["score", "lower", "upper", "warning", "decision", "deviation"]
    np.testing.assert_allclose(found["score"], expected.score, atol=1e-9)
    renamed = frame.rename(columns={"Source": "a", "Machine translation": "b"})
    again = model.predict(renamed, src_column="a", mt_column="b")
    np.testing.assert_allclose(again.score, expected.score, atol=1e-9)
    with pytest.raises(DataError, match="one column"):
        Segments(src=frame[["Source"]])


def test_a_frame_of_features_is_read_by_name():
    train = curve().replace(feature_names=tuple("abcd"))
    trained = qe_tf.train(train, "linear")
    frame = pd.DataFrame(train.features, columns=list("abcd"))[list("dacb")].assign(other=7.0)
    np.testing.assert_allclose(trained.predict(frame).score, trained.predict(train).score)


def test_concurrent_calls_agree_and_leave_the_threads_alone(model, new):
    parts = [new.take(slice(start, start + 150)) for start in range(0, 900, 150)]
    with threadpool_limits(2):
        before = threadpool_info()
        with ThreadPoolExecutor(6) as pool:
            together = [found.score for found in pool.map(model.predict, parts)]
        assert threadpool_info() == before
    np.testing.assert_allclose(np.concatenate(together), model.predict(new).score[:900], atol=1e-9)


@pytest.mark.parametrize("limit", [2, -0.1, float("nan")])
def test_a_limit_off_the_scale_is_refused(model, new, limit):
    with pytest.raises(SettingError, match="off the labels' scale, 0 to 1"):
        model.predict(new, max_hter=limit)


def test_a_model_trained_on_text_gives_its_library_objects_inputs():
    trained, new = qe_tf.train(synthetic.job(80), "linear", clip=False), synthetic.job(5, seed=1)
    found = trained.to_sklearn().predict(trained.library_inputs(new))
    np.testing.assert_allclose(found, trained.model.predict(trained.extraction(new)).score)


def test_the_library_object_takes_raw_features():
    trained = qe_tf.train(curve(), "gp", clip=False, **SMALL["gp"])
    new = curve(20, seed=1)
    mean, _ = trained.to_gpflow().predict_y(new.features)
    np.testing.assert_allclose(np.ravel(mean), trained.predict(new).score, atol=1e-3)
    with pytest.raises(qe_tf.QEError, match="gp has no to_keras"):
        trained.to_keras()


def test_chances_match_what_happens(model, new):
    found = model.predict(new, max_hter=0.1, risk=0.1, meaning=False)
    events = (found.p_untouched, new.labels == 0), (found.p_over_limit, new.labels > 0.1 + 1e-9)
    for chance, happened in events:
        for rows in (chance < 0.5, chance >= 0.5):
            assert chance[rows].mean() == pytest.approx(happened[rows].mean(), abs=0.06)
    assert np.all(found.p_untouched + found.p_over_limit <= 1 + 1e-9)
    skipped, warned = np.equal(found.decision, "skip"), np.array(found.warning) != ""
    assert found.p_over_limit[skipped].max() < found.p_over_limit[~skipped & ~warned].min()


def test_a_skip_rule_is_worked_out_once_for_all_blocks(model, new):
    first, second = (model.predict(new.take([row]), max_hter=0.2, meaning=False) for row in (0, 1))
    assert first.skip_rule is second.skip_rule


def test_a_missed_term_is_never_skipped(model, new, tmp_path):
    (tmp_path / "terms.csv").write_text("source,target\nfolder,Verzeichnis\n")
    terms = qe_tf.Glossary.read(tmp_path / "terms.csv")
    plain, checked = (
        model.predict(new, max_hter=0.1, risk=0.1, meaning=False, glossary=glossary)
        for glossary in (None, terms)
    )
    has_term = np.array(["folder" in text for text in new.src])
    assert np.equal(plain.decision, "skip")[has_term].any()
    assert checked.decision == np.where(has_term, "review", plain.decision).tolist()
