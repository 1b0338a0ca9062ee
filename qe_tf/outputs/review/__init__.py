"""The review page: one HTML file with a job's summary and every segment."""

from qe_tf.outputs.review.page import write

__all__ = ["write"]
