"""Reads a CSV or TSV file a row at a time, as text under its headings."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

from epicrisis.records.cells import key_of
from epicrisis.records.files import FileError, opened

SUFFIXES = (".csv", ".tsv")

_DELIMITERS = ",;\t"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by the `key_of` each heading
    fault: str  # why its cells cannot be trusted, if they cannot


@contextmanager
def open_table(path: Path) -> Iterator["Table"]:
    with opened(path) as file:
        yield Table(path, file)


class Table:
    def __init__(self, path: Path, file: TextIO) -> None:
        self._path = path
        opening = []
        for line in file:
            opening.append(line)
            if line.strip().strip(_DELIMITERS):
                break
        delimiter = max(_DELIMITERS, key="".join(opening).count)
        # Spreadsheets separate cells with semicolons exactly where the comma is the decimal mark.
        self.decimal_comma = delimiter == ";"
        self._reader = csv.reader(chain(opening, file), delimiter=delimiter, skipinitialspace=True, strict=True)
        self._lines = self._filled_lines()
        headings = next(self._lines, None)
        if headings is None:
            raise FileError(f"{path} is empty")
        self._keys = [key_of(heading) for heading in headings]
        self.headings = {key: heading.strip() for key, heading in zip(self._keys, headings, strict=True) if key}
        for key, count in Counter(filter(None, self._keys)).items():
            if count > 1:
                raise FileError(f"{path} has {count} columns named `{self.headings[key]}`")

    def _filled_lines(self) -> Iterator[list[str]]:
        try:
            yield from (cells for cells in self._reader if any(cell.strip() for cell in cells))
        except csv.Error as error:
            raise FileError(f"{self._path}, line {self._reader.line_num}: {error}; check the quotes") from None

    def __iter__(self) -> Iterator[Row]:
        width = len(self._keys)
        for cells in self._lines:
            # One cell too many or too few may have moved every value into its neighbour's column.
            fault = f"it has {len(cells)} cells, but the header has {width}" if len(cells) != width else ""
            yield Row(self._reader.line_num, dict(zip(self._keys, cells, strict=False)), fault)
