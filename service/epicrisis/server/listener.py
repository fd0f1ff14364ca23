"""Puts the core on a gRPC port, with health and reflection."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import grpc

from epicrisis.network import Address, NetworkError, read_certificates, read_identity
from epicrisis.server.access import Access
from epicrisis.server.core import Core
from epicrisis.server.gate import Gate, Method
from epicrisis.server.health import Health
from epicrisis.server.limits import CALL_GRACE, MAX_MESSAGE_BYTES
from epicrisis.server.service import HEALTH_NAME, SERVICE_NAME, DecisionService, reflect

_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Past these gRPC cancels new calls without a reason. The core's lower limit gives one.
    ("grpc.server.max_pending_requests", 20_000),
    ("grpc.server.max_pending_requests_hard_limit", 30_000),
    # Finds the streams of a caller that has vanished.
    ("grpc.keepalive_time_ms", 60_000),
]


@asynccontextmanager
async def listening(core: Core, address: Address, access: Access, *, shared: bool = False) -> AsyncIterator[Address]:
    """On leaving, it refuses new calls and lets open ones finish. Only workers should ask for a `shared` port."""
    gate = Gate(_methods(core), access)
    server = grpc.aio.server(handlers=[gate], options=[*_OPTIONS, ("grpc.so_reuseport", shared)])
    try:
        if access.certificate and access.key:
            clients = read_certificates(access.client_ca) if access.client_ca else None
            identity = read_identity(access.certificate, access.key)
            port = server.add_secure_port(str(address), grpc.ssl_server_credentials([identity], clients, bool(clients)))
        else:
            port = server.add_insecure_port(str(address))
    except RuntimeError:
        raise NetworkError(f"cannot listen on {address}; is the port in use?") from None
    await server.start()
    try:
        yield address._replace(port=port)
    finally:
        await gate.wind_down()
        await server.stop(CALL_GRACE)


def _methods(core: Core) -> dict[str, Method]:
    service, health = DecisionService(core), Health(core)
    reflection = [Method("ServerReflectionInfo", reflect, streams=True)]
    services = {
        SERVICE_NAME: [
            Method("Decide", service.decide),
            Method("DecideBatch", service.decide_batch),
            Method("DecideStream", service.decide_stream, streams=True),
            Method("ListPacks", service.list_packs),
            Method("DescribePack", service.describe_pack),
        ],
        HEALTH_NAME: [
            Method("Check", health.check, public=True),
            Method("Watch", health.watch, streams=True, public=True),
        ],
        "grpc.reflection.v1.ServerReflection": reflection,
        "grpc.reflection.v1alpha.ServerReflection": reflection,
    }
    return {f"/{name}/{method.name}": method for name, methods in services.items() for method in methods}
