"""Puts the service on a loopback port, with health and reflection."""

import ipaddress
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from epicrisis.engine.decider import Decider
from epicrisis.errors import EpicrisisError
from epicrisis.server.service import MAX_STREAMS, DecisionService
from epicrisis.v1 import decision_pb2 as pb
from epicrisis.v1.decision_pb2_grpc import add_DecisionServiceServicer_to_server

SERVICE_NAME = pb.DESCRIPTOR.services_by_name["DecisionService"].full_name
GRACE_SECONDS = 3

_THREADS = MAX_STREAMS + 16


class ListenError(EpicrisisError):
    pass


def loopback_host(address: str) -> str:
    """The service has no TLS and no authentication, so patients' data must not leave the machine."""
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ListenError(f"`{address}` is not HOST:PORT")
    try:
        loopback = host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        loopback = False
    if not loopback:
        raise ListenError(f"`{host}` is not a loopback address, and the service has no TLS; use 127.0.0.1 or [::1]")
    return host


class Listener:
    """Serves from the moment that it is made until it is stopped. Port 0 takes any free port."""

    def __init__(self, deciders: Mapping[str, Decider], address: str) -> None:
        host = loopback_host(address)
        # By default two servers share a port in silence, and each gets some of the calls.
        self._server = grpc.server(ThreadPoolExecutor(_THREADS), options=[("grpc.so_reuseport", 0)])
        self._health = health.HealthServicer()
        self._health.set(SERVICE_NAME, health_pb2.HealthCheckResponse.SERVING)
        add_DecisionServiceServicer_to_server(DecisionService(deciders), self._server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection([SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server)
        try:
            self.address = f"{host}:{self._server.add_insecure_port(address)}"
        except RuntimeError:
            raise ListenError(f"cannot listen on {address}; is the port in use?") from None
        self._server.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Refuse new calls, and give those under way a moment to finish."""
        self._health.enter_graceful_shutdown()
        self._server.stop(GRACE_SECONDS).wait()
