"""Matches a table's headings to a pack's inputs."""

from collections.abc import Collection, Mapping

from epicrisis.language.types import Type
from epicrisis.records.cells import from_text, key_of
from epicrisis.records.files import FileError
from epicrisis.records.tables import Row, Table
from epicrisis.wording import listing, nearest, shortened

_NEAR = 0.8  # how like an input's name a heading must be to count as a slip of the pen
_NEAR_IF_SHORT = 0.66


class Columns:
    """A heading that nearly names an input is refused: passing over it would leave that input unknown for everyone.

    `others` are headings that the caller reads itself, and `renamed` gives the heading of an input that has another.
    """

    def __init__(
        self,
        table: Table,
        inputs: Mapping[str, Type],
        others: Collection[str] = (),
        renamed: Mapping[str, str] | None = None,
    ) -> None:
        self._types = inputs
        self._decimal_comma = table.decimal_comma
        keys = {name: key_of((renamed or {}).get(name, name)) for name in inputs}
        self._keys = {name: key for name, key in keys.items() if key in table.headings}
        taken = {*self._keys.values(), *map(key_of, others)}
        table.require_distinct(sorted(taken))
        self.unused = [heading for key, heading in table.headings.items() if key not in taken]
        unmatched = {key: name for name, key in keys.items() if name not in self._keys}
        slips = [
            f"the column `{shortened(heading)}` is not an input; did you mean `{unmatched[near]}`?"
            for heading in self.unused
            if (near := _meant(key_of(heading), unmatched))
        ]
        if slips:
            raise FileError("\n".join(f"{table.path}: {slip}" for slip in slips))
        if not self._keys:
            found = listing([f"`{shortened(heading)}`" for heading in table.headings.values()][:3])
            raise FileError(f"{table.path}: the first row must name the pack's inputs, but it starts with {found}")

    def inputs(self, row: Row) -> dict[str, object]:
        cells = row.cells
        return {name: from_text(cells[key], self._types[name], self._decimal_comma) for name, key in self._keys.items()}


def _meant(key: str, names: Collection[str]) -> str | None:
    extended = (name for name in names if key.startswith((f"{name}_", f"{name}(", f"{name}[")))
    return nearest(key, names, _NEAR if len(key) > 4 else _NEAR_IF_SHORT) or next(extended, None)
