"""Tells which health record system signed a CDS Hooks call. Keys come only from files: a token's `jku` is not read."""

import hashlib
import heapq
import json
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jwt
from grpc import StatusCode

from epicrisis.network import NetworkError, read_file
from epicrisis.server.failures import CallError
from epicrisis.server.limits import MAX_SIGNED_CALLS, MAX_SIGNED_SECONDS
from epicrisis.wording import shortened

Keys = Mapping[tuple[str, str], Mapping[str, Any]]  # public JSON Web Keys, by issuer and `kid`

_ALGORITHMS = {"EC": "ES384", "RSA": "RS384"}
_CLAIMS = ["iss", "aud", "exp", "iat", "jti"]
_CLOCK_SKEW = 30  # seconds
_FEWEST_RSA_BITS = 2048


def read_keys(clients: Iterable[str]) -> Keys:
    """Each is ISSUER=FILE, so that one system's key cannot sign for another."""
    keys: dict[tuple[str, str], Mapping[str, Any]] = {}
    for client in clients:
        issuer, _, file = client.rpartition("=")
        if not issuer or not file:
            raise NetworkError(f"`{shortened(client)}` is not ISSUER=FILE")
        try:
            listed = json.loads(read_file(Path(file)))["keys"]
            if any("d" in key for key in listed):
                raise NetworkError(f"{file} holds a private key; the service needs only the public one")
            usable = {(issuer, str(key["kid"])): key for key in listed if _signs(key)}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, jwt.PyJWTError):
            raise NetworkError(f"{file} is not a JSON Web Key Set whose keys each have a `kid`") from None
        if not usable:
            raise NetworkError(f"{file} holds no key for ES384, or for RS384 with {_FEWEST_RSA_BITS} bits or more")
        keys |= usable
    return keys


def _signs(key: dict[str, Any]) -> bool:
    algorithm = _ALGORITHMS.get(key["kty"])
    if not algorithm or key.get("alg", algorithm) != algorithm or key.get("use", "sig") != "sig":
        return False
    size = jwt.PyJWK(key, algorithm).key.key_size
    return bool(key["crv"] == "P-384" if key["kty"] == "EC" else size >= _FEWEST_RSA_BITS)


class Signatures:
    """It remembers each token until it expires, but only within this process."""

    def __init__(self, keys: Keys, base_url: str) -> None:
        self._keys = {name: jwt.PyJWK(dict(key), _ALGORITHMS[key["kty"]]) for name, key in keys.items()}
        self._base_url = base_url.rstrip("/")
        self._seen: set[bytes] = set()
        self._expiries: list[tuple[float, bytes]] = []

    def issuer(self, authorization: str, path: str) -> str:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise _refused("a signed JWT is needed, as a bearer token")
        try:
            claims = self._verified(token.strip(), self._base_url + path)
            expiry = float(claims["exp"])
        except jwt.InvalidAudienceError:
            raise _refused(f"the JWT's `aud` must be {shortened(self._base_url + path, 200)}") from None
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
            raise _refused(f"the JWT is not valid: {shortened(str(error), 100)}") from None
        if expiry > time.time() + MAX_SIGNED_SECONDS + _CLOCK_SKEW:
            raise _refused(f"the JWT must expire within {MAX_SIGNED_SECONDS:,} seconds")
        self._spend(hashlib.sha256(json.dumps([claims["iss"], claims["jti"]]).encode()).digest(), expiry)
        return str(claims["iss"])

    def _verified(self, token: str, audience: str) -> dict[str, Any]:
        unverified = jwt.decode_complete(token, options={"verify_signature": False})
        issuer, kid = unverified["payload"].get("iss"), unverified["header"].get("kid")
        key = self._keys.get((issuer, kid))
        if key is None:
            raise _refused("the JWT's `iss` and `kid` name no key that is known here")
        return jwt.decode(token, key, [key.algorithm_name], {"require": _CLAIMS}, audience=audience, leeway=_CLOCK_SKEW)

    def _spend(self, nonce: bytes, expiry: float) -> None:
        while self._expiries and self._expiries[0][0] < time.time():
            self._seen.remove(heapq.heappop(self._expiries)[1])
        if nonce in self._seen:
            raise _refused("the JWT's `jti` has been used before")
        if len(self._seen) >= MAX_SIGNED_CALLS:
            raise CallError(StatusCode.RESOURCE_EXHAUSTED, "too many JWTs are unexpired; give them shorter lives")
        self._seen.add(nonce)
        heapq.heappush(self._expiries, (expiry + _CLOCK_SKEW + 1, nonce))


def _refused(reason: str) -> CallError:
    return CallError(StatusCode.UNAUTHENTICATED, reason)
