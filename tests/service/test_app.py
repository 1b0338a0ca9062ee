"""The routes, without a socket."""

import asyncio
import json
import logging

import pytest
from conftest import curve
from fastapi.testclient import TestClient

import qe_tf
from qe_tf.core.segments import MAX_SEGMENT_CHARACTERS
from qe_tf.service import create_app, messages
from qe_tf.service.batching import MAX_BATCH, Batcher

SECRET = "Secret merger"
ONE = {"src": SECRET, "mt": SECRET}
TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def model(text_model):
    return qe_tf.load(text_model)


def connect(model, token="", **defaults):
    app = create_app(model, token, meaning=False, **defaults)
    return TestClient(app, base_url="http://localhost:8000")


@pytest.fixture(scope="module")
def client(model):
    with connect(model) as client:
        yield client


def scored(client, segments, **options):
    reply = client.post("/v1/score", json={"segments": segments, **options})
    assert reply.status_code == 200, reply.text
    return messages.Reply.model_validate_json(reply.content) and reply.json()["segments"]


def test_a_long_request_keeps_its_order_and_ids(client):
    segments = [{"src": "a", "mt": f"b {n}", "id": n} for n in range(MAX_BATCH + 3)]
    found = scored(client, segments)
    assert [(s["id"], s["mt"]) for s in found] == [(str(s["id"]), s["mt"]) for s in segments]
    assert scored(client, []) == []


def test_offsets_count_the_text_as_it_was_sent(client):
    [found] = scored(client, [{"src": "Take 5 mg", "mt": " 😀 Nimm 50 mg"}])
    assert {"side": "mt", "start": 8, "end": 13} in found["findings"][0]["spans"]


def test_a_request_overrides_the_servers_options(model):
    glossary = qe_tf.Glossary.of([("file", "Datei")])
    segment = {"src": "Open the file.", "mt": "Öffne die Akte."}
    with connect(model, max_hter=0.3, glossary=glossary) as client:
        [usual] = scored(client, [segment])
        terms = [{"source": "file", "target": "Akte"}]
        [own] = scored(client, [segment], max_hter=None, coverage=0.2, glossary=terms)
        [locked] = scored(client, [segment | {"locked": True}])
    assert "glossary" in usual["warning"] and usual["decision"] == "review"
    assert "glossary" not in own["warning"] and "decision" not in own
    assert own["upper"] - own["lower"] < usual["upper"] - usual["lower"]
    assert locked["decision"] == "locked"


def test_each_segment_may_have_its_own_language(client):
    segment = {"src": "Pay 1,500 now", "mt": "Zahle 1,500"}
    segments = [segment, segment | {"tgt_language": "en"}]
    found = scored(client, segments, src_language="en", tgt_language="de")
    assert ["numbers" in one["warning"] for one in found] == [True, False]


def test_it_says_why_nothing_is_skipped(client):
    request = {"segments": [ONE], "max_hter": 0.0, "risk": 0.0001}
    assert client.post("/v1/score", json=request).json()["note"]


def test_a_model_on_features():
    rows = curve()
    model = qe_tf.train(rows, "linear")
    with connect(model) as client:
        found = scored(client, [{"features": row} for row in rows.features[:3].tolist()])
        narrow = client.post("/v1/score", json={"segments": [{"features": [1]}]})
    assert [s["score"] for s in found] == pytest.approx(model.predict(rows).score[:3], abs=1e-6)
    assert narrow.status_code == 422 and "4 feature columns" in narrow.text


