"""What every gRPC call passes through: authentication, the limit on streams, counting and a clean status."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import grpc
from grpc import StatusCode

from epicrisis.server import metrics
from epicrisis.server.access import ANONYMOUS, Access
from epicrisis.server.failures import STATUS_CODES, CallError, Context, abort, error_message
from epicrisis.server.limits import MAX_STREAMS, STREAM_GRACE

_LULL_SECONDS = 0.1
_LOOKS = 20
_BARRED_LOOKS = 5


class Method(NamedTuple):
    name: str
    answer: Callable[[Any, Context, str], Awaitable[bytes | None]]
    streams: bool = False
    public: bool = False


class Gate(grpc.GenericRpcHandler):
    def __init__(self, methods: dict[str, Method], access: Access) -> None:
        self._methods = methods
        self._access = access
        self._called = False
        self._unbarred = asyncio.Event()
        self._unbarred.set()
        self._closing_time: float | None = None  # for streams
        self._open: Counter[tuple[str, str]] = Counter()
        self._ends: set[asyncio.Timeout] = set()

    def service(self, details: grpc.HandlerCallDetails) -> "grpc.RpcMethodHandler[Any, Any] | None":
        """gRPC asks this before it reads a request, so a stranger's message is never taken in."""
        self._called = True
        method = self._methods.get(details.method)
        if method is None:
            return None
        try:
            headers: dict[str, Any] = dict(details.invocation_metadata) if self._access.authenticates else {}
            caller = ANONYMOUS if method.public else self._access.named_by_headers(headers)
        except CallError as error:
            return grpc.stream_stream_rpc_method_handler(partial(_turn_away, method, error))
        handler = grpc.stream_stream_rpc_method_handler if method.streams else grpc.unary_unary_rpc_method_handler
        return handler(partial(self._call, method, caller))

    async def wind_down(self) -> None:
        """Stop gRPC straight after. That cancels the calls that it has not yet handed over, so it must be in a lull."""
        if not await self._lull(_LOOKS):
            self._unbarred.clear()  # this makes one, since most callers send no more until they are answered
            await self._lull(_BARRED_LOOKS)
            self._unbarred.set()
        self._closing_time = asyncio.get_running_loop().time() + STREAM_GRACE
        for end in self._ends:
            end.reschedule(self._closing_time)

    async def _lull(self, looks: int) -> bool:
        for _ in range(looks):
            self._called = False
            await asyncio.sleep(_LULL_SECONDS)
            if not self._called:
                return True
        return False

    async def _call(self, method: Method, caller: str | None, sent: Any, context: Context) -> bytes | None:
        started, code = perf_counter(), "CANCELLED"
        try:
            await self._unbarred.wait()
            caller = caller or self._named_by_certificate(context)
            answer = partial(self._stream, method) if method.streams else method.answer
            reply = await answer(sent, context, caller)
            code = "OK"
            return reply
        except grpc.aio.BaseError:  # the caller has gone
            raise
        except Exception as error:  # gRPC would log it and send it, patient's values and all
            message = error_message(error)
            code = STATUS_CODES[message.code].name
        finally:
            metrics.count_call(method.name, code, None if method.streams else perf_counter() - started)
        # gRPC keeps what `abort` raises in a cycle, so it must lead neither to the request nor to the error above.
        del sent
        return await abort(context, message)

    async def _stream(self, method: Method, stream: Any, context: Context, caller: str) -> None:
        key = method.name, caller
        if self._open[key] >= MAX_STREAMS:
            raise CallError(StatusCode.RESOURCE_EXHAUSTED, f"{MAX_STREAMS:,} such streams are open already")
        self._open[key] += 1
        try:
            async with asyncio.timeout_at(self._closing_time) as end:
                self._ends.add(end)
                await method.answer(stream, context, caller)
        except TimeoutError:
            raise CallError(StatusCode.UNAVAILABLE, "the service is stopping") from None
        finally:
            self._ends.discard(end)
            self._open -= Counter([key])

    def _named_by_certificate(self, context: Context) -> str:
        if not self._access.client_ca:
            return ANONYMOUS
        known = context.auth_context()
        names = [*known.get("x509_common_name", ()), *known.get("x509_subject_alternative_name", ())]
        return names[0].decode(errors="replace") if names else ANONYMOUS


async def _turn_away(method: Method, error: CallError, _: object, context: Context) -> None:
    metrics.count_call(method.name, error.code.name)
    await abort(context, error_message(error))
