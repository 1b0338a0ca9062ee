import functools
import os

import numpy as np
import pytest

import qe_tf
from qe_tf.checks import meaning
from qe_tf.cli.main import main
from qe_tf.core import backend
from qe_tf.core.errors import UnavailableError
from qe_tf.core.segments import Segments
from qe_tf.data import catalogue, synthetic
from qe_tf.encoders import hub
from qe_tf.models.general.judge import Judgement

backend.configure_process()

REGRESSORS = [
    "mean",
    "linear",
    "svr",
    "krr",
    "nn",
    "deep_nn",
    "gp",
    "dgp",
    "dkl",
    "bnn",
    "deep_bnn",
]
PROBABILISTIC = ["gp", "dgp", "dkl", "bnn", "deep_bnn"]
_SMALL_NET = {"epochs": 8, "width": 32, "learning_rate": 0.01}
_SMALL_LSTM = {"layers": 1, "width": 16, "dimensions": 16, "learning_rate": 0.02, "epochs": 6}
# Settings that keep the tests quick.
SMALL = {
    "nn": _SMALL_NET,
    "deep_nn": _SMALL_NET,
    "dkl": _SMALL_NET,
    "bnn": {"epochs": 10},
    "deep_bnn": {"epochs": 10},
    "gp": {"inducing_points": 40, "iterations": 15},
    "dgp": {"epochs": 4, "inducing_points": 20, "layers": 2, "samples": 4},
    "simplenets_src": _SMALL_LSTM,
    "simplenets_tgt": _SMALL_LSTM,
    "simplenets_union": _SMALL_LSTM,
}


def curve(rows=300, columns=4, seed=0):
    """Synthetic rows whose label follows the first two columns."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    y = 0.5 + 0.3 * np.tanh(X[:, 0]) + 0.05 * X[:, 1] + rng.normal(0, 0.03, rows)
    return Segments(features=X, labels=np.clip(y, 0, 1), higher_is_better=False)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["QE_TF_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@functools.cache
def has_labse():
    """Whether the ready-made model's encoder is here, or could be downloaded."""
    try:
        hub.locate("labse")
    except UnavailableError:
        return False
    return True


def trusting_judge(sources, translations):
    """Stands in for the ready-made model, and finds no error of meaning."""
    nothing = np.zeros(0)
    return [Judgement(0.0, 0.0, nothing, nothing, nothing) for _ in sources]


@pytest.fixture(autouse=True, scope="session")
def meaning_check_without_encoder():
    """Most tests of decisions are on made-up languages, and should need no download."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(meaning, "_shipped_judge", lambda encoder: trusting_judge)
        yield


@pytest.fixture
def real():
    """Loads a catalogue data set, or skips the test if its files are not at hand."""

    def load(name):
        folder = os.environ.get("QE_TF_DATA", "")
        files = catalogue.files_of([name])
        if not (folder and all(os.path.exists(f"{folder}/{file}") for file in files)):  # noqa: PTH110
            pytest.skip(f"QE_TF_DATA lacks {name}")
        return catalogue.load_dataset(name)

    return load


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder. Gives its output, or with `fails` its message."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capsys.readouterr()
        arguments = [str(argument) for argument in arguments]
        if fails:
            with pytest.raises(SystemExit) as stop:
                main(arguments)
            assert stop.value.code not in (0, None)
            return str(stop.value.code)
        main(arguments)
        output, run.errors = capsys.readouterr()
        return output

    return run


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="")
    return path


def parse_tsv(text):
    header, *rows = (line.split("\t") for line in text.removesuffix("\n").split("\n"))
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture(scope="session")
def text_model(tmp_path_factory):
    """The folder of the default model, trained on a synthetic job."""
    folder = tmp_path_factory.mktemp("text") / "model"
    qe_tf.train(synthetic.job(1500), dev=synthetic.job(1200, seed=7)).save(folder)
    return folder
