"""`compare`, from the files to the report. All data is synthetic."""

import json
import os
import stat
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tiny_encoder
from conftest import curve, write_lines
from sklearn.linear_model import LinearRegression

from qe_tf.data import catalogue, synthetic
from qe_tf.encoders import cache
from qe_tf.inputs import jobs
from qe_tf.inputs.reading import Files
from qe_tf.reproduction.compare import splitting

OWN = ("--features=x", "--labels=y")
TREE = "sklearn.tree:ExtraTreeRegressor"


def write_numbers(rows, prefix=""):
    np.savetxt(f"{prefix}x", rows.features)
    np.savetxt(f"{prefix}y", rows.labels)


@pytest.fixture
def compare(cli, jobs_done):
    """Runs the command, in a folder with the files `x` and `y`, and gives its JSON."""
    write_numbers(curve())

    def run(*flags):
        run.output = cli("compare", *flags)
        return json.loads(Path("results/compare.json").read_text())

    return run


def rmse(gold, predicted):
    return np.sqrt(np.mean((gold - predicted) ** 2))


def scores(report, metric="rmse"):
    return {m["model"]: m["scores"][metric]["mean"] for m in report["models"] if m["scores"]}


def test_scores_are_those_of_the_split_that_it_reports(compare):
    report, rows = compare(*OWN, "--models=linear", "--seeds=1"), curve()
    dev, test = (np.array(report["held_out_rows"][name]) - 1 for name in ("dev", "test"))
    train = np.setdiff1d(np.arange(300), [*dev, *test])
    assert (len(train), len(dev), len(test)) == (210, 30, 60) == tuple(report["rows"].values())
    line = LinearRegression().fit(rows.features[train], rows.labels[train])
    gold, predicted = rows.labels[test], line.predict(rows.features[test])
    expected = {"linear": rmse(gold, predicted), "mean": rmse(gold, rows.labels[train].mean())}
    assert scores(report) == pytest.approx(expected)
    assert scores(report, "pearson") == {
        "linear": pytest.approx(np.corrcoef(gold, predicted)[0, 1]),
        "mean": None,
    }
    assert [(t["metric"], t["better"]) for t in report["tests"]] == [
        ("rmse", "linear"),
        ("mae", "linear"),
    ]
    assert "held out at random" in " ".join(compare.output.split())


@pytest.mark.parametrize(("seeds", "verdict"), [(2, "too few seeds"), (5, "significant")])
def test_a_random_model_needs_five_seeds_for_a_verdict(compare, seeds, verdict):
    ridge = "sklearn.linear_model:Ridge"
    report = compare(*OWN, f"--models={ridge},{TREE}", f"--seeds={seeds}")
    tests = {(t["metric"], t["first"], t["second"]): t for t in report["tests"]}
    assert tests["rmse", TREE, "mean"]["verdict"] == verdict
    assert tests["rmse", ridge, "mean"]["better"] == ridge
    pearson = scores(report, "pearson")
    gap = tests["pearson", ridge, TREE]["difference"]
    assert gap == pytest.approx(pearson[ridge] - pearson[TREE])
    assert len(set(report["models"][1]["scores"]["rmse"]["by_seed"])) == seeds


def test_a_learning_curve_shares_its_last_runs_and_has_a_figure(compare, jobs_done, compiles):
    plain = compare(*OWN, "--models=linear", "--seeds=2")
    jobs_done.clear()
    report = compare(*OWN, "--models=linear", "--seeds=2", "--curve_rows=12,50")
    assert sorted(len(job.data.train) for job in jobs_done) == [12] * 4 + [50] * 4
    samples = {(j.recipe.seed, len(j.data.train)): set(j.data.train.labels) for j in jobs_done}
    assert samples[0, 12] < samples[0, 50] != samples[1, 50]
    assert report["learning_curve"][2] == plain["models"][0]
    assert ElementTree.parse("results/compare.svg").getroot().tag.endswith("svg")
    source = Path("results/compare.tex").read_text()
    compare(*OWN, "--models=linear", "--seeds=2")
    assert not Path("results/compare.svg").exists()
    compiles(source)


def test_with_the_papers_settings_it_is_table1s_column(compare, cli, put_in_catalogue, jobs_done):
    found = catalogue.Dataset(curve(), curve(60, seed=1), curve(100, seed=2))
    put_in_catalogue(found, *catalogue.DATASETS)
    cli("table1", "--models=linear,mean")
    jobs_done.clear()
    report = compare("--dataset=wmt17-en-de", "--models=linear", "--seeds=1", "--paper_settings")
    cell = json.loads(Path("results/table1.json").read_text())["cells"][0]
    assert not jobs_done and report["held_out_rows"] == {}
    assert 100 * scores(report)["linear"] == pytest.approx(cell["measured"])


def test_a_public_set_without_a_test_split_has_one_held_out(compare, put_in_catalogue):
    put_in_catalogue(catalogue.Dataset(curve(), curve(60, seed=1), None), "a")
    report = compare("--dataset=a", "--models=linear", "--seeds=1")
    assert report["rows"] == {"train": 240, "dev": 60, "test": 60}


