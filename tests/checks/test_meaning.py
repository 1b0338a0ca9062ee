"""What the meaning check does with a judgement. The real model has tests of its own."""

import numpy as np
import pytest
from conftest import parse_tsv, write_lines

import qe_tf
from qe_tf import Segments
from qe_tf.checks import meaning, wrong_language
from qe_tf.core.errors import UnavailableError
from qe_tf.core.findings import Span
from qe_tf.data import synthetic
from qe_tf.models.general import findings
from qe_tf.models.general.judge import Judgement
from qe_tf.text import tokens

TERMS = {"max_hter": 0.3, "risk": 0.2}
ENGLISH = "Please switch off the machine before you open the cover."
GERMAN = "Bitte schalten Sie die Maschine aus, bevor Sie die Abdeckung öffnen."
FRENCH = "Veuillez éteindre la machine avant d'ouvrir le couvercle."


def judgement(src, mt, suspects):
    risks = [np.array([0.9 * (w in suspects) for w in tokens.tokenise(t)]) for t in (src, mt)]
    return Judgement(0.0, max(0.1, *risks[0], *risks[1]), risks[1], *risks)


@pytest.fixture
def read(monkeypatch):
    """The sources read by a judge that suspects every "Delete"."""
    sources = []

    def judge(src, mt):
        sources.extend(src)
        return [judgement(*pair, {"Delete"}) for pair in zip(src, mt, strict=True)]

    monkeypatch.setattr(meaning, "_shipped_judge", lambda encoder: judge)
    return sources


@pytest.fixture(scope="module")
def job():
    return synthetic.job(200, seed=3).replace(pe=None, labels=None)


def test_it_reads_the_candidates_alone_and_vetoes_those_that_fail(text_model, job, read):
    model = qe_tf.load(text_model)
    without = model.predict(job, **TERMS, meaning=False)
    assert not read
    assert "meaning" not in without.columns()
    checked = model.predict(job, **TERMS)
    is_candidate = np.array(without.decision) == "skip"
    is_vetoed = is_candidate & ["Delete" in src for src in job.src]
    assert 0 < is_vetoed.sum() < is_candidate.sum() == len(read)
    assert np.array_equal(np.isnan(checked.meaning), ~is_candidate)
    assert np.array_equal(np.array(checked.decision) == "skip", is_candidate & ~is_vetoed)
    assert np.array_equal(np.array(checked.warning) == "meaning", is_vetoed)
    assert np.array_equal(checked.score, without.score)


def test_without_a_decision_it_does_not_run(text_model, job, read):
    assert qe_tf.load(text_model).predict(job).meaning is None
    assert not read


def test_without_its_encoder_nothing_is_skipped(text_model, job, cli, tmp_path, monkeypatch):
    tries = []

    def offline(encoder):
        tries.append(encoder)
        raise UnavailableError("no network")

    monkeypatch.setattr(meaning, "_shipped_judge", offline)
    files = [f"--{s}={write_lines(tmp_path / s, job.text(s))}" for s in ("src", "mt")]
    command = "predict", f"--model_dir={text_model}", *files, "--max_hter=0.3", "--risk=0.2"
    rows = parse_tsv(cli(*command))
    assert {(row["decision"], row["meaning"]) for row in rows} == {("review", "")}
    assert "--nomeaning" in cli.errors
    assert "no network" in cli.errors
    assert "skip" in {row["decision"] for row in parse_tsv(cli(*command, "--nomeaning"))}
    assert tries == [""]


def test_without_a_source_nothing_is_skipped(job):
    model = qe_tf.train(synthetic.job(900).replace(src=None))
    alone = job.replace(src=None)
    assert "skip" in model.predict(alone, **TERMS, meaning=False).decision
    prediction = model.predict(alone, **TERMS)
    assert "skip" not in prediction.decision
    assert "--nomeaning" in prediction.skip_rule.obstacle


def test_a_finding_marks_and_quotes_the_words_on_both_sides():
    src, mt = "🙂 Never use hot water.", "Immer  heißes Wasser verwenden."
    judged = [judgement(src, mt, {"Never", "Immer", "heißes"}), judgement(src, mt, set())]
    scores, [[found], nothing] = findings.of_segments(Segments([src] * 2, [mt] * 2), judged)
    assert scores.tolist() == [0.9, 0.1]
    assert found.spans == (Span("src", 2, 7), Span("mt", 0, 13))
    assert found.message == "“Immer  heißes” may not mean “Never”."
    assert not nothing


def messages(segments):
    return [found[0].message if found else "" for found in wrong_language.check(segments)]


def test_a_translation_must_be_in_the_target_language():
    segments = Segments([ENGLISH] * 3, [GERMAN, FRENCH, "Menu"], tgt_language="de-CH")
    assert messages(segments) == ["", "The translation is in French, not German.", ""]


def test_with_no_language_given_a_files_own_is_expected():
    mt = [GERMAN] * 12 + [FRENCH] * 13
    found = messages(Segments([ENGLISH] * 25, mt, files=["de.csv"] * 13 + ["fr.csv"] * 12))
    assert np.flatnonzero(found).tolist() == [12]
    assert not any(messages(Segments([ENGLISH] * 25, mt, files=["mixed.csv"] * 25)))


def test_with_nothing_to_go_by_only_the_sources_language_is_wrong():
    reworded = "Turn the machine off before opening its cover, please."
    found = messages(Segments([ENGLISH] * 3, [FRENCH, reworded, ENGLISH]))
    assert found == ["", "The translation is in English, as the source is.", ""]
