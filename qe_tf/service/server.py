"""Opens the port, and runs the application on it."""

import gc
import re
import socket

import fastapi
import uvicorn

import qe_tf
from qe_tf.service.access import is_loopback

# A token is long enough not to be guessed, and fits in a header.
_TOKEN = re.compile(r"[!-~]{16,}")
# Beyond this many connections, requests get the status 503. That bounds the memory.
_MAX_CONNECTIONS = 512
_SECONDS_TO_FINISH = 10
_ALLOCATIONS_PER_COLLECTION = 20_000


def listen(host: str, port: int, token: str = "") -> socket.socket:
    """A listening socket; port 0 takes any free one. Only loopback may go without a token."""
    if token and not _TOKEN.fullmatch(token):
        raise qe_tf.QEError("the token needs 16 or more ASCII characters, without spaces")
    if not token and not is_loopback(host):
        raise qe_tf.QEError(
            f"--host={host} may be reached from other machines, so it needs a token: "
            "set QE_TF_TOKEN, or give --token_file"
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        raise qe_tf.QEError(f"cannot listen; try another --host or --port: {error}") from error
    # Connections inherit this. Otherwise a reply's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listening


def run(app: fastapi.FastAPI, listening: socket.socket) -> None:
    """Answers until the process is told to stop, and then finishes the requests in hand."""
    config = uvicorn.Config(
        app,
        access_log=False,  # An address may hold text.
        log_config=None,
        proxy_headers=False,
        server_header=False,
        ws="none",
        limit_concurrency=_MAX_CONNECTIONS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    # A search for garbage among the model's objects would hold every request up for 100 ms.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    uvicorn.Server(config).run([listening])
