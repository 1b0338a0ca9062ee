"""The report's fixed words: what its terms mean, and how it decides."""

from collections.abc import Sequence

from qe_tf.metrics import significance
from qe_tf.metrics.estimates import MIN_SEEDS
from qe_tf.reproduction.audit.cells import Standing
from qe_tf.reproduction.audit.comparisons import MARGINAL, Outcome
from qe_tf.reproduction.audit.findings import MissingRuns
from qe_tf.reproduction.audit.provenance import Provenance
from qe_tf.reproduction.audit.verdicts import Verdict
from qe_tf.reproduction.papers.results import TOLERANCE, Status

TABLES = {
    "table1": "Cuong and Xu's Table 1",
    "table2": "Cuong and Xu's Table 2",
    "table3": "Cuong and Xu's Table 3",
    "table3_extras": "Cuong and Xu's footnote 7",
    "simplenets": "Paetzold and Specia's results",
}
MODELS = {
    "linear": "least squares without an intercept",
    "linear_intercept": "least squares with an intercept",
    "mean": "always answering the training labels' mean",
    "svr": "support vector regression",
    "krr": "kernel ridge regression",
    "nn": "the shallow network",
    "deep_nn": "the deep network",
    "gp": "the Gaussian process",
    "dgp": "the deep Gaussian process",
    "dkl": "the deep kernel",
    "bnn": "the Bayesian network",
    "deep_bnn": "the deep Bayesian network",
}
# Each follows a count of cells.
STATUSES = {
    Status.REPRODUCED: "reproduced",
    Status.WITHIN_SPREAD: "off by no more than seeds vary",
    Status.BETTER: "better than printed",
    Status.WORSE: "worse than printed",
    Status.SUBSTITUTE: "on a substitute",
    Status.NOT_RUN: "not run yet",
    Status.UNAVAILABLE: "impossible to run without data that we lack",
}
# Each follows a count of cells: of one, and of several.
STANDINGS = {
    Standing.CONFIRMED: ("misses even without shortcuts", "miss even without shortcuts"),
    Standing.REVERSED: (
        "misses the other way without shortcuts",
        "miss the other way without shortcuts",
    ),
    Standing.DUE_TO_SHORTCUTS: ("misses only with shortcuts", "miss only with shortcuts"),
    Standing.HIDDEN_BY_SHORTCUTS: ("misses only without shortcuts", "miss only without shortcuts"),
    Standing.RERUN_DUE: (
        "misses, and awaits a rerun without shortcuts",
        "miss, and await a rerun without shortcuts",
    ),
    Standing.RERUN_TOO_SLOW: (
        "misses, and would take too long to rerun without shortcuts",
        "miss, and would take too long to rerun without shortcuts",
    ),
    Standing.TOO_FEW_SEEDS: (
        "misses, but has too few seeds to rule out chance",
        "miss, but have too few seeds to rule out chance",
    ),
}
# Each follows a count of claims, where the verdict's own name would not.
VERDICT_COUNTS = {
    Verdict.SUBSTITUTE_ONLY: "tested only on a substitute",
    Verdict.TOO_FEW_SEEDS: "with too few seeds",
}
VERDICTS = {
    Verdict.CONTRADICTED: "More of its comparisons are significantly against it than for it.",
    Verdict.UPHELD: "Every one of its comparisons is significantly for it.",
    Verdict.INCONCLUSIVE: "Some comparisons are within chance, or they point both ways.",
    Verdict.SUBSTITUTE_ONLY: "An input of the paper's was replaced, so the result is a hint and no "
    "verdict on the paper.",
    Verdict.TOO_FEW_SEEDS: f"A random model has under {MIN_SEEDS} seeds, so the numbers may be "
    "partly chance, and are given without intervals or a verdict.",
    Verdict.NOT_RUN: "These can be tested, but the runs are not stored.",
    Verdict.NOT_TESTABLE: "These need data that we lack.",
}
OUTCOMES = {
    Outcome.FOR: "for the claim",
    Outcome.AGAINST: "against the claim",
    Outcome.MIXED: "partly against the claim",
    Outcome.UNCLEAR: "unclear",
}
BORNE_OUT = {True: "Borne out", False: "Not borne out", None: "Not checked yet"}
GLOSSARY = {
    "HTER": "What the models predict: the edits that a translation needs, for each word.",
    "RMSE, MAE": "Root mean squared error and mean absolute error, × 100. Lower is better. Numbers "
    "are RMSE unless they say otherwise, and a model is behind another if its RMSE is higher.",
    "Pearson": "The correlation of predictions with true HTER. Higher is better.",
    "Standard columns": "en-de and de-en: trained and tested on that language pair of WMT17, a "
    "shared task. A suffix of 70 or 140 counts the features, otherwise 17; the further ones are "
    "units of a language model.",
    "Shifted columns": "Tested on WMT17 en-de, but trained on WMT16 en-de (da-wmt16, domain "
    "adaptation), or on de-en or en-es (kt-de-en and kt-en-es, knowledge transfer).",
    "Dev set": "Rows kept apart from training and test. The best model is always chosen on them.",
    "Shortcuts, literal": "A shortcut is a setting that we changed for speed. A literal run has "
    "none.",
    "Models": "; ".join(f"{name} is {meaning}" for name, meaning in MODELS.items())
    + ". SVR and GP are svr and gp. A GP has a lengthscale for each feature; the shorter it is, "
    "the more the feature matters. SimpleNets score a sentence by its n-grams (runs of up to "
    "three words), from the source (src) or the translation (tgt).",
    "Other rows": "depth_N and width_N are networks of N layers or N units, dgp_N has N layers and "
    "bnn_N has N units. gp_ard has a lengthscale for each feature, and gp_no_ard one for all. "
    "gp_sensible starts from settings that suit many features. A sub- column is a substitute test "
    "set.",
}
NO_RUNS = (
    "No stored run could be used. Runs from other code, libraries or settings do not count, and "
    "seeds are read from --seed upwards."
)
METHOD = [
    f"A cell is reproduced if our mean over seeds is within {TOLERANCE['rmse']} RMSE or MAE, "
    f"{TOLERANCE['pearson']} Pearson or {TOLERANCE['accuracy']:g} points of accuracy of the "
    "paper's number. Beyond that, it is within seed spread if the paper's number lies where 95% of "
    "single runs would, and otherwise better or worse.",
    "Square brackets hold a 95% confidence interval. Intervals and tests cover the choice of test "
    f"segments ({significance.RESAMPLES:,} paired bootstrap resamples) and of seeds (Student's t). "
    "A comparison is significant if a two-sided test at 5% says so, after Holm's correction for "
    "the number of comparisons in its claim or column. The intervals are not corrected, so one "
    "may lie clear of its threshold while the comparison is unclear.",
    f"A gap under {MARGINAL} counts as marginal, since Cuong and Xu call 0.30 marginal and 0.34 "
    "far. Each test also runs on the paper's own numbers, taken as exact; it prints none for "
    "the training mean, so ours is used there.",
    f"Literal reruns take {MIN_SEEDS} seeds, and go cheapest first, whatever the cell's result. "
    "Three hours of two cores are set aside for them; their table says which have been done. A "
    "cell's status is that of its runs with shortcuts. Where a rerun exists, it decides the "
    "claims, so a claim may compare a literal model with one that took shortcuts.",
]


def counted(count: int, noun: str) -> str:
    """Such as "1 cell" or "2 cells"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def joined(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def gain(missing: MissingRuns) -> str:
    """What running the command would add."""
    parts = [
        (missing.cells, f"runs {counted(missing.cells, 'new cell')}"),
        (missing.short_of_seeds, f"adds seeds to {counted(missing.short_of_seeds, 'cell')}"),
        (missing.literal_fits, f"retrains {counted(missing.literal_fits, 'model')} literally"),
    ]
    return joined([text for count, text in parts if count])


def machines(provenance: Provenance) -> str:
    """The hardware and the libraries behind the runs."""
    if not provenance.runs:
        return f"qe-tf {provenance.qe_tf} found no runs."
    versions = ", ".join(f"{name} {version}" for name, version in provenance.versions.items())
    text = (
        f"Hardware: {'; '.join(provenance.hardware)}. "
        f"Instruction set: {'; '.join(provenance.instruction_sets)}. Another one rounds "
        "differently, which can move a random model's result as another seed would."
    )
    return f"{text} Versions: qe-tf {provenance.qe_tf}, {versions}."