@pytest.mark.parametrize(
    ("body", "status", "detail"),
    [
        (b"", 400, "Invalid JSON"),
        (b'{"segments": [{"mt": "Secret', 400, "Invalid JSON"),
        (b'{"segments": [{"mt": "Secret \xe9"}]}', 400, "Invalid JSON"),
        (b'{"segments": [{"mt": "Secret \\ud800"}]}', 400, "Invalid JSON"),
        (b"[" * 100_000, 400, "Invalid JSON"),
        (b" " * (messages.MAX_BYTES + 1), 413, "4 MB"),
        (iter([b" " * messages.MAX_BYTES, b" "]), 413, "4 MB"),
        ([ONE], 422, "the request: "),
        ({}, 422, "segments: Field required"),
        ({"segments": [SECRET]}, 422, "segments[0]: "),
        ({"segments": [ONE, {"src": "a", "mt": [SECRET]}]}, 422, "segments[1].mt: "),
        ({"segments": [{"source": SECRET}]}, 422, "segments[0].source: there is no such field"),
        ({"segments": [dict.fromkeys(range(999))]}, 422, "segments[0]: it has unknown fields"),
        ({"segments": [{SECRET: SECRET}]}, 422, "segments[0]: there is no such field"),
        ({"segments": [{"mt": SECRET * 2000}]}, 422, f"{MAX_SEGMENT_CHARACTERS} characters"),
        ({"segments": [ONE] * 5001}, 422, "at most 5000"),
        ({"segments": [ONE, {"mt": SECRET}]}, 422, "in every segment or in none"),
        ({"segments": [{"src": SECRET}]}, 422, "trained on source text and translations"),
        ({"segments": [ONE], "coverage": 90}, 422, "coverage: "),
        ({"segments": [ONE], "max_hter": float("nan")}, 422, "max_hter: "),
        ({"segments": [ONE], "max_hter": 30}, 422, "max_hter=30 is off"),
        ({"segments": [ONE], "risk": 0.1}, 422, "give max_hter too"),
        ({"segments": [ONE], "tgt_language": SECRET}, 422, "a language code"),
        ({"segments": [ONE], "glossary": "Secret.csv"}, 422, "glossary: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_explained_and_never_quoted(client, body, status, detail):
    content = json.dumps(body) if isinstance(body, dict | list) else body
    reply = client.post("/v1/score", content=content, headers={"content-type": "application/json"})
    assert reply.status_code == status
    assert detail in reply.json()["detail"]
    assert "Secret" not in reply.text and "--" not in reply.text


def test_a_crash_shows_no_text(client, monkeypatch, caplog):
    def crash(self, segments, **options):
        raise KeyError(segments.mt[0])

    monkeypatch.setattr(qe_tf.Estimator, "predict", crash)
    monkeypatch.setattr(logging.getLogger("qe_tf"), "propagate", True)
    reply = client.post("/v1/score", json={"segments": [ONE]})
    assert reply.status_code == 500 and "KeyError" in caplog.text
    assert "Secret" not in reply.text + caplog.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"origin": "http://localhost:8000"}, 200),
        ({"content-type": "application/json; charset=utf-8"}, 200),
        ({"origin": "https://example.com"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "example.com:8000", "origin": "http://example.com:8000"}, 403),
        ({"host": "127.0.0.1.example.com"}, 403),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_without_a_token_no_other_web_page_may_call(client, headers, status):
    reply = client.post("/v1/score", json={"segments": [ONE]}, headers=headers)
    assert reply.status_code == status
    assert "access-control-allow-origin" not in reply.headers


def test_with_a_token_only_its_holder_may_score(model):
    with connect(model, TOKEN) as client:
        statuses = [
            client.post(
                "/v1/score",
                json={"segments": [ONE]},
                headers={"authorization": value, "host": "qe.example.com"},
            ).status_code
            for value in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}", f"Bearer {TOKEN}")
        ]
        assert statuses == [401, 401, 401, 401, 200]
        assert client.get("/health").json()["status"] == "ok"
        assert client.get("/openapi.json").json()["paths"]["/v1/score"]["post"]["security"]


def test_requests_share_a_call_and_a_failure_stays_with_its_own():
    calls = []

    def work(divisor, numbers):
        calls.append(numbers)
        return [divisor / number for number in numbers]

    async def ask(*requests):
        batcher = Batcher(work)
        return await asyncio.gather(*(batcher.submit(*r) for r in requests), return_exceptions=True)

    assert asyncio.run(ask((8, [1, 2]), (6, [3]), (8, [4]))) == [[8, 4], [2], [2]]
    assert calls == [[1, 2, 4], [3]]
    first, failed, last = asyncio.run(ask((8, [1]), (8, [2, 0]), (8, [4])))
    assert (first, type(failed), last) == ([8], ZeroDivisionError, [2])
