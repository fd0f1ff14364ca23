"""The `--http` port, under the same TLS and authentication as gRPC."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from time import perf_counter
from typing import Any

import uvicorn
from grpc import StatusCode
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from epicrisis.network import is_loopback
from epicrisis.server import metrics
from epicrisis.server.access import ANONYMOUS, Access
from epicrisis.server.core import Core
from epicrisis.server.failures import STATUS_CODES, CallError, error_message
from epicrisis.server.limits import CALL_GRACE, MAX_MESSAGE_BYTES
from epicrisis.v1 import decision_pb2 as pb

Endpoint = Callable[[Request, Core, str], Awaitable[Response]]  # the text is the caller's name

_HTTP_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.INTERNAL: 500,
    StatusCode.UNAVAILABLE: 503,
}


def application(core: Core, access: Access) -> Starlette:
    def route(method: str, path: str, endpoint: Endpoint, *, public: bool = False) -> Route:
        async def guarded(request: Request) -> Response:
            started, code = perf_counter(), "CANCELLED"
            try:
                response = await endpoint(request, core, ANONYMOUS if public else _caller(request, access))
                code = "OK"
                return response
            except (HTTPException, ClientDisconnect):
                raise
            except Exception as error:
                message = error_message(error)
                code = STATUS_CODES[message.code].name
                return _failure(message)
            finally:
                metrics.count_call(f"{method} {path}", code, perf_counter() - started)

        return Route(path, guarded, methods=[method])

    routes = [route("GET", "/health", _health, public=True), route("GET", "/metrics", _metrics)]
    return Starlette(routes=routes, max_body_size=MAX_MESSAGE_BYTES)


async def _health(request: Request, core: Core, caller: str) -> Response:
    if not core.ready:
        raise CallError(StatusCode.UNAVAILABLE, "the service is stopping, or cannot write its audit log")
    return JSONResponse({"status": "SERVING"})


async def _metrics(request: Request, core: Core, caller: str) -> Response:
    return Response(metrics.Report(core.deciders, core.ready).text(), media_type=CONTENT_TYPE_LATEST)


def _caller(request: Request, access: Access) -> str:
    # Any web page can point its own name at 127.0.0.1, and have a browser on this machine call for it.
    if not access.authenticates and not is_loopback(request.url.hostname or ""):
        raise CallError(StatusCode.PERMISSION_DENIED, "without authentication, call the service by a loopback address")
    certificate = request.state.certificate
    if access.client_ca and not certificate:
        raise CallError(StatusCode.UNAUTHENTICATED, "a client certificate is needed")
    return access.named_by_headers(request.headers) or _named_by(certificate or {})


def _named_by(certificate: dict[str, Any]) -> str:
    names = [value for part in certificate.get("subject", ()) for key, value in part if key == "commonName"]
    names += [value for _, value in certificate.get("subjectAltName", ())]
    return names[0] if names else ANONYMOUS


def _failure(error: pb.Error) -> Response:
    code = STATUS_CODES[error.code]
    violations = [{"field": each.field, "description": each.description} for each in error.violations]
    body = {"reference": error.reference, "code": error.code, "message": error.message, "violations": violations}
    headers = {"WWW-Authenticate": "Bearer"} if code is StatusCode.UNAUTHENTICATED else None
    return JSONResponse(body, _HTTP_STATUSES[code], headers)


class _Protocol(H11Protocol):
    """uvicorn verifies a client's certificate, but does not pass it on."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = self.app_state | {"certificate": transport.get_extra_info("peercert")}


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the process has its own handlers


@asynccontextmanager
async def serving_http(core: Core, listener: socket.socket, access: Access) -> AsyncIterator[None]:
    config = uvicorn.Config(
        application(core, access),
        http=_Protocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=CALL_GRACE,
        ssl_certfile=access.certificate,
        ssl_keyfile=access.key,
        ssl_ca_certs=access.client_ca,
        ssl_cert_reqs=ssl.CERT_OPTIONAL if access.client_ca else ssl.CERT_NONE,  # /health needs none
    )
    config.load()
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
