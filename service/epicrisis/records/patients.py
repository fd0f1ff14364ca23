"""Reads one patient, or many, from JSON, YAML, JSON Lines or a table."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from epicrisis.decision import Patient, RefusalError, Violation
from epicrisis.language.problems import PackError, Problem
from epicrisis.language.source import read_yaml
from epicrisis.language.types import Type
from epicrisis.records import tables
from epicrisis.records.cells import Cell, from_text
from epicrisis.records.columns import Columns
from epicrisis.records.files import FileError, Notify, opened
from epicrisis.wording import shortened

MAX_JSON_BYTES = 20_000_000

Inputs = Mapping[str, Type]


class Record(NamedTuple):
    place: str  # where it is in its file; empty if it is the whole file
    patient: Patient | RefusalError
    cells: Sequence[Cell] = ()  # in a table, the row as it was written
    columns: Columns | None = None  # and the table's columns


def read_patients(
    path: Path,
    inputs: Inputs,
    notify: Notify,
    *,
    labels: Mapping[str, str] | None = None,
    sheet: str = "",
    encoding: str = "",
) -> Iterator[Record]:
    """A faulty record is yielded as its refusal, so that the rest go on. A faulty file raises.

    The options are for tables, where a heading may be an input's label, if `labels` gives it.
    """
    suffix = path.suffix.lower()
    if suffix in tables.SUFFIXES:
        return read_table(path, inputs, notify, labels=labels, sheet=sheet, encoding=encoding)
    if suffix in (".jsonl", ".ndjson"):
        return _json_lines(path)
    if suffix == ".json":
        return _one_or_many(_json_file(path), path)
    if suffix in (".yaml", ".yml"):
        return _one_or_many(_yaml_file(path, inputs), path)
    raise FileError(f"cannot tell what {path} holds; its name must end in .json, .yaml, .jsonl, .csv, .tsv or .xlsx")


def typed(written: object, inputs: Inputs) -> object:
    """Type a patient read from YAML, where every value is still text."""
    if not isinstance(written, dict):
        return written
    return {
        name: from_text(value, inputs[name]) if name in inputs and isinstance(value, str) else value
        for name, value in written.items()
    }


def _patient(fields: object) -> Patient | RefusalError:
    if not isinstance(fields, dict):
        return RefusalError([Violation("patient", 'it must be an object of inputs, such as {"age": 72}')])
    identifier = fields.pop("id", None)
    if isinstance(identifier, bool | list | dict):
        return RefusalError([Violation("id", "it must be text or a number")])
    reference = "" if identifier is None else str(identifier)
    if isinstance(fields, _Object) and fields.repeated:
        return RefusalError([Violation(shortened(name), "it is given twice") for name in fields.repeated], reference)
    return Patient(fields, reference)


def _one_or_many(content: object, path: Path) -> Iterator[Record]:
    if content is None:
        raise FileError(f"{path} is empty")
    if isinstance(content, list):
        return (Record(f"item {index}", _patient(each)) for index, each in enumerate(content, start=1))
    return iter([Record("", _patient(content))])


class _Object(dict[str, object]):
    """A JSON object that remembers repeated keys, of which `json` would keep the last in silence."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        self.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]


def _parse_json(text: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=_Object)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _json_file(path: Path) -> object:
    with opened(path) as file:
        text = file.read(MAX_JSON_BYTES + 1)
    if len(text) > MAX_JSON_BYTES:
        raise FileError(f"{path} is over {MAX_JSON_BYTES:,} bytes; put many patients in JSON Lines or CSV")
    try:
        return _parse_json(text) if text.strip() else None
    except ValueError as error:
        raise FileError(f"{path} is not valid JSON: {error}") from None


def _json_lines(path: Path) -> Iterator[Record]:
    with opened(path) as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            try:
                patient = _patient(_parse_json(line))
            except ValueError as error:
                cause = f"{error.msg} at column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
                patient = RefusalError([Violation("patient", f"it is not valid JSON: {cause}")])
            yield Record(f"line {number}", patient)


def _yaml_file(path: Path, inputs: Inputs) -> object:
    problems: list[Problem] = []
    root = read_yaml(path, problems)
    if problems or root is None:
        raise PackError(problems)
    content = root.plain()
    return [typed(each, inputs) for each in content] if isinstance(content, list) else typed(content, inputs)


def read_table(
    path: Path,
    inputs: Inputs,
    notify: Notify,
    *,
    labels: Mapping[str, str] | None = None,
    sheet: str = "",
    encoding: str = "",
    content: bytes | None = None,
) -> Iterator[Record]:
    names = [*inputs, *(labels or {}).values()]
    with tables.open_table(path, names, notify, sheet=sheet, encoding=encoding, content=content) as table:
        columns = Columns(table, inputs, others=["id"], labels=labels)
        if columns.unused:
            notify(f"not inputs, so not used: {tables.quoted(columns.unused)}")
        if columns.added:
            notify("the findings of an earlier run are passed over")
        for row in table:
            reference = row.cells.get("id", "").strip()
            try:
                patient: Patient | RefusalError = Patient(columns.inputs(row), reference)
            except RefusalError as refusal:
                patient = RefusalError(refusal.violations, reference)
            yield Record(f"line {row.line}", patient, row.written, columns)
