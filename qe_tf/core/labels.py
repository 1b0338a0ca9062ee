"""The kinds of label whose direction is known. Any other's is asked for, and never guessed."""

import re

import numpy as np

from qe_tf.core.errors import DataError

HTER = "hter"
# Labels of the three-class task, in the order of their numbers 0, 1 and 2.
GRADES = ("bad", "ok", "good")
# What the readers call such labels, whatever their column's name.
GRADE = "grade (bad, ok, good)"
ASK_DIRECTION = (
    "say which end is the good one with --higher_is_better or --nohigher_is_better "
    "(in Python, higher_is_better=True or False)"
)
_TIME = ("time", "seconds", "editingtime", "edittime", "petime", "posteditingtime", "postedittime")
# Uncapped HTER passes 1 where the post-edit is the shorter, but hardly this.
_MAX_UNCAPPED_HTER = 10
_TIME_UNITS = {"milliseconds": 0.001, "seconds": 1.0, "secs": 1.0, "minutes": 60.0}
_SHORT_TIME_UNITS = {"ms": 0.001, "s": 1.0, "sec": 1.0, "min": 60.0}
_HIGHER_IS_BETTER = {"rating": True, "zmean": True, HTER: False} | dict.fromkeys(_TIME, False)


def known_direction(name: str) -> bool | None:
    """Whether higher is better for labels of exactly this name; None if the name does not tell.

    Case, punctuation and spaces do not count. A unit in brackets is allowed after a time.
    """
    if name == GRADE:
        return True
    without_unit = re.sub(r"[(\[](m?s|sec|seconds|min|minutes)[)\]]|[\W_]", "", name.casefold())
    return False if without_unit in _TIME else _HIGHER_IS_BETTER.get(_plain(name))


def is_hter(name: str) -> bool:
    """Whether labels of this name are HTER."""
    return _plain(name) == HTER


def hter_scale(highest: float) -> int:
    """100 if HTER that reaches `highest` is in percent, and otherwise 1."""
    return 100 if highest > _MAX_UNCAPPED_HTER else 1


def is_time(name: str) -> bool:
    """Whether labels of this name are a segment's editing time, in any unit."""
    return _plain(name) in _TIME or unit_seconds(name) is not None


def unit_seconds(name: str) -> float | None:
    """The seconds in one unit of labels called `seconds`, `time (ms)` or the like; else None."""
    words = re.findall(r"[^\W_]+|/", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if {"per", "/", "log", "negative"} & {*words}:
        return None
    # An abbreviation may be anything, as in `score_min`, unless the rest speaks of time.
    units = _TIME_UNITS | (_SHORT_TIME_UNITS if {"time", "duration"} & {*words} else {})
    return next((units[word] for word in words if word in units), None)


def checked_name(name: str, values: np.ndarray) -> str:
    """The labels' name, changed so as to give no direction if `values`, [rows], contradict it."""
    if re.fullmatch("(qe_)+score", name):
        raise DataError(f"{name!r} is qe-tf's own output, and cannot be a label")
    # No edit rate or time is below zero; these were standardised or negated.
    if known_direction(name) is False and (values < 0).any():
        return f"{name} with negative values"
    return name


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
