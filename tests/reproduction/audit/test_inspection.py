"""What is read from really trained models."""

import numpy as np
import pytest
from conftest import SMALL

from qe_tf.data import catalogue
from qe_tf.reproduction.experiments import work
from qe_tf.reproduction.experiments.store import Store
from qe_tf.reproduction.papers import cuong_xu, inspection, paetzold_specia
from qe_tf.reproduction.papers.cells import Supplied


def trained(fit, folder):
    store = Store(folder)
    assert inspection.FEATURES_IN_USE.of(fit, store) is None
    outcome = work.execute(work.Job(fit.recipe, fit.training_data, [fit.training_data.dev]))
    store.put_fit(fit, outcome.state, outcome.record)
    return store


def test_a_gp_that_has_hardly_left_its_start_uses_every_feature(synthetic_catalogue, tmp_path):
    fit = cuong_xu.fit("gp", cuong_xu.DE_EN, inducing_points=10, iterations=1)
    assert inspection.FEATURES_IN_USE.of(fit, trained(fit, tmp_path)) == 17


def test_an_extreme_ngram_has_the_mean_label_of_its_sentences(synthetic_catalogue, tmp_path):
    pytest.importorskip("gensim")
    fit = paetzold_specia.fit(
        "simplenets_src", Supplied(), embedding="cbow", **SMALL["simplenets_src"]
    )
    summary = inspection.ngram_summary(fit, trained(fit, tmp_path))
    dev = catalogue.load_dataset(paetzold_specia.WMT16).dev
    for entry in (*summary["lowest"], *summary["highest"]):
        holds = [f" {entry['ngram']} " in f" {text} " for text in dev.src]
        assert entry["gold"] == pytest.approx(100 * np.mean(dev.gold[holds]))
    assert summary["lowest"][0]["predicted"] <= summary["highest"][0]["predicted"]
