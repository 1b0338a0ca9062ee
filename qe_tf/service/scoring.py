"""From a request's segments to their records, through `Estimator.predict`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import qe_tf
from qe_tf.service.messages import Request, Segment, Term

_LANGUAGES = ("src_language", "tgt_language")


class Options(NamedTuple):
    """What must be equal for two requests to be scored in one call.

    Attributes:
        keywords: The names and values of the arguments of `Estimator.predict`.
        terms: The request's own glossary, if it has one.
        shape: `Segment.shape`.
    """

    keywords: tuple[tuple[str, Any], ...]
    terms: tuple[Term, ...] | None
    shape: tuple[bool, bool, int | None]


class Item(NamedTuple):
    """A segment, with the languages that apply to it."""

    segment: Segment
    src_language: str
    tgt_language: str


class Result(NamedTuple):
    """A segment's JSON record, and why no segment can be skipped, or ""."""

    record: dict[str, Any]
    obstacle: str


def prepare(request: Request, defaults: Mapping[str, Any]) -> tuple[Options, list[Item]]:
    """The options and items of a request with a segment or more, over the server's `defaults`."""
    given = request.model_fields_set - {"segments", "glossary"}
    keywords = {**defaults, **{name: getattr(request, name) for name in given}}
    if "risk" in given and keywords.get("max_hter") is None:
        raise qe_tf.QEError("risk applies to the decision; give max_hter too")
    source, target = (keywords.pop(name, "") for name in _LANGUAGES)
    items = [Item(s, s.src_language or source, s.tgt_language or target) for s in request.segments]
    terms = None if request.glossary is None else tuple(request.glossary)
    return Options(tuple(sorted(keywords.items())), terms, request.segments[0].shape), items


def score(estimator: qe_tf.Estimator, options: Options, items: list[Item]) -> list[Result]:
    """One result for each item."""
    keywords = dict(options.keywords)
    if options.terms is not None:
        pairs = [(term.source, term.target) for term in options.terms]
        keywords["glossary"] = qe_tf.Glossary.of(pairs) if pairs else None
    segments = _segments(items)
    prediction = estimator.predict(segments, **keywords)
    records = qe_tf.records(segments, prediction)
    for record, item in zip(records, items, strict=True):
        if item.segment.id is not None:
            record["id"] = str(item.segment.id)
    obstacle = prediction.skip_rule.obstacle if prediction.skip_rule else ""
    return [Result(record, obstacle) for record in records]


def warm_up(estimator: qe_tf.Estimator, defaults: Mapping[str, Any]) -> None:
    """Scores a made-up segment, to load what the model needs and to try the server's options."""
    width = estimator.schema.feature_count
    features = [0.0] * width if width else None
    segment = Segment(src="Wait 5 minutes.", mt="Warte 5 Minuten.", features=features)
    # A glossary in many languages needs a real request to choose among them.
    score(estimator, *prepare(Request(segments=[segment], glossary=[]), defaults))


def _segments(items: list[Item]) -> qe_tf.Segments:
    def column(name: str) -> Any:
        values = [getattr(item.segment, name) for item in items]
        return None if values[0] is None else values

    return qe_tf.Segments(
        column("src"),
        column("mt"),
        features=column("features"),
        locked=column("locked"),
        src_language=[item.src_language for item in items],
        tgt_language=[item.tgt_language for item in items],
    )
