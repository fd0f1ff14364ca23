"""Who may call, and the name that the audit log knows them by."""

import hashlib
import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grpc import StatusCode

from epicrisis.network import TOKEN, NetworkError, read_file
from epicrisis.server.failures import CallError
from epicrisis.wording import shortened

PROXY_HEADER = "x-epicrisis-caller"
ANONYMOUS = "anonymous"

_SHORTEST_TOKEN = 16
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Access:
    """With both `tokens` and `client_ca`, a caller needs both."""

    certificate: Path | None = None
    key: Path | None = None
    client_ca: Path | None = None
    tokens: Mapping[bytes, str] = field(default_factory=dict, repr=False)  # as `read_tokens` gives them
    trusted_proxy: bool = False

    @property
    def authenticates(self) -> bool:
        return bool(self.tokens or self.client_ca or self.trusted_proxy)

    @property
    def fit_for_a_network(self) -> bool:
        return self.trusted_proxy or bool(self.certificate and self.authenticates)

    def named_by_headers(self, headers: Mapping[str, str]) -> str | None:
        """The token's owner, or else whom a trusted proxy names. Failing both, the caller's certificate names them."""
        if self.tokens:
            return self._owner(headers.get("authorization", ""))
        if self.trusted_proxy:
            return shortened(headers.get(PROXY_HEADER, ""), _LONGEST_NAME) or None
        return None

    def _owner(self, authorization: str) -> str:
        scheme, _, token = authorization.partition(" ")
        offered = _digest(token.strip())
        owners = [name for digest, name in self.tokens.items() if hmac.compare_digest(digest, offered)]
        if scheme.lower() != "bearer" or not owners:
            fault = "the bearer token is not known" if scheme.lower() == "bearer" else "a bearer token is needed"
            raise CallError(StatusCode.UNAUTHENTICATED, fault)
        return owners[0]


def read_tokens(path: Path) -> dict[bytes, str]:
    """Each caller's name, by the hash of their token. No message quotes the file, as any word of it may be a secret."""
    tokens: dict[bytes, str] = {}
    for number, line in enumerate(read_file(path).decode("utf-8-sig", "replace").splitlines(), 1):
        words = re.sub(r"(^|\s)#.*", "", line).split()
        if not words:
            continue
        if len(words) != 2 or not TOKEN.fullmatch(words[1]) or "\ufffd" in words[0]:
            fault = "write a caller's name, a space, and a token of letters, digits and `-._~+/=`, in UTF-8"
        elif len(words[1]) < _SHORTEST_TOKEN:
            fault = f"a token has at least {_SHORTEST_TOKEN} characters; `openssl rand -hex 32` makes one"
        elif _digest(words[1]) in tokens:
            fault = "an earlier line has the same token"
        else:
            tokens[_digest(words[1])] = shortened(words[0], _LONGEST_NAME)
            continue
        raise NetworkError(f"{path}, line {number}: {fault}")
    if not tokens:
        raise NetworkError(f"{path} holds no token")
    return tokens


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
