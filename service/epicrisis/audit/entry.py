"""What the service hands to the log. It needs no database library, so a service that keeps no log loads none."""

from collections.abc import Mapping
from typing import NamedTuple

from epicrisis.errors import EpicrisisError
from epicrisis.language.pack import Pack


class AuditError(EpicrisisError):
    """The log cannot be opened, written or read. The message holds no password and no patient's value."""


class Entry(NamedTuple):
    id: str
    caller: str
    reference: str
    pack: Pack
    research: bool
    inputs: Mapping[str, object]  # as sent
    decision: bytes  # a serialised Decision message
