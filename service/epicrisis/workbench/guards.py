"""Keeps the workbench to its own page, on this machine. It has no login, so nothing else may reach it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from epicrisis.network import is_loopback

_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(?::\d+)?")
_NOT_FROM_A_FORM = ("application/json", "application/octet-stream")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _refusal(method: str, headers: Headers) -> PlainTextResponse | None:
    host = _HOST.fullmatch(headers.get("host", ""))
    # No name but `localhost` will do: whoever owns a name can point it here.
    if not host or not is_loopback(host[1].strip("[]").lower()):
        return PlainTextResponse("The workbench answers only at a loopback address.", 403)
    if headers.get("origin") not in (None, f"http://{host[0]}"):
        return PlainTextResponse("The workbench answers only its own page.", 403)
    # Another site cannot send these types unless its browser asks first, and is refused.
    if method not in ("GET", "HEAD") and headers.get("content-type", "").partition(";")[0] not in _NOT_FROM_A_FORM:
        return PlainTextResponse("The workbench takes no forms.", 415)
    return None


def guarded(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (_refusal(scope["method"], Headers(scope=scope)) or app)(scope, receive, send_with_headers)

    return serve
