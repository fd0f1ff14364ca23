"""Puts the workbench on a loopback port."""

import socket

import uvicorn
from starlette.types import ASGIApp

from epicrisis.errors import EpicrisisError
from epicrisis.workbench.guards import is_loopback

_GRACE_SECONDS = 3


def loopback_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"`{address}` is not HOST:PORT")
    if not is_loopback(host):
        raise ValueError(f"`{host}` is not a loopback address, and the workbench has no login; use 127.0.0.1 or [::1]")
    return host, int(port)


def listening(host: str, port: int) -> socket.socket:
    """Port 0 takes any free port."""
    try:
        listener = socket.create_server(
            (host.strip("[]"), port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError:
        raise EpicrisisError(f"cannot listen on {host}:{port}; is the port in use?") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each small answer waits 40 ms
    return listener


def server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)
