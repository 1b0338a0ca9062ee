"""What requests and replies hold. The OpenAPI page is made from these."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

MAX_BYTES = 4 * 2**20
MAX_SEGMENTS = 5_000
MAX_CHARACTERS = 20_000  # As in `Segments`.
MAX_TERMS = 2_000
_MAX_FIELDS = 50

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Language = Annotated[str, Field(pattern=r"^([A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3})?$")]
# An unknown field is named in an error only if it looks like a misspelt one, and not like text.
_FIELD_NAME = re.compile(r"[a-z][A-Za-z_]{0,19}")
_PLAINER = {
    "extra_forbidden": "there is no such field; see /docs",
    "string_pattern_mismatch": "give a language code, such as de or pt-BR",
}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _check_size(cls, fields: object) -> object:
        # Each unknown field would become an error, and a body can hold 300,000 of them.
        if isinstance(fields, dict) and len(fields) > _MAX_FIELDS:
            raise ValueError("it has unknown fields; see /docs")
        return fields


class Segment(_Strict):
    """A translation to score."""

    src: Text | None = Field(default=None, description="The source.")
    mt: Text | None = Field(default=None, description="Its machine translation.")
    id: Text | int | None = Field(
        default=None, description="Your name for it, which the reply repeats."
    )
    locked: bool = Field(default=False, description="Whether it is marked as not to be edited.")
    features: list[float] | None = Field(
        default=None,
        fail_fast=True,
        description="For a model trained on features, in the same order.",
    )
    src_language: Language = Field(default="", description="In place of the request's.")
    tgt_language: Language = Field(default="", description="In place of the request's.")

    @property
    def shape(self) -> tuple[bool, bool, int | None]:
        """Equal for segments that have the same inputs."""
        width = None if self.features is None else len(self.features)
        return self.src is None, self.mt is None, width


class Term(_Strict):
    """A term of the source, and a translation that it may have."""

    source: Text
    target: Text = Field(default="", description="Empty if the term is not to be translated.")


class Request(_Strict):
    """Segments, with `predict`'s options. One that is left out has the server's value."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"segments": [{"src": "Wait 5 minutes.", "mt": "Warte 50 Minuten."}]}]
        }
    )

    segments: list[Segment] = Field(max_length=MAX_SEGMENTS, fail_fast=True)
    src_language: Language = Field(default="", description="A BCP 47 code, for the checks.")
    tgt_language: Language = Field(default="", description="A BCP 47 code, for the checks.")
    coverage: float = Field(
        default=0.9, gt=0, lt=1, description="The share of labels in the intervals."
    )
    max_hter: float | None = Field(default=None, description="The worst label that may be skipped.")
    risk: float = Field(
        default=0.05, gt=0, lt=1, description="The share of skips that may be worse."
    )
    meaning: bool = Field(default=True, description="Whether to run the meaning check.")
    higher_is_better: bool | None = Field(default=None, description="If training was not told.")
    glossary: list[Term] | None = Field(
        default=None, max_length=MAX_TERMS, fail_fast=True, description="In place of the server's."
    )

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if len({segment.shape for segment in self.segments}) > 1:
            raise ValueError("src, mt and features must each be in every segment or in none")
        return self


class Word(BaseModel):
    """A word that is likely to be edited. Offsets count the code points of `mt`."""

    text: str
    start: int
    end: int
    risk: float


class Span(BaseModel):
    """The code points `start:end` of one side."""

    side: Literal["src", "mt"]
    start: int
    end: int


class Finding(BaseModel):
    """Why a check fired."""

    check: str
    message: str
    spans: list[Span]


class Scored(BaseModel):
    """As a line of `predict --format=jsonl`. What the model does not give is left out."""

    model_config = ConfigDict(extra="allow")

    score: float
    lower: float | None = None
    upper: float | None = None
    warning: str = ""
    decision: Literal["skip", "review", "locked"] | None = None
    meaning: float | None = None
    id: str | None = None
    src: str | None = None
    mt: str | None = None
    words: list[Word]
    findings: list[Finding]


class Reply(BaseModel):
    """The segments, in the order in which they were sent."""

    segments: list[Scored]
    note: str | None = Field(
        default=None, description="Why no segment can be skipped, if none can."
    )


class Refusal(BaseModel):
    """Why a request was not scored. It never quotes the text."""

    detail: str


def refusal(error: ValidationError) -> tuple[int, str]:
    """The status, and where a request is first wrong and how, with none of its values."""
    first = error.errors(include_url=False, include_context=False, include_input=False)[0]
    place = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part}"
        for part in first["loc"]
        if isinstance(part, int) or _FIELD_NAME.fullmatch(part)
    )
    problem = _PLAINER.get(first["type"], first["msg"].removeprefix("Value error, "))
    status = 400 if first["type"] == "json_invalid" else 422
    return status, f"{place.lstrip('.') or 'the request'}: {problem}"
