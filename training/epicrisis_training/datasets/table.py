"""A clinic's own table: CSV or TSV, read as `decide` reads it, or one sheet of a workbook."""

import datetime
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from epicrisis.language.pack import Pack
from epicrisis.records.cells import key_of
from epicrisis.records.columns import Columns
from epicrisis.records.files import FileError, opened
from epicrisis.records.tables import SUFFIXES, Table, open_table
from epicrisis.wording import listing, suggestion
from epicrisis_training.datasets.rows import Row

EACH_ROW = "each row"

_WORKBOOKS = (".xlsx", ".xls")


def read_rows(
    path: Path,
    pack: Pack,
    *,
    patient: str,
    extra: str = "",
    sheet: str = "",
    renamed: Mapping[str, str] | None = None,
    header: bool = True,
) -> list[Row]:
    """`patient` is the column that tells patients apart, or EACH_ROW."""
    with _opened(path, sheet) if header else _bare(path, list(pack.inputs)) as table:
        for heading in filter(None, [extra, *(renamed or {}).values()]):
            _require(table, heading)
        if patient != EACH_ROW:
            _require(table, patient, f'name the column that tells patients apart, or say "{EACH_ROW}"')
        columns = Columns(table, pack.input_types, [patient, extra], renamed)
        rows = []
        for row in table:
            if row.fault:
                raise FileError(f"{path}, line {row.line}: {row.fault}")
            who = str(row.line) if patient == EACH_ROW else row.cells[key_of(patient)].strip()
            rows.append(Row(f"line {row.line}", who, columns.inputs(row), row.cells[key_of(extra)] if extra else ""))
    if path.suffix.lower() in _WORKBOOKS:
        _refuse_formatted_percentages(rows, pack, path)
    return rows


def _refuse_formatted_percentages(rows: list[Row], pack: Pack, path: Path) -> None:
    """A workbook stores a cell shown as 25% as 0.25, and a model would learn from that in silence."""
    for name in (name for name, each in pack.inputs.items() if each.accepts.unit == "%"):
        cells = [cell for row in rows if isinstance(cell := row.inputs.get(name), str)]
        if any("." in cell for cell in cells) and all(cell.startswith("0") or cell == "1" for cell in cells):
            raise FileError(
                f"no `{name}` in {path} is above 1%; if the cells are formatted as percentages, save it as CSV"
            )


def _require(table: Table, heading: str, advice: str = "") -> None:
    if key_of(heading) not in table.headings:
        advice = advice or suggestion(heading, table.headings.values()) or f"it has {listing(table.headings.values())}"
        raise FileError(f"{table.path} has no column `{heading}`; {advice}")


@contextmanager
def _opened(path: Path, sheet: str) -> Iterator[Table]:
    if path.suffix.lower() in SUFFIXES:
        with open_table(path) as table:
            yield table
    elif path.suffix.lower() in _WORKBOOKS:
        yield Table(path, enumerate(([_text(cell) for cell in row] for row in _sheet(path, sheet)), start=1))
    else:
        raise FileError(f"{path} is not a table; its name must end in {listing(SUFFIXES + _WORKBOOKS, 'or')}")


@contextmanager
def _bare(path: Path, headings: list[str]) -> Iterator[Table]:
    """As public data sets often come: no header, commas or spaces between values, and `?` for a missing one."""
    with opened(path) as file:
        split = (line.split("," if "," in line else None) for line in file)
        cells = (["" if cell.strip() == "?" else cell for cell in line] for line in split)
        yield Table(path, enumerate(chain([headings], cells)))


def _sheet(path: Path, name: str) -> list[list[object]]:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if name not in names and (name or len(names) > 1):
                raise FileError(f"name one sheet of {path}: {listing([f'`{each}`' for each in names], 'or')}")
            sheet = workbook.get_sheet_by_name(name or names[0], load_merged_cells=False)
            return [list(row) for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, OSError) as error:
        raise FileError(f"cannot read {path}: {error}") from None


def _text(cell: object) -> str:
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
