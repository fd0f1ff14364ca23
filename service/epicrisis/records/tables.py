"""Reads a CSV or TSV file a row at a time, as text under its headings."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from epicrisis.records.cells import key_of
from epicrisis.records.files import FileError, opened
from epicrisis.wording import counted

SUFFIXES = (".csv", ".tsv")

_DELIMITERS = ",;\t"
_LONGEST_CELL = 4_000_000  # a cell may hold a whole series

Line = tuple[int, list[str]]


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by the `key_of` each heading
    fault: str  # why its cells cannot be trusted, if they cannot


class Table:
    """The first line that holds anything is the header. Empty lines are passed over."""

    def __init__(self, path: Path, lines: Iterable[Line], decimal_comma: bool = False) -> None:
        self.path = path
        self.decimal_comma = decimal_comma
        self._lines = (line for line in lines if any(cell.strip() for cell in line[1]))
        _, headings = next(self._lines, (0, None))
        if headings is None:
            raise FileError(f"{path} is empty")
        self._keys = [key_of(heading) for heading in headings]
        self.headings = {key: heading.strip() for key, heading in zip(self._keys, headings, strict=True) if key}

    def require_distinct(self, keys: Iterable[str]) -> None:
        for key in filter(None, keys):
            if (count := self._keys.count(key)) > 1:
                raise FileError(f"{self.path} has {count} columns named `{self.headings[key]}`")

    def __iter__(self) -> Iterator[Row]:
        width = len(self._keys)
        for number, cells in self._lines:
            # One cell too many or too few may have moved every value into its neighbour's column.
            fault = f"it has {counted(len(cells), 'cell')}, but the header has {width}" if len(cells) != width else ""
            yield Row(number, dict(zip(self._keys, cells, strict=False)), fault)


@contextmanager
def open_table(path: Path) -> Iterator[Table]:
    with opened(path) as file:
        opening = []
        for line in file:
            opening.append(line)
            if line.strip().strip(_DELIMITERS):
                break
        delimiter = max(_DELIMITERS, key="".join(opening).count)
        # Spreadsheets separate cells with semicolons exactly where the comma is the decimal mark.
        yield Table(path, _split(chain(opening, file), delimiter, path), decimal_comma=delimiter == ";")


def _split(text: Iterable[str], delimiter: str, path: Path) -> Iterator[Line]:
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise FileError(f"{path}, line {reader.line_num}: {error}; check the quotes") from None
