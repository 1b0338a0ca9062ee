"""The flags that name a table of terms."""

import re
from typing import TYPE_CHECKING

from qe_tf.cli.flags import Flags
from qe_tf.core.errors import QEError

if TYPE_CHECKING:
    from qe_tf.checks.glossary import Glossary


def add(flags: Flags) -> None:
    flags.add("glossary", "", "A table of terms, with their translations or marked to be kept.")
    flags.add("glossary_sheet", "", "As --sheet, for the glossary.")
    flags.add("glossary_encoding", "", "As --encoding, for the glossary.")


def read(flags: Flags) -> "Glossary | None":
    """The glossary, if one is given."""
    if not flags.glossary:
        return None
    from qe_tf.checks.glossary import Glossary

    try:
        return Glossary.read(
            flags.glossary, sheet=flags.glossary_sheet, encoding=flags.glossary_encoding
        )
    except QEError as error:  # The readers name the flags of --input.
        raise type(error)(re.sub("--(?=sheet|encoding)", "--glossary_", str(error))) from error
