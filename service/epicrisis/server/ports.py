"""Claims ports, so that a second service on the same one fails, and says why."""

import os
import socket

from epicrisis.network import Address, NetworkError


def claim(address: Address) -> socket.socket:
    """A listening socket. A name is bound at one address only, or two services could each take one of its two."""
    host = "127.0.0.1" if address.host == "localhost" else address.host
    try:
        family, *_, place = socket.getaddrinfo(host, address.port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(place, family=family, dualstack_ipv6=host == "::")
    except (socket.gaierror, UnicodeError):
        raise NetworkError(f"cannot listen on {address}: there is no such host") from None
    except OSError as error:
        raise NetworkError(f"cannot listen on {address}: {os.strerror(error.errno or 0).lower()}") from None


def reserve(address: Address) -> socket.socket:
    """Holds a port for workers to share. It takes no calls, and keeps out `claim` even while no worker is alive."""
    with claim(address) as claimed:
        family, place = claimed.family, claimed.getsockname()
    holder = socket.socket(family)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # past the last run's closing connections
    holder.bind(place)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
    return holder


def address_of(bound: socket.socket) -> Address:
    return Address(*bound.getsockname()[:2])
