"""Chooses among an input's results as a clinician would: the latest, and one study's together."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from epicrisis.fhir.dates import When
from epicrisis.fhir.ledger import Ledger
from epicrisis.fhir.results import STANDINGS, Result
from epicrisis.fhir.values import UnusableError, plausible
from epicrisis.language.units import conversion

Results = Mapping[str, Sequence[Result]]  # by input

_ROUNDING = 0.005  # one measurement in two units differs by less than this share


class Study(NamedTuple):
    when: When
    results: Results
    chosen: Mapping[str, Result]


def choose_study(title: str, results: Results, ledger: Ledger, day: date) -> Study | None:
    """Take the results of the latest study, and no other's."""
    results = {name: in_date(each, ledger, day) for name, each in results.items()}
    found = [result for each in results.values() for result in each]
    if not found:
        return None
    if given := [name for name in results if name in ledger.given]:
        _keep(found, lambda _: False, ledger, f"the request gives `{given[0]}`, which may not be from {title} here")
        return None
    newest = max(found, key=_recency)
    reports = {each.report for each in found if each.report and each.when.same_visit(newest.when)}

    def belongs(result: Result) -> bool:
        return result.report in reports or result.when.same_visit(newest.when)

    reason = f"it is not from {title} of {newest.when}, which is the latest"
    results = {name: _keep(each, belongs, ledger, reason) for name, each in results.items()}
    chosen = {name: result for name, each in results.items() if (result := choose(each, ledger, day))}
    return Study(newest.when, results, chosen) if chosen else None


def in_date(results: Sequence[Result], ledger: Ledger, day: date) -> list[Result]:
    kept = []
    for result in results:
        if fault := result.when.outside(day, ledger.records[result.hit.input].within):
            ledger.set_aside(result.hit.input, result.entry, fault, result.when)
        else:
            kept.append(result)
    return kept


def choose(results: Sequence[Result], ledger: Ledger, day: date) -> Result | None:
    """Take one of an input's results, unless they leave its value in doubt."""
    if not results:
        return None
    name = results[0].hit.input
    take = ledger.records[name].take
    if not ledger.records[name].part_of:
        newest = max(results, key=_recency).when
        results = _keep(results, lambda each: not each.when.surely_before(newest), ledger, "there is a later result")
    results = _standing(results, ledger, by_site=bool(take))
    if any(each.doubt for each in results) or not (take or _agree(results)):
        for each in results:
            ledger.set_aside(name, each.entry, each.doubt or "another result of that time leaves the value in doubt")
        return None
    if take:
        best = (min if take == "lowest" else max)(results, key=lambda each: (each.value, each.entry.id))
    else:
        best = max(results, key=_recency)
    reason = f"the {take} result counts" if take else "it repeats the result that was taken"
    _keep(results, lambda each: each.entry.name == best.entry.name, ledger, reason)
    return _take(best, ledger, day)


def _recency(result: Result) -> tuple[float, str]:
    return result.when.order, result.entry.id  # so that the bundle's order never matters


def _keep(results: Sequence[Result], wanted: Callable[[Result], bool], ledger: Ledger, reason: str) -> list[Result]:
    kept = []
    for result in results:
        if wanted(result):
            kept.append(result)
        else:
            ledger.set_aside(result.hit.input, result.entry, reason, result.when)
    return kept


def _standing(results: Sequence[Result], ledger: Ledger, *, by_site: bool) -> list[Result]:
    """A correction replaces a final result, and that a preliminary one, but never the other side's."""

    def site(result: Result) -> object:
        return by_site and (result.hit.side or (result.hit.site, result.when))

    best: dict[object, int] = defaultdict(int)
    for result in results:
        best[site(result)] = max(best[site(result)], STANDINGS[result.status])
    reason = "a final or corrected result replaces it"
    return _keep(results, lambda each: STANDINGS[each.status] == best[site(each)], ledger, reason)


def _agree(results: Sequence[Result]) -> bool:
    values = {result.value for result in results}
    numbers = [value for value in values if isinstance(value, float)]
    return len(values) == 1 or bool(numbers and math.isclose(min(numbers), max(numbers), rel_tol=_ROUNDING))


def _take(result: Result, ledger: Ledger, day: date) -> Result | None:
    name, value = result.hit.input, result.value
    assert value is not None
    remarks = [result.hit.side, f"dated {result.when}", "preliminary" * (result.status == "preliminary")]
    if ledger.records[name].advances and isinstance(value, float) and result.when.first < day:
        accepts = ledger.pack.inputs[name].accepts
        per_day, _ = conversion("d", accepts.unit) or (math.nan, 0)
        try:
            if result.when.first != result.when.last:
                raise UnusableError("its day is not known, so it cannot be brought forward")
            value += (day - result.when.first).days * per_day
            value = plausible(value // 1 if accepts.kind == "integer" else value, accepts)
        except UnusableError as error:
            ledger.set_aside(name, result.entry, str(error))
            return None
        remarks.append(f"brought forward to {day}")
    ledger.take(name, value, [result.entry], ", ".join(filter(None, remarks)))
    return result
