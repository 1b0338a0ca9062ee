"""`qe-tf serve`, as a process on a free loopback port."""

import json
import os
import re
import socket
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import chromium
import pytest
from conftest import write_lines

from qe_tf.data import synthetic

TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def address(text_model):
    command = [sys.executable, "-m", "qe_tf", "serve", f"--model_dir={text_model}", "--port=0"]
    environment = os.environ | {"QE_TF_TOKEN": TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield re.match(r"Listening on (http://127\.0\.0\.1:\d+)", server.stderr.readline())[1]
        finally:
            server.terminate()
        # It logged nothing else, and so no text.
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_clients_at_once_get_what_the_command_writes(address, cli, text_model, tmp_path):
    job = synthetic.job(48, seed=3)
    segments = [{"src": src, "mt": mt} for src, mt in zip(job.src, job.mt, strict=True)]
    path = write_lines(tmp_path / "job.jsonl", map(json.dumps, segments))
    lines = cli("predict", f"--model_dir={text_model}", f"--input={path}", "--format=jsonl")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send(segment):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
        body = json.dumps({"segments": [segment]}).encode()
        with opener.open(urllib.request.Request(f"{address}/v1/score", body, headers)) as reply:
            return json.load(reply)["segments"][0]

    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(send, segments)) == [*map(json.loads, lines.splitlines())]


def test_the_openapi_page_scores_and_loads_nothing_from_elsewhere(address):
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    with chromium.launched() as browser:
        page = browser.new_page()
        page.route(lambda url: not url.startswith(address), refuse)
        page.goto(f"{address}/docs")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".auth-container input").fill(TOKEN)
        page.locator(".auth-container button.authorize").click()
        page.locator(".auth-container button.btn-done").click()
        page.locator(".opblock-post .opblock-summary-control").click()
        page.get_by_role("button", name="Try it out").click()
        with page.expect_response(f"{address}/v1/score") as reply:
            page.get_by_role("button", name="Execute").click()
        assert "numbers" in reply.value.json()["segments"][0]["warning"]
        assert not page.locator(".errors-wrapper").count()
    assert not elsewhere


def test_it_refuses_to_start(cli, text_model, tmp_path, monkeypatch):
    def message(*flags):
        return cli("serve", f"--model_dir={text_model}", *flags, fails=True)

    monkeypatch.delenv("QE_TF_TOKEN", raising=False)
    for host in ("0.0.0.0", "::", ""):
        assert "needs a token" in message(f"--host={host}", "--port=0")
    for token, problem in [("", "is empty"), ("short", "16 or more")]:
        path = write_lines(tmp_path / "token", [token])
        assert problem in message(f"--token_file={path}", "--port=0")
    assert "off the labels' scale" in message("--port=0", "--max_hter=30")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --host or --port" in message(f"--port={taken.getsockname()[1]}")