def test_own_test_rows_that_were_trained_on_are_left_out(compare):
    test = curve(40, seed=3)
    test.features[:15] = curve().features[:15]
    write_numbers(test, "test_")
    report = compare(*OWN, "--test_features=test_x", "--test_labels=test_y", "--models=mean")
    assert report["rows"]["test"] == 25
    assert "Left out: 15 test segments" in " ".join(report["split"])


def invented_sentences(count):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefghik"), 6)) for _ in range(300)]
    return [" ".join(rng.choice(words, 12)) for _ in range(count)]


@pytest.mark.parametrize("group_column", ["", "job"])
def test_near_duplicates_and_groups_stay_in_one_split(tmp_path, group_column):
    rows = [
        f"{text} {ending}\t{text[::-1]}\t{number / 100}\tjob {number // 5}"
        for number, text in enumerate(invented_sentences(100))
        for ending in ("now", "again", "twice")
    ]
    path = write_lines(tmp_path / "jobs.tsv", ["source\tmt\thter\tjob", *rows])
    with jobs.opened([str(path)], Files(group_column=group_column)) as job:
        found = splitting.read(splitting.Sources(train=job))
    parts = (found.train, found.dev, found.test)
    assert [*map(len, parts)] == [210, 10, 20]
    # Each family of near-duplicates has a label of its own.
    assert sum(len(set(part.labels)) for part in parts) == 100
    if group_column:
        assert sum(len(set(part.groups)) for part in parts) == 20


def test_a_folders_files_are_held_out_whole(compare):
    Path("done").mkdir()
    rows = [f"{text}\t{text[::-1]}\t{n / 100}" for n, text in enumerate(invented_sentences(100))]
    for job in range(10):
        write_lines(Path(f"done/{job}.tsv"), ["source\tmt\thter", *rows[10 * job :][:10]])
    report = compare("--input=done", "--models=mean")
    assert report["rows"] == {"train": 70, "dev": 10, "test": 20}
    assert len({(row - 1) // 10 for row in report["held_out_rows"]["test"]}) == 2


def test_nothing_of_the_users_text_is_cached_or_open_to_others(compare, tmp_path, monkeypatch):
    monkeypatch.setenv("QE_TF_CACHE", str(tmp_path / "cache"))
    job = synthetic.job(60)
    write_lines(
        Path("mt"), [f"{a} {b}" for a, b in zip(job.mt, invented_sentences(60), strict=True)]
    )
    write_lines(Path("y"), np.linspace(0, 1, 60))
    reader = tiny_encoder.write(tmp_path / "reader", family="gpt2")
    units = ["--units=4", "--units_only", f"--language_model={reader}", "--language_model_layer=1"]
    umask = os.umask(0o022)
    try:
        report = compare("--mt=mt", "--labels=y", "--models=linear", "--seeds=1", *units)
    finally:
        os.umask(umask)
    assert scores(report).keys() == {"linear", "mean"}
    assert not [path for path in cache.folder().iterdir() if path.stat().st_size]
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path("results/fits").iterdir()} == {0o700}
    assert not any("Sie" in path.read_text() for path in Path("results").glob("compare.*"))


def test_a_model_that_fails_is_reported_and_stops_no_other(compare, cli, monkeypatch):
    source = """
        from sklearn.dummy import DummyRegressor

        class Broken(DummyRegressor):
            def fit(self, X, y):
                raise RuntimeError("no such luck")
    """
    Path("unlucky.py").write_text(textwrap.dedent(source))
    monkeypatch.syspath_prepend(Path.cwd())
    flags = ("--models=unlucky:Broken,linear", "--seeds=1", "--curve_rows=20")
    assert "could not be trained" in cli("compare", *OWN, *flags, fails=True)
    report = json.loads(Path("results/compare.json").read_text())
    assert "no such luck" in report["models"][0]["problem"]
    assert (scores(report).keys(), report["best_on_dev"]) == ({"linear", "mean"}, "linear")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "either --dataset or your own"),
        ("--features=x --labels=y --dataset=wmt17-en-de", "either --dataset or your own"),
        ("--features=x --labels=y --models=gq", "no model is called 'gq'"),
        ("--features=x --labels=y --models=linear --epochs=2", "setting epochs"),
        ("--features=x --labels=y --models=linear --curve_rows=5000", "from 10 to 210"),
        ("--features=x --labels=y --models=linear --curve_rows=half", "whole numbers"),
        ("--features=x --labels=y --models=linear --name=../a", "only letters"),
        ("--features=few_x --labels=few_y --models=linear", "30 distinct segments are too few"),
        ("--features=x --labels=y --models=linear --test_features=x --test_labels=y", "no segment"),
        (
            "--features=x --labels=y --models=linear --test_features=few_x --test_labels=few_y",
            "test set has 3",
        ),
    ],
)
def test_bad_input_is_refused_before_training(compare, cli, jobs_done, flags, message):
    write_numbers(curve(30, columns=3), "few_")
    assert message in cli("compare", *flags.split(), fails=True)
    assert not jobs_done
