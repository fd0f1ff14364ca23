"""How a service is to run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from epicrisis.language.mapping import SiteMapping
from epicrisis.network import Address
from epicrisis.server.access import Access

if TYPE_CHECKING:
    from epicrisis.server.signatures import Keys


@dataclass(frozen=True)
class Settings:
    listen: Address
    http: Address | None
    access: Access
    kb: Path | None
    research: bool
    audit: str | None = field(repr=False)  # a URL, which may hold a password
    mapping: SiteMapping | None = None
    cds_keys: "Keys" = field(default_factory=dict)
    cds_url: str = ""  # what CDS clients call this service
    origins: tuple[str, ...] = ()  # of the web pages that may call it
