"""Addresses and certificate files, as both ends of a call need them."""

import ipaddress
import re
import ssl
from pathlib import Path
from typing import NamedTuple, Self

from epicrisis.errors import EpicrisisError
from epicrisis.wording import shortened

TOKEN = re.compile(r"[A-Za-z0-9._~+/-]+=*")  # RFC 6750


class NetworkError(EpicrisisError):
    """An address, a certificate or a token cannot be used."""


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"(?:\[([^]]+)]|([^][:]+)):([0-9]{1,5})", text)
        if not match or int(match[3]) > 65535:
            raise NetworkError(f"`{shortened(text)}` is not HOST:PORT")
        return cls(match[1] or match[2], int(match[3]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise NetworkError(f"cannot read {path}: {error.strerror}") from None


def read_certificates(path: Path) -> bytes:
    """gRPC takes any bytes, and fails later without saying why."""
    content = read_file(path)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise NetworkError(f"{path} is not a certificate in PEM form") from None
    return content


def read_identity(certificate: Path, key: Path) -> tuple[bytes, bytes]:
    """A private key and its certificate chain, in gRPC's order."""
    pair = read_file(key), read_certificates(certificate)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise NetworkError(f"{key} is not the key of {certificate}") from None
        raise NetworkError(f"{key} is not a private key in PEM form, or it needs a password") from None
    return pair
