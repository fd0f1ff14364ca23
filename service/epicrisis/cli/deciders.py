"""A pack to decide with: in this process, or on a running service."""

import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import groupby, tee
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from epicrisis.decision import Patient
from epicrisis.language.folders import pack_name
from epicrisis.language.types import Kind, Type
from epicrisis.records.patients import Record
from epicrisis.records.results import Answer

if TYPE_CHECKING:
    from epicrisis.v1.decision_pb2 import ValueType


class Source(NamedTuple):
    inputs: Mapping[str, Type]
    labels: Mapping[str, str]  # of the inputs
    findings: Mapping[str, Type]  # those to show
    decide_many: Callable[..., Iterator[Answer]]

    def answers(self, records: Iterator[Record], **options: bool) -> Iterator[tuple[Record, Answer]]:
        """Each record's answer, in the file's order. A record that could not be read keeps its place."""
        for readable, run in groupby(records, lambda record: isinstance(record.patient, Patient)):
            behind, ahead = tee(run)
            patients = (record.patient for record in ahead)
            answers = self.decide_many(patients, **options) if readable else cast(Iterator[Answer], patients)
            yield from zip(behind, answers, strict=True)


@contextmanager
def local(name: str, working: bool, research: bool) -> Iterator[Source]:
    from epicrisis.catalog import load

    decider = load(name, research=research)
    pack = decider.pack
    yield Source(
        pack.input_types,
        {name: each.subject.title for name, each in pack.inputs.items()},
        {name: each.subject.type for name, each in pack.findings.items() if working or not each.working},
        decider.decide_many,
    )


@contextmanager
def remote(
    name: str, working: bool, address: str, tls: bool, ca: Path | None, certificate: Path | None, key: Path | None
) -> Iterator[Source]:
    from epicrisis.client import Client

    name = pack_name(Path(name)) if Path(name).is_dir() else name
    token = os.environ.get("EPICRISIS_TOKEN")  # other users can read a command line
    with Client(address, tls=tls, ca=ca, certificate=certificate, key=key, token=token) as client:
        pack = client.describe_pack(name)
        yield Source(
            {each.name: _type(each.type) for each in pack.inputs},
            {each.name: each.title for each in pack.inputs},
            {each.name: _type(each.type) for each in pack.findings if working or not each.working},
            partial(client.decide_many, name),
        )


def _type(described: "ValueType") -> Type:
    low = described.minimum if described.HasField("minimum") else -math.inf
    high = described.maximum if described.HasField("maximum") else math.inf
    return Type(cast(Kind, described.kind), described.unit, low, high, tuple(described.choices))
