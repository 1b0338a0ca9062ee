"""XLIFF and TMX exports, each read by the rules of the tool that wrote it."""

from qe_tf.inputs.bilingual.parsing import is_export
from qe_tf.inputs.bilingual.reading import SUFFIXES, open_export, records

__all__ = ["SUFFIXES", "is_export", "open_export", "records"]
