"""Scoring over HTTP, on the public Python interface alone. It needs the `serve` extra."""

from qe_tf.service.app import create_app
from qe_tf.service.server import listen, run

__all__ = ["create_app", "listen", "run"]
