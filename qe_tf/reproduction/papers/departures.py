"""The known ways in which our runs differ from the papers', besides each run's shortcuts."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Departure:
    """Which models or table it touches, what we do, and why. `--literal` undoes none of these."""

    where: str
    ours: str
    why: str


DEPARTURES = [
    Departure(
        "All of Cuong and Xu's models",
        "What the paper leaves unstated is taken from the scripts in the author's working "
        "repository, hoangcuong2011/QualityEstimation-with-GPs on GitHub, at commit 9acdde6.",
        "The repository that the paper cites is empty.",
    ),
    Departure(
        "Tables 1 and 2",
        "The linear row and the two feature-weighting rows are compared with the value printed "
        "under the other language pair.",
        "Their columns appear to be swapped; see the anomalies.",
    ),
    Departure("svr, krr", "The five folds are shuffled, and squared error chooses.", "Unstated."),
    Departure(
        "nn, deep_nn, dkl",
        "Dropout masks are cut from a pool drawn once.",
        "Speed; the rate and scale are the same.",
    ),
    Departure(
        "gp",
        "A variational GP (SVGP) is set to the optimum of the collapsed bound (SGPR). Positive "
        "parameters are learned as logarithms.",
        "One saved form; faster convergence.",
    ),
    Departure(
        "gp_sensible",
        "Three settings differ from the paper's GP: lengthscales start at √features and not 1, "
        "noise starts at 0.5 and not 0.01, and labels are standardised.",
        "To see whether the start or the kernel is at fault. It cannot tell which setting matters.",
    ),
    Departure(
        "dgp",
        "64 epochs stand for the author's 5,000 to 20,000 steps; the best epoch on dev is kept.",
        "The steps for each cell are not recorded.",
    ),
    Departure(
        "dgp",
        "The starting variances are not the author's: 0.05 for hidden kernels, and the labels' "
        "variance for the last kernel and the noise. Lengthscales start at √features.",
        "Each hidden layer then starts close to passing its input on.",
    ),
    Departure(
        "dkl",
        "A variational GP layer with 16 inducing points is trained in minibatches, not an exact GP "
        "semi-stochastically.",
        "GPflux has no semi-stochastic scheme.",
    ),
    Departure(
        "bnn, deep_bnn",
        "TensorFlow Probability replaces ZhuSuan. The deep one has 3 layers, and the literal "
        "schedule (Adam 0.001, 250 epochs) is ours.",
        "Depth and schedule are not recorded.",
    ),
    Departure(
        "Table 3",
        "distilgpt2's fourth layer, averaged over tokens, stands in for the paper's language model "
        "(an mLSTM) unless its weights are given.",
        "We had no copy of the weights.",
    ),
    Departure(
        "Table 3",
        "WMT13 en-es's training set and WMT17 en-de's test set stand in for the transfer test set. "
        "Nothing stands in for the adaptation test set.",
        "We found no copy of either WMT13 test set.",
    ),
    Departure(
        "Table 3",
        "Selected units are those most correlated with the training labels.",
        "The method is unstated.",
    ),
    Departure(
        "SimpleNets",
        "On either side, a word's vector is the mean of its subwords' embeddings in LaBSE, cut to "
        "300 principal components and scaled to equal length. No post-edits are read.",
        "The paper's were not released. LaBSE did a little better on dev than MiniLM and XLM-R.",
    ),
    Departure(
        "simplenets_union",
        "Each simplification counts the same in the loss, however many n-grams it has. The last "
        "epoch is kept.",
        "Unstated. Good simplifications have fewer n-grams, and QATS has no dev set.",
    ),
    Departure(
        "SimpleNets",
        "N-grams have up to 3 words; Adam trains for 3 epochs; labels are capped at 100.",
        "Length, optimiser and epochs are unstated. The paper says that labels were capped, but "
        "the files reach 150.",
    ),
    Departure(
        "SimpleNets",
        "The text is WMT17's re-release of WMT16's; labels and features are WMT16's own.",
        "We found no copy of the original text.",
    ),
]
# Shortcuts whose setting's name does not say what is given up, by model.
SHORTCUT_NOTES = {
    "svr": "The whole grid is screened on 600 rows, and its best six settings on 3,000.",
    "krr": "The grid is searched on 12,000 rows, and the fit has rank 800.",
    "dgp": "The hidden layers' posteriors have diagonal covariances.",
    "gp": "The kernel is learned (by SGPR) on 6,000 rows.",
}
