"""A site's mapping file: its own codes, in the words of a pack's `records` section."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from epicrisis.language.folders import require_format
from epicrisis.language.pack import Pack
from epicrisis.language.problems import Code, PackError, Problem
from epicrisis.language.recorded import Recorded
from epicrisis.language.records import check_records
from epicrisis.language.schema import Spec, parse
from epicrisis.language.source import read_yaml
from epicrisis.wording import suggestion


class MappingSpec(Spec):
    format: int = Field(description="The version of the mapping file: 1.")
    packs: dict[str, dict[str, Any]] = Field(description="For each pack, where this site's records hold its inputs.")


class SiteMapping:
    """It and its methods raise PackError for a faulty file."""

    def __init__(self, path: str | Path) -> None:
        problems: list[Problem] = []
        root = read_yaml(Path(path), problems)
        if root:
            require_format(root)
            parse(root, MappingSpec, problems)
        if problems or root is None:
            raise PackError(problems)
        self.packs = root["packs"].entries
        self.fingerprint = hashlib.sha256(root.span.text.encode()).hexdigest()
        self._checked: dict[str, tuple[str, Mapping[str, Recorded]]] = {}  # for each pack's last version

    def records(self, pack: Pack) -> Mapping[str, Recorded]:
        """The pack's own, with this site's added."""
        if pack.name not in self.packs:
            return pack.records
        version, records = self._checked.get(pack.name, ("", {}))
        if version != pack.fingerprint:
            problems: list[Problem] = []
            records = check_records(self.packs[pack.name].entries, pack.input_types, pack.records, problems)
            if problems:
                raise PackError(problems)
            self._checked[pack.name] = pack.fingerprint, records
        return records

    def require_only(self, served: Collection[str]) -> None:
        """A misspelt name would leave its pack unmapped in silence."""
        if problems := [
            Problem(Code.UNKNOWN_NAME, f"there is no pack `{name}`", node.key_span, suggestion(name, served))
            for name, node in self.packs.items()
            if name not in served
        ]:
            raise PackError(problems)


def records_of(pack: Pack, mapping: SiteMapping | None) -> Mapping[str, Recorded]:
    return mapping.records(pack) if mapping else pack.records
