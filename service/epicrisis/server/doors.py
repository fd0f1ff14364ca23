"""Who may call the `--http` port. Each method gives the caller's name, or raises."""

from typing import Any

from grpc import StatusCode
from starlette.requests import Request

from epicrisis.network import is_loopback
from epicrisis.server.access import ANONYMOUS
from epicrisis.server.failures import CallError
from epicrisis.server.settings import Settings


class Doors:
    def __init__(self, settings: Settings) -> None:
        self._access = settings.access
        self._origins = settings.origins
        self._exposed = self._access.trusted_proxy or not (settings.http and is_loopback(settings.http.host))
        self._signatures = None
        if settings.cds_keys:
            from epicrisis.server.signatures import Signatures

            self._signatures = Signatures(settings.cds_keys, settings.cds_url)

    def anyone(self, request: Request) -> str:
        return ANONYMOUS

    def caller(self, request: Request) -> str:
        """As over gRPC."""
        certificate = self._admit(request)
        if not self._access.authenticates:
            if self._exposed:
                raise CallError(StatusCode.PERMISSION_DENIED, "without --tokens or --client-ca, only CDS Hooks is open")
            # Any web page can point its own name at 127.0.0.1, and have a browser on this machine call for it.
            if not is_loopback(request.url.hostname or ""):
                fault = "without authentication, call the service by a loopback address"
                raise CallError(StatusCode.PERMISSION_DENIED, fault)
        return self._access.named_by_headers(request.headers) or _named_by(certificate)

    def cds_client(self, request: Request) -> str:
        if self._signatures:
            self._admit(request)
            return self._signatures.issuer(request.headers.get("authorization", ""), request.scope["path"])
        if self._exposed:
            fault = "beyond loopback CDS Hooks needs a signed JWT, and the service has no --cds-client to check it with"
            raise CallError(StatusCode.UNAUTHENTICATED, fault)
        return self.caller(request)

    def _admit(self, request: Request) -> dict[str, Any]:
        if "origin" in request.headers and request.headers["origin"] not in self._origins:
            raise CallError(StatusCode.PERMISSION_DENIED, "a web page may call only if --allow-origin names its site")
        certificate: dict[str, Any] = request.state.certificate or {}
        if self._access.client_ca and not certificate:
            raise CallError(StatusCode.UNAUTHENTICATED, "a client certificate is needed")
        return certificate


def _named_by(certificate: dict[str, Any]) -> str:
    names = [value for part in certificate.get("subject", ()) for key, value in part if key == "commonName"]
    names += [value for _, value in certificate.get("subjectAltName", ())]
    return names[0] if names else ANONYMOUS
