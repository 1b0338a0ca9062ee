"""Languages as flags, headers and cells write them, turned into BCP 47 codes."""

import functools
import logging
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from qe_tf.core.errors import SettingError
from qe_tf.inputs.records import Record

Side = Literal["src_language", "tgt_language"]
# A language, then any script, region and variant.
_CODE = re.compile(
    r"([a-z]{2,3})((?:-[a-z]{4})?(?:-(?:[a-z]{2}|\d{3})(?:-\w{4,8})?)?)", re.IGNORECASE
)
_BETWEEN_LANGUAGES = re.compile(r"\s*(?:-?>|[→/:|]|\sto\s|\s-\s)\s*")
# In a header these are a role, and not Maltese and Indonesian.
_NOT_LANGUAGES = ("mt", "id")
_log = logging.getLogger(__name__)


@functools.cache
def _codes() -> dict[str, str]:
    """CLDR's languages, by code and by English name."""
    import babel

    names = {str(code): name for code, name in babel.Locale("en").languages.items()}
    by_name = {name.casefold(): code.replace("_", "-") for code, name in names.items()}
    aliases = babel.core.get_global("language_aliases")  # Such as deu and iw.
    by_alias = {alias: code for alias, code in aliases.items() if code in names}
    return by_name | by_alias | {code: code for code in names}


@functools.lru_cache(maxsize=1024)
def code(text: str) -> str:
    """The code for the likes of `de`, `pt_BR` and `German`; "" for anything else."""
    text = text.strip().replace("_", "-")
    if not text:
        return ""
    if (match := _CODE.fullmatch(text)) and (language := _codes().get(match[1].lower())):
        return language + match[2]
    return _codes().get(re.sub(r"\s*\(.*\)", "", text).casefold(), "")


@functools.lru_cache(maxsize=1024)
def pair(text: str) -> tuple[str, str]:
    """The two codes in the likes of `en-de` and `en-US > pt-BR`; both "" for anything else."""
    text = text.strip()
    cuts = list(_BETWEEN_LANGUAGES.finditer(text)) or list(re.finditer("[-_ ]", text))
    for cut in cuts:
        source, target = text[: cut.start()], text[cut.end() :]
        # In pt-BR, the capitals show that BR is a region and not Breton.
        if source[:1].isupper() == target[:1].isupper() and code(source) and code(target):
            return code(source), code(target)
    return "", ""


def of_header(name: str) -> str:
    """The language in a column's name, such as `de-DE` or `Source (English)`; or ""."""
    for text in (name, *re.findall(r"[(\[](.*?)[)\]]", name)):
        first = re.split(r"[\W_]", text.strip())[0].lower()
        # Many three-letter words, such as src and new, happen to be codes.
        if len(first) != 3 and first not in _NOT_LANGUAGES and (found := code(text)):
            return found
    return ""


def includes(wider: str, narrower: str) -> bool:
    """Whether the codes are equal, or `narrower` only adds a script or a region."""
    wide, narrow = (f"{(code(text) or text).lower()}-" for text in (wider, narrower))
    return narrow.startswith(wide)


def filled(records: Iterable[Record], side: Side, flag: str, overrides: bool) -> Iterator[Record]:
    """The records with the language that the flag called `side` gives.

    Where a record states another, the flag `overrides` it or else gives way, with a warning.
    """
    chosen: dict[str, str] = {}
    for record in records:
        declared = record.get(side, "")
        if declared not in chosen:
            chosen[declared] = _reconciled(flag, declared, side, record.get("place", ""), overrides)
        record[side] = chosen[declared]
        yield record


def _reconciled(flag: str, declared: str, side: Side, place: str, overrides: bool) -> str:
    """The more exact of two codes that agree; otherwise the one that `overrides` chooses."""
    if includes(flag, declared):
        return declared
    if not code(flag):
        raise SettingError(f"--{side}={flag} is not a known language; give a code such as pt-BR")
    if not declared or includes(declared, flag):
        return code(flag)
    outcome = "but --%s=%s overrides it." if overrides else "which is kept in spite of --%s=%s."
    _log.warning(f"%s gives the language %s, {outcome}", place, declared, side, flag)
    return code(flag) if overrides else declared
