"""Who may call: whoever has the token, or without one, programs on this machine."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PORT = re.compile(r":\d*$")
# The OpenAPI page may load nothing from elsewhere, and no other page may frame it.
_POLICY = "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Refuses a request by its headers, before its body is read."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = _POLICY
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        # Only POST scores. Probes and browsers, which GET the rest, cannot send a token.
        is_page = scope["method"] in ("GET", "HEAD")
        if not self._token:
            refusal = _unless_local(headers)
        else:
            refusal = None if is_page else self._unless_authorised(headers)
        return await (refusal or self._app)(scope, receive, send_with_policy if is_page else send)

    def _unless_authorised(self, headers: Headers) -> JSONResponse | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode(), self._token):
            return None
        detail = "send the server's token in the header `Authorization: Bearer TOKEN`"
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})


def _unless_local(headers: Headers) -> JSONResponse | None:
    """A browser names the page that calls in Origin. One that rebinds its DNS shows in Host."""
    host = headers.get("host", "")
    if not is_loopback(_PORT.sub("", host)):
        detail = "without a token, this server answers only as localhost or a loopback address"
    elif headers.get("origin", f"http://{host}") != f"http://{host}":
        detail = "web pages may not call this server"
    else:
        return None
    return JSONResponse({"detail": detail}, 403)
