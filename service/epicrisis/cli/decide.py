"""`epicrisis decide`"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain, tee
from pathlib import Path
from typing import Annotated, cast

import typer

from epicrisis.cli.options import PACK_HELP, Research
from epicrisis.cli.screen import print_decision, print_row
from epicrisis.decision import Decision, Patient, RefusalError
from epicrisis.errors import EpicrisisError
from epicrisis.language.folders import pack_name
from epicrisis.language.types import Kind, Type
from epicrisis.messages import as_json
from epicrisis.records.patients import Record, read_patients
from epicrisis.wording import counted

Answer = Decision | RefusalError
DecideMany = Callable[..., Iterator[Answer]]
Source = tuple[Mapping[str, Type], DecideMany]


def decide(
    pack: Annotated[str, typer.Argument(help=PACK_HELP)],
    file: Annotated[Path, typer.Argument(help="One patient (JSON, YAML) or a table (CSV, TSV, JSON Lines).")],
    json_lines: Annotated[bool, typer.Option("--json", help="Print one Decision a line, as JSON.")] = False,
    server: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Ask a running service.")] = None,
    research: Research = False,
    everything: Annotated[bool, typer.Option("--all", help="Show working values and every question too.")] = False,
    drivers: Annotated[
        bool | None, typer.Option(help="Say what drove each model. By default, only when showing one patient.")
    ] = None,
) -> None:
    """Decide one patient, or every row of a table."""
    if server and research:
        _note("the service's own --research settles what it withholds")
    with _remote(server, pack) if server else _local(pack, research) as (inputs, decide_many):
        records = read_patients(file, inputs, _note)
        first = next(records, None)
        if first is None:
            raise EpicrisisError(f"{file} holds no patients")
        alone = not first.place
        drivers = alone and not json_lines if drivers is None else drivers
        answers = _answers(chain([first], records), partial(decide_many, drivers=drivers))
        if alone:
            _print_only_patient(next(answers)[1], file, json_lines, everything)
        else:
            _print_table(answers, json_lines)


def _note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


@contextmanager
def _local(pack: str, research: bool) -> Iterator[Source]:
    from epicrisis.catalog import load

    decider = load(pack, research=research)
    yield decider.pack.input_types, decider.decide_many


@contextmanager
def _remote(address: str, pack: str) -> Iterator[Source]:
    from epicrisis.client import Client

    name = pack_name(Path(pack)) if Path(pack).is_dir() else pack
    with Client(address) as client:
        described = client.describe_pack(name).inputs
        inputs = {each.name: Type(cast(Kind, each.type.kind), choices=tuple(each.type.choices)) for each in described}
        yield inputs, partial(client.decide_many, name)


def _answers(records: Iterator[Record], decide_many: DecideMany) -> Iterator[tuple[str, Answer]]:
    """Each record's answer, in the file's order. A record that could not be read keeps its place."""
    records, ahead = tee(records)
    answers = decide_many(record.patient for record in ahead if isinstance(record.patient, Patient))
    for place, patient in records:
        yield place, next(answers) if isinstance(patient, Patient) else patient


def _json_line(place: str, answer: Answer) -> dict[str, object]:
    if isinstance(answer, Decision):
        return as_json(answer)
    violations = [violation._asdict() for violation in answer.violations]
    return {"reference": answer.reference, "error": f"{place}: {answer}", "violations": violations}


def _print_only_patient(answer: Answer, file: Path, json_lines: bool, everything: bool) -> None:
    if isinstance(answer, RefusalError):
        faults = "".join(f"\n  {field}: {description}" for field, description in answer.violations)
        raise EpicrisisError(f"the patient in {file} was refused{faults}")
    if json_lines:
        print(json.dumps(as_json(answer)))
    else:
        print_decision(answer, everything)


def _print_table(answers: Iterable[tuple[str, Answer]], json_lines: bool) -> None:
    decided = refused = 0
    for place, answer in answers:
        decided += isinstance(answer, Decision)
        refused += isinstance(answer, RefusalError)
        if json_lines:
            print(json.dumps(_json_line(place, answer)))
        else:
            print_row(place, answer)
    if refused or not json_lines:
        print(f"{counted(decided, 'patient')} decided, {refused:,} refused", file=sys.stderr)
    if refused:
        raise typer.Exit(1)
