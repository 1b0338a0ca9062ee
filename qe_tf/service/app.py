"""The routes: `/v1/score`, `/health`, and the OpenAPI page."""

import codecs
import contextlib
import functools
import logging
import re
import traceback
from collections.abc import Iterator
from typing import Any

import fastapi
import pydantic
import pydantic_core
from fastapi import HTTPException
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

import qe_tf
from qe_tf.service import messages, scoring
from qe_tf.service.access import Guard
from qe_tf.service.batching import MAX_BATCH, Batcher

_SCORE = "/v1/score"
_JSON = "application/json"
_REFUSALS = {
    400: "The body is not JSON in UTF-8.",
    401: "The token is missing or wrong.",
    403: "The server has no token, and the request came from a web page or under another name.",
    413: "The body is too large.",
    415: "The Content-Type is not application/json.",
    422: "A field is wrong, or the model cannot do what is asked.",
}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"description": text, "model": messages.Refusal} for status, text in _REFUSALS.items()
}
# The library's messages name the command's flags, which are fields here.
_FLAG = re.compile(r"(?<![\w-])--(?=[a-z])")
_log = logging.getLogger(__name__)


def create_app(estimator: qe_tf.Estimator, token: str = "", **defaults: Any) -> fastapi.FastAPI:
    """An ASGI application that scores with this model.

    Args:
        estimator: The model.
        token: What callers must send. Without one, it answers only under loopback names.
        **defaults: Arguments of `Estimator.predict`, and `src_language` and `tgt_language`, for
            the requests that do not give their own.
    """
    scoring.warm_up(estimator, defaults)
    batcher = Batcher[scoring.Item, scoring.Result](functools.partial(scoring.score, estimator))
    app = FastAPIOffline(
        title="qe-tf",
        version=qe_tf.__version__,
        summary="Quality estimation for machine translation.",
        redoc_url=None,
        # Its traces would carry errors' messages, which may quote text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, token=token)

    @app.post(_SCORE, response_model=messages.Reply, responses=_RESPONSES)
    async def score(request: fastapi.Request) -> fastapi.Response:
        """Scores segments, as `qe-tf predict --format=jsonl` does."""
        asked = _parsed(await _body(request))
        with _errors_as_replies():
            results = await _results(asked, defaults, batcher, request)
        reply: dict[str, Any] = {"segments": [result.record for result in results]}
        if results and results[0].obstacle:
            reply["note"] = "Nothing can be skipped: " + _FLAG.sub("", results[0].obstacle)
        return fastapi.Response(pydantic_core.to_json(reply), media_type=_JSON)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, and while it is busy."""
        return {"status": "ok", "version": qe_tf.__version__}

    _describe_request(app.openapi(), needs_token=bool(token))
    return app


def _describe_request(schema: dict[str, Any], needs_token: bool) -> None:
    """Adds to the OpenAPI schema what the route and the guard read for themselves."""
    body = messages.Request.model_json_schema(ref_template="#/components/schemas/{model}")
    schema["components"]["schemas"] |= body.pop("$defs")
    operation = schema["paths"][_SCORE]["post"]
    operation["requestBody"] = {"required": True, "content": {_JSON: {"schema": body}}}
    if needs_token:
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        operation["security"] = [{"token": []}]


async def _body(request: fastapi.Request) -> bytearray:
    # A web page can send other types without the browser's asking the server first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
        raise HTTPException(415, f"send JSON, with the header `Content-Type: {_JSON}`")
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    with contextlib.suppress(ClientDisconnect):
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
    return body.removeprefix(codecs.BOM_UTF8)


def _check_size(size: int) -> None:
    if size > messages.MAX_BYTES:
        limit = f"{messages.MAX_BYTES // 2**20} MB"
        raise HTTPException(413, f"the limit for a request is {limit}; send fewer segments at once")


def _parsed(body: bytearray) -> messages.Request:
    """FastAPI's own parsing would quote the request in its errors."""
    try:
        return messages.Request.model_validate_json(body)
    except pydantic.ValidationError as error:
        raise HTTPException(*messages.refusal(error)) from None


async def _results(
    asked: messages.Request, defaults: dict[str, Any], batcher: Batcher, request: fastapi.Request
) -> list[scoring.Result]:
    """A long request goes a part at a time, so that others get their turn."""
    results: list[scoring.Result] = []
    if asked.segments:
        options, items = scoring.prepare(asked, defaults)
        for start in range(0, len(items), MAX_BATCH):
            if start and await request.is_disconnected():
                break
            results += await batcher.submit(options, items[start : start + MAX_BATCH])
    return results


@contextlib.contextmanager
def _errors_as_replies() -> Iterator[None]:
    try:
        yield
    except qe_tf.QEError as error:
        raise HTTPException(422, _FLAG.sub("", str(error))) from None
    except Exception as error:
        # Its message may quote text, so only its kind and place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Scoring failed with %s at:\n%s", type(error).__name__, place)
        raise HTTPException(500, "scoring failed; the server's log says where") from None
