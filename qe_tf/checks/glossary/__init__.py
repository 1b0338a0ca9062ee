"""`glossary`: a term of the source is not translated as the user's table of terms says."""

from qe_tf.checks.glossary.glossary import Glossary

__all__ = ["Glossary"]
