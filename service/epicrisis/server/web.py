"""The `--http` port, under the same TLS as gRPC."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, nullcontext
from time import perf_counter

import uvicorn
from grpc import StatusCode
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from epicrisis.server import hooks, metrics, plain
from epicrisis.server.core import Core
from epicrisis.server.doors import Doors
from epicrisis.server.failures import STATUS_CODES, CallError, error_message
from epicrisis.server.limits import CALL_GRACE, MAX_MESSAGE_BYTES
from epicrisis.server.settings import Settings
from epicrisis.v1 import decision_pb2 as pb

Endpoint = Callable[[Request, Core, str], Awaitable[Response]]  # the text is the caller's name

_LARGE_BYTES = 1_000_000
_LARGE_AT_ONCE = 4  # parsed JSON takes many times the memory of its text, so the others wait as text
_HTTP_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.FAILED_PRECONDITION: 412,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.INTERNAL: 500,
    StatusCode.UNAVAILABLE: 503,
}


def application(core: Core, settings: Settings) -> Starlette:
    doors, large = Doors(settings), asyncio.Semaphore(_LARGE_AT_ONCE)

    def route(method: str, path: str, endpoint: Endpoint, door: Callable[[Request], str]) -> Route:
        async def guarded(request: Request) -> Response:
            started, code = perf_counter(), "CANCELLED"
            try:
                caller = door(request)
                async with large if method == "POST" and len(await request.body()) > _LARGE_BYTES else nullcontext():
                    response = await endpoint(request, core, caller)
                code = "OK"
                return response
            except ClientDisconnect:
                return Response(status_code=400)  # nobody reads it
            except HTTPException:
                code = "INVALID_ARGUMENT"
                raise
            except Exception as error:
                message = error_message(error)
                code = STATUS_CODES[message.code].name
                return _failure(message, _HTTP_STATUSES[STATUS_CODES[message.code]])
            finally:
                metrics.count_call(f"{method} {path}", code, perf_counter() - started)

        return Route(path, guarded, methods=[method])

    routes = [
        route("GET", "/health", _health, doors.anyone),
        route("GET", "/metrics", _metrics, doors.caller),
        route("POST", "/v1/decide", plain.decide, doors.caller),
        route("GET", "/cds-services", hooks.discovery, doors.cds_client),
        route("POST", "/cds-services/{service}", hooks.patient_view, doors.cds_client),
        route("POST", "/cds-services/{service}/feedback", hooks.feedback, doors.cds_client),
    ]
    cors = Middleware(CORSMiddleware, settings.origins, ["GET", "POST"], ["Authorization", "Content-Type"])
    handlers = {HTTPException: _not_served}
    return Starlette(routes=routes, middleware=[cors], exception_handlers=handlers, max_body_size=MAX_MESSAGE_BYTES)


async def _health(request: Request, core: Core, caller: str) -> Response:
    if not core.ready:
        raise CallError(StatusCode.UNAVAILABLE, "the service is stopping, or cannot write its audit log")
    return JSONResponse({"status": "SERVING"})


async def _metrics(request: Request, core: Core, caller: str) -> Response:
    return Response(metrics.Report(core.deciders, core.ready).text(), media_type=CONTENT_TYPE_LATEST)


def _failure(error: pb.Error, status: int, headers: Mapping[str, str] | None = None) -> Response:
    violations = [{"field": each.field, "description": each.description} for each in error.violations]
    body = {"reference": error.reference, "code": error.code, "message": error.message, "violations": violations}
    return JSONResponse(body, status, {"WWW-Authenticate": "Bearer"} if status == 401 else headers)


def _not_served(request: Request, error: Exception) -> Response:
    """An unknown path or method, a body that is too long, or one that is not JSON."""
    assert isinstance(error, HTTPException)
    code = StatusCode.NOT_FOUND if error.status_code == 404 else StatusCode.INVALID_ARGUMENT
    return _failure(error_message(CallError(code, error.detail)), error.status_code, error.headers)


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
async def serving_http(core: Core, listener: socket.socket, settings: Settings) -> AsyncIterator[None]:
    access = settings.access
    config = uvicorn.Config(
        application(core, settings),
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
