"""Reads a workbook's sheets a row at a time, each cell as its owner sees it.

openpyxl reads the small parts of an XLSX file. Its reader of rows keeps every text, and something of every row, in
memory, and takes a formula with no saved result for an empty cell. So the rows are read here.
"""

import datetime
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS

from epicrisis.records.cells import Cell, Formatted, Line, Uncalculated, text_of
from epicrisis.records.files import FileError

_NS = f"{{{SHEET_MAIN_NS}}}"


class Sheet(NamedTuple):
    name: str
    hidden: bool
    lines: Iterator[Line]
    progress: Callable[[], float]


@contextmanager
def open_sheets(path: Path, file: BinaryIO) -> Iterator[list[Sheet]]:
    if path.suffix.lower() == ".xls":
        yield _old_sheets(path, file)
        return
    with _plain_errors(path):
        reader = ExcelReader(file, read_only=True, keep_links=False)
    # With no name, SQLite spills to a private file that it deletes itself.
    with reader.archive, closing(sqlite3.connect("")) as texts:
        with _plain_errors(path):
            sheets = _Workbook(path, reader, texts).sheets()
        yield sheets


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged workbook raises many kinds, from zip, XML and the libraries
        cause = getattr(error, "strerror", None) or "it is damaged, has a password, or is not an Excel workbook"
        raise FileError(f"cannot read {path}: {cause}") from None


class _Workbook:
    def __init__(self, path: Path, reader: Any, texts: sqlite3.Connection) -> None:
        reader.read_manifest()
        reader.read_workbook()
        self._path, self._reader, self._texts = path, reader, texts
        self._formats = _formats(reader.archive.read(ARC_STYLE)) if ARC_STYLE in reader.valid_files else {}
        # A program that cannot calculate saves 0 for each formula, and asks whoever opens the file to do it.
        settings = reader.archive.read(reader.parser.workbook_part_name)
        self._placeholder = "0" if b'fullCalcOnLoad="1"' in settings else ""
        texts.execute("create table texts (number integer primary key, text)")
        if part := reader.package.find(SHARED_STRINGS):
            items = _elements(reader.archive.open(part.PartName[1:]), "sst", "si")
            texts.executemany("insert into texts values (?, ?)", enumerate(map(_text, items)))

    def sheets(self) -> list[Sheet]:
        return [self._sheet(sheet, link.target) for sheet, link in self._reader.parser.find_sheets()]

    def _sheet(self, sheet: Any, part: str) -> Sheet:
        file, size = self._reader.archive.open(part), self._reader.archive.getinfo(part).file_size
        return Sheet(sheet.name, sheet.state != "visible", self._lines(file), lambda: file.tell() / size)

    def _lines(self, file: IO[bytes]) -> Iterator[Line]:
        number = 0
        with _plain_errors(self._path):
            for row in _elements(file, "sheetData", "row"):
                number = int(row.get("r", number + 1))
                cells: list[Cell] = []
                for cell in row.findall(f"{_NS}c"):
                    if column := cell.get("r", "").rstrip("0123456789"):
                        cells += [""] * (column_index_from_string(column) - 1 - len(cells))
                    cells.append(self._cell(cell))
                yield number, cells

    def _cell(self, cell: Element) -> Cell:
        kind, value, formula = cell.get("t", "n"), cell.findtext(f"{_NS}v", ""), cell.findtext(f"{_NS}f")
        if formula is not None and kind == "n" and value in ("", self._placeholder):
            return Uncalculated(f"={formula}")
        if kind == "inlineStr":
            return "".join(map(_text, cell.findall(f"{_NS}is")))
        if kind == "s" and value:
            return str(self._texts.execute("select text from texts where number = ?", [int(value)]).fetchone()[0])
        if kind == "b" and value:
            return value in ("1", "true")
        if kind == "n" and value:
            return _shown(float(value), self._formats.get(cell.get("s", "0"), ""), self._reader.wb.epoch)
        return unescape(value)


def _elements(file: IO[bytes], parent: str, child: str) -> Iterator[Element]:
    """Each child in turn, forgotten once it is read."""
    holder, parent, child = Element(""), _NS + parent, _NS + child
    for event, element in iterparse(file, ("start", "end")):
        if element.tag == parent:
            holder = element
        elif element.tag == child and event == "end":
            yield element
            holder.clear()


def _text(item: Element) -> str:
    runs = [item, *item.findall(f"{_NS}r")]
    return unescape("".join(run.findtext(f"{_NS}t", "") for run in runs))


def _formats(styles: bytes) -> dict[str, str]:
    """Each style's format for a positive number."""
    root = fromstring(styles)
    codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    codes |= {each.attrib["numFmtId"]: each.attrib["formatCode"] for each in root.iterfind(f"{_NS}numFmts/*")}
    used = (codes.get(style.get("numFmtId", ""), "") for style in root.iterfind(f"{_NS}cellXfs/*"))
    return {str(number): code.partition(";")[0] for number, code in enumerate(used)}


_is_date = lru_cache(maxsize=256)(is_date_format)


def _shown(number: float, code: str, epoch: datetime.datetime) -> Cell:
    """A format can change what a number means: 0.25 may be shown as 25%, 7 as 007, and 130 as 130 lb."""
    if code in ("", "General"):
        return number
    if _is_date(code):
        try:
            moment: Cell = from_excel(number, epoch)
        except (OverflowError, ValueError):
            return "#VALUE!"
        return moment.date() if isinstance(moment, datetime.datetime) and number.is_integer() else moment
    if "%" in re.sub(r'"[^"]*"|\\.', "", code):
        return Formatted(f"{text_of(100 * number)}%")
    if unit := re.search(r'"\s*([^"\s]+)\s*"$', code):
        return Formatted(f"{text_of(number)} {unit[1]}")
    return text_of(number).zfill(len(code)) if re.fullmatch("00+", code) and number.is_integer() else number


def _old_sheets(path: Path, file: BinaryIO) -> list[Sheet]:
    """The format of 1997 to 2003 holds at most 65,536 rows, so it is read whole."""
    try:
        from python_calamine import CalamineWorkbook
    except ImportError:
        raise FileError(f"save {path} as .xlsx, or install epicrisis[training] to read .xls") from None

    with _plain_errors(path), CalamineWorkbook.from_filelike(file) as workbook:
        sheets = []
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            sheets.append(Sheet(name, False, enumerate(sheet.to_python(skip_empty_area=False), 1), float))
        return sheets
