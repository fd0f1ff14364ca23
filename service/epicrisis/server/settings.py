"""How a service is to run."""

from dataclasses import dataclass, field
from pathlib import Path

from epicrisis.network import Address
from epicrisis.server.access import Access


@dataclass(frozen=True)
class Settings:
    listen: Address
    http: Address | None
    access: Access
    kb: Path | None
    research: bool
    audit: str | None = field(repr=False)  # a URL, which may hold a password
