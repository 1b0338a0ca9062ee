"""Cuong and Xu's claims on 17 features, trained and tested on the same data (section 5.1)."""

from qe_tf.metrics import estimates
from qe_tf.reproduction.audit.claims.claim import Claim
from qe_tf.reproduction.audit.comparisons import (
    MARGINAL,
    Comparison,
    behind,
    behind_the_best,
    clear_winner,
    negated,
)
from qe_tf.reproduction.audit.readers import Reader
from qe_tf.reproduction.papers import inspection, results
from qe_tf.reproduction.papers.cuong_xu import NON_LINEAR, SHIFTED, STANDARD

# The orderings that the paper draws from Table 1: one model, another, and in which columns.
_ORDERINGS = [
    ("linear_intercept", "dkl", [*STANDARD]),
    ("svr", "gp", ["de-en"]),
    ("bnn", "nn", [*STANDARD]),
    ("nn", "deep_nn", [*SHIFTED]),
    ("nn", "gp", [*SHIFTED]),
]


def _mostly_non_linear(read: Reader) -> list[Comparison]:
    return [
        Comparison(
            f"{column}: {read.row_name('linear_intercept')} − halfway from mean to dkl",
            estimates.weighted_sum(
                [read.score("table1", m, column) for m in ("linear_intercept", "mean", "dkl")],
                [1, -0.5, -0.5],
            ),
        )
        for column in STANDARD
    ]


def _features_in_use(read: Reader) -> list[Comparison]:
    return [
        Comparison(
            f"{column}: features in use, of 17",
            read.inspected("table1", "gp", column, inspection.FEATURES_IN_USE),
            threshold=17 / 2,
            digits=1,
        )
        for column in STANDARD
    ]


def _other_metrics_agree(read: Reader) -> list[Comparison]:
    comparisons = []
    for first, second, columns in _ORDERINGS:
        for column in columns:
            gaps = {
                metric: read.score("table1", first, column, metric)
                - read.score("table1", second, column, metric)
                for metric in ("rmse", "mae", "pearson")
            }
            by_rmse = gaps.pop("rmse")
            if by_rmse.p_value() >= estimates.LEVEL:  # A tie has no order to agree with.
                continue
            comparisons += [
                Comparison(
                    f"{column}: {first} − {second} by {'MAE' if metric == 'mae' else 'Pearson'}",
                    gap,
                    below=(by_rmse.value > 0) == results.higher_is_better(metric),
                    digits=2 if metric == "mae" else 3,
                )
                for metric, gap in gaps.items()
            ]
    return comparisons


CLAIMS = [
    Claim(
        "5.1",
        "The relationship between features and HTER is fully non-linear.",
        "In both standard columns, least squares with an intercept gets less than half of the deep "
        "kernel's gain over the training mean.",
        _mostly_non_linear,
    ),
    Claim(
        "5.1",
        "Non-linear models do better than a linear one.",
        "In both standard columns, least squares with an intercept is behind the deep kernel.",
        lambda read: behind(read, "table1", ["linear_intercept"], "dkl", STANDARD),
    ),
    Claim(
        "1, 5.1",
        "SVR is far from the top.",
        f"On de-en, the paper's example, SVR is over {MARGINAL} behind the best other model.",
        lambda read: behind_the_best(read, "table1", "svr", NON_LINEAR, ["de-en"], MARGINAL),
    ),
    Claim(
        "5.1",
        "With 17 features there is no clear winner.",
        f"In both standard columns, the second model is under {MARGINAL} behind the best.",
        lambda read: negated(clear_winner(read, "table1", NON_LINEAR, STANDARD)),
    ),
    Claim(
        "5.1",
        "SVR brings no gain over kernel ridge regression.",
        f"In both standard columns, kernel ridge is under {MARGINAL} behind SVR.",
        lambda read: negated(behind(read, "table1", ["krr"], "svr", STANDARD, MARGINAL)),
    ),
    Claim(
        "1, 5.1",
        "Most of the 17 features are useful.",
        "In both standard columns, the GP uses over half of them: it gives them a lengthscale "
        f"of at most {inspection.LONGEST_USEFUL_LENGTHSCALE}. The paper gives no limit, but calls "
        "none of its lengthscales too large, and that is the longest in the author's log. It is "
        "lenient, and we adopted it after seeing one run, so this verdict is weak evidence.",
        _features_in_use,
    ),
    Claim(
        "5.1",
        "A shallow network is competitive in the standard setting.",
        f"In both standard columns, it is under {MARGINAL} behind the best other model.",
        lambda read: negated(behind_the_best(read, "table1", "nn", NON_LINEAR, STANDARD, MARGINAL)),
    ),
    Claim(
        "5.1",
        "With 17 features, GPs are competitive in the standard setting.",
        f"In both standard columns, the GP is under {MARGINAL} behind the best other model.",
        lambda read: negated(behind_the_best(read, "table1", "gp", NON_LINEAR, STANDARD, MARGINAL)),
    ),
    Claim(
        "5.1",
        "Bayesian networks do not shine in the standard setting.",
        "In both standard columns, the Bayesian network is behind the best other model.",
        lambda read: behind_the_best(read, "table1", "bnn", NON_LINEAR, STANDARD),
    ),
    Claim(
        "5.1",
        "Depth does not help networks much in the standard setting.",
        f"In both standard columns, one layer is under {MARGINAL} behind three.",
        lambda read: negated(behind(read, "table1", ["nn"], "deep_nn", STANDARD, MARGINAL)),
    ),
    Claim(
        "5.1",
        "Depth does not help Bayesian networks much in the standard setting.",
        f"In both standard columns, the shallow one is under {MARGINAL} behind the deep one.",
        lambda read: negated(behind(read, "table1", ["bnn"], "deep_bnn", STANDARD, MARGINAL)),
    ),
    Claim(
        "5.1",
        "A much wider network brings no gain.",
        f"In both standard columns, 512 units are under {MARGINAL} behind 32,768.",
        lambda read: negated(
            behind(read, "table2", ["width_512"], "width_32768", STANDARD, MARGINAL)
        ),
    ),
    Claim(
        "5.1",
        "Infinite width, as in a GP, does help.",
        "In both standard columns, the network of 512 units is behind the GP.",
        lambda read: behind(read, "table2", ["width_512"], "width_infinite", STANDARD),
    ),
    Claim(
        "5.1",
        "Feature weighting matters to a GP.",
        "In both standard columns, the GP with one lengthscale is behind the GP with one for each "
        "feature.",
        lambda read: behind(read, "table2", ["gp_no_ard"], "gp_ard", STANDARD),
    ),
    Claim(
        "5.1",
        "Deep GPs bring no gain over GPs.",
        f"In both standard columns, the GP is under {MARGINAL} behind the three-layer deep GP.",
        lambda read: negated(behind(read, "table1", ["gp"], "dgp", STANDARD, MARGINAL)),
    ),
    Claim(
        "3.3.4",
        "More than 50 units hurt a Bayesian network.",
        "On de-en, 200 and 512 units are both behind 50.",
        lambda read: behind(read, "table3_extras", ["bnn_200", "bnn_512"], "bnn_50", ["de-en-17"]),
    ),
    Claim(
        "5",
        "The important findings hold for MAE and Pearson as they do for RMSE.",
        "Wherever a pair of models that the paper contrasts in Table 1 differs significantly by "
        "RMSE, it differs the same way by MAE and by Pearson.",
        _other_metrics_agree,
    ),
]
