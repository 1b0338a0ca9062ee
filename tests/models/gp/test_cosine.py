import numpy as np
import pytest

from qe_tf.core.backend import gp_precision, gpflow
from qe_tf.models.gp.cosine import Cosine


@pytest.mark.parametrize(
    "shapes", [[(7, 3)], [(7, 3), (4, 3)], [(2, 7, 3)], [(2, 7, 3), (5, 4, 3)]]
)
def test_it_has_gpflows_values(shapes):
    rng = np.random.default_rng(0)
    inputs = [rng.normal(size=shape) for shape in shapes]
    with gp_precision("float64", 1e-6):
        ours, theirs = (kind(1.5, [0.7, 2.0, 9.0]) for kind in (Cosine, gpflow.kernels.Cosine))
        np.testing.assert_allclose(ours(*inputs), theirs(*inputs), atol=1e-12)
