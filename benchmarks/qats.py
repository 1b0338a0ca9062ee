"""`simplenets_union` beside the majority class, in cross-validation on QATS 2016's training rows.

python -m benchmarks.qats

An original's simplifications share a fold, since the test set has none of the training originals.
"""

import numpy as np
from absl import app, flags

import qe_tf
from qe_tf import training
from qe_tf.core.backend import configure_process
from qe_tf.core.labels import GRADES
from qe_tf.data import splits
from qe_tf.data.selection import TrainingData
from qe_tf.metrics import sentence as metrics
from qe_tf.outputs.grid import Grid
from qe_tf.recipe import Recipe
from qe_tf.reproduction.papers import paetzold_specia
from qe_tf.reproduction.papers.cells import Supplied

_SEEDS = flags.DEFINE_list("seeds", "5,6,7,8,9", "The model was designed on the folds of 0 to 4.")
_FOLDS = 5


def cross_validated(rows: qe_tf.Segments, seed: int) -> list[float]:
    """The majority class's accuracy, then the model's accuracy and Pearson."""
    cell = paetzold_specia.fit("simplenets_union", Supplied())
    recipe = Recipe.of(cell.model, cell.settings, seed)
    folds, gold = splits.training_folds(rows, _FOLDS, seed), rows.gold.astype(int)
    majority, grades, scores = np.zeros((3, len(rows)))
    for held in (folds == fold for fold in range(_FOLDS)):
        found = training.fit(recipe, TrainingData(rows.take(~held))).predict(rows.take(held))
        majority[held] = np.bincount(gold[~held]).argmax()
        grades[held], scores[held] = [*map(GRADES.index, found.extra["label"])], found.score
    return [np.mean(majority == gold), np.mean(grades == gold), metrics.pearson(gold, scores)]


def main(_: list[str]) -> None:
    configure_process()
    train = qe_tf.load_dataset(paetzold_specia.QATS).train
    found = {seed: cross_validated(train, int(seed)) for seed in _SEEDS.value}
    found["mean"] = np.mean(list(found.values()), axis=0).tolist()
    rows = [[seed, f"{a:.1%}", f"{b:.1%}", f"{r:.3f}"] for seed, (a, b, r) in found.items()]
    print(Grid("", ["seed", "majority class", "accuracy", "Pearson"], rows).markdown())


if __name__ == "__main__":
    app.run(main)
