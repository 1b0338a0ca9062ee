"""The shipped weights, on LaBSE, which is downloaded. The sentences are synthetic."""

import json
import subprocess
import sys

import numpy as np
import pytest
from conftest import has_labse, parse_tsv, write_lines

import qe_tf
from qe_tf import Segments
from qe_tf.core.errors import SettingError
from qe_tf.encoders import hub
from qe_tf.models.general import parts
from qe_tf.text import tokens

# A source, its translation, a wrong one, and a word that must be marked on either side.
ERRORS = [
    (
        "The bridge will not reopen this year.",
        "Le pont ne rouvrira pas cette année.",
        "Le pont rouvrira cette année.",
        "not",
    ),
    (
        "The library opens on Monday.",
        "Biblioteket åpner på mandag.",
        "Biblioteket stenger på mandag.",
        "stenger",
    ),
    (
        "Our train leaves for Vienna tonight.",
        "Το τρένο μας φεύγει για τη Βιέννη απόψε.",
        "Το τρένο μας φεύγει για τη Μαδρίτη απόψε.",
        "Μαδρίτη",
    ),
    (
        "Bring a passport and a warm coat.",
        "パスポートと暖かいコートを持ってきてください。",
        "暖かいコートを持ってきてください。",
        "passport",
    ),
    (
        "Die Kinder spielen im Garten.",
        "Дети играют в саду.",
        "Дети играют в саду, пока отец чинит машину.",
        "машину",
    ),
]


@pytest.fixture(scope="module")
def general():
    if not has_labse():
        pytest.skip("LaBSE cannot be downloaded")
    return qe_tf.load()


def test_what_ships_is_small():
    assert sum(path.stat().st_size for path in parts.SHIPPED.parent.iterdir()) < 20e6


@pytest.mark.parametrize(("src", "right", "wrong", "word"), ERRORS)
def test_it_warns_of_an_error_and_marks_it(general, src, right, wrong, word):
    prediction = general.predict(Segments([src, src], [right, wrong]))
    assert prediction.warning == ["", "meaning"]
    assert prediction.meaning[0] < 0.5 < prediction.meaning[1]
    [finding] = prediction.findings[1]
    marked = [{"src": src, "mt": wrong}[side][start:end] for side, start, end in finding.spans]
    assert any(word in text for text in marked)


def test_a_translation_of_another_sentence_is_warned(general):
    src, mt = ([row[side] for row in ERRORS] for side in (0, 1))
    shifted = Segments(src * 2, mt[1:] + mt[:1] + mt[2:] + mt[:2])
    assert (general.predict(shifted).meaning > 0.5).all()


def test_it_ranks_and_gives_no_interval_or_decision(general):
    src = "The committee will publish its report next week."
    good = "Der Ausschuss wird seinen Bericht nächste Woche veröffentlichen."
    poor = "Das Komitee will verlegen seine Rapport nahe Woche."
    spanish = "El comité publicará su informe la próxima semana, según dijo."
    segments = Segments([src] * 5, [good, poor, src, "", spanish], tgt_language="de")
    prediction = general.predict(segments)
    assert list(prediction.columns()) == ["score", "warning", "meaning"]
    assert prediction.score[0] < prediction.score[1] < 1
    assert prediction.score[2:].tolist() == [1, 1, 1]
    assert "untranslated" in prediction.warning[2]
    assert prediction.warning[3:] == ["empty", "meaning"]
    assert np.isnan(prediction.meaning[3])
    assert list(general.predict(segments, meaning=False).columns()) == ["score", "warning"]
    with pytest.raises(SettingError, match="only rank"):
        general.predict(segments, max_hter=0.1)


def test_a_score_does_not_depend_on_the_other_segments(general):
    src, mt = ([row[side] for row in ERRORS] for side in (0, 2))
    together = general.predict(Segments(src, mt))
    alone = [general.predict(Segments([a], [b])) for a, b in zip(src, mt, strict=True)]
    np.testing.assert_allclose(together.score, [one.score[0] for one in alone], atol=1e-5)
    np.testing.assert_allclose(together.meaning, [one.meaning[0] for one in alone], atol=1e-5)


def test_every_word_of_any_text_gets_a_risk(general):
    src = ["Open the door. " * 110, "", "\u200b", "[CLS] 🙂 \ud800", "Yes"]
    mt = ["Öffne die Tür. " * 110, "Hallo", "\u0301", "[SEP] e\u0301 ﬁ", "Ja " * 450]
    prediction = general.predict(Segments(src, mt))
    assert [len(risk) for risk in prediction.word_risk] == [len(tokens.tokenise(t)) for t in mt]
    assert np.isfinite(np.concatenate([prediction.score, *prediction.word_risk])).all()


def test_predict_needs_no_model(general, cli, tmp_path):
    src, right, wrong, _ = ERRORS[0]
    job = write_lines(tmp_path / "job.tsv", ["source\tmt", f"{src}\t{right}", f"{src}\t{wrong}"])
    assert [row["warning"] for row in parse_tsv(cli("predict", f"--input={job}"))] == [
        "",
        "meaning",
    ]
    assert "for ranking" in cli.errors
    total = json.loads(cli("predict", f"--input={job}", "--format=summary"))["total"]
    assert (total["words"], total["warnings"]) == (14, {"meaning": 1})
    assert "edits" not in total


def test_scoring_imports_no_tensorflow_and_takes_a_local_copy(general):
    code = (
        "import sys, qe_tf; "
        "print(qe_tf.load(encoder=sys.argv[1]).predict(qe_tf.Segments(['Yes'], ['Ja'])).score[0]); "
        "assert 'tensorflow' not in sys.modules"
    )
    command = [sys.executable, "-c", code, str(hub.locate("labse")[0])]
    score = float(subprocess.check_output(command, text=True))
    assert score == pytest.approx(general.predict(Segments(["Yes"], ["Ja"])).score[0], abs=1e-5)
