"""The solver's reading of a pack must be the engine's, or its proofs would be about some other pack."""

from random import Random

import pytest
import z3

from epicrisis import Status, load
from epicrisis.authoring.coverage import memory_of
from epicrisis.authoring.proofs.translation import Translation
from epicrisis.catalog import pack_folders
from epicrisis.language.kinds.cascade import Cascade
from epicrisis.language.kinds.model import ModelCall
from epicrisis.language.kinds.rules import Rules
from tests.generated import PackMaker, some_inputs

FUNCTIONS = """
f0: {formula: 'floor(x / 3) + abs(y) - mean(x, y, n)'}
f1: {formula: x ** 2 - y ** -1}
f2: {formula: 'x * 0.1 * 3 == x * 0.3 and a != b and -n not in [-1, -2]'}
f3: {formula: applies(ln(x)) and applies(sqrt(y))}
f4: {fuzzy: {p: {over: x, trapezoid: [2, 4, 9, 20]}, q: {over: y, triangle: [5, 30, 30]}}}
"""
SHAPES = """
f0:
  space: [x, y]
  fuzzy:
    p: {near: [{polygon: [[0, 0], [9, 1], [4, 4], [2, 9]]}, {line: [[0, -9], [1, -7]]}], triangle: [0, 0, 3]}
    q: {near: [{polyline: [[-9, 0], [-5, 5], [-5, 5], [0, 9]]}, {point: [8, 8]}], triangle: [0, 0, 3]}
f1: {fuzzy: {p: {over: x, gaussian: {centre: 1, width: 1}}, q: {over: y, sigmoid: {centre: 0, slope: -5}}}}
f2: {formula: exp(x) + 2 ** y + normal_cdf(x) + sqrt(n) ** 1.5}
"""


def is_equal(term, value, symbols):
    if isinstance(value, tuple):
        return symbols.true
    if not isinstance(value, float):
        return term.value == symbols.constant(value)
    return z3.Abs(term.value - symbols.constant(value)) <= symbols.constant(1e-9 * (1 + abs(value)))


def is_as_the_engine_has_it(translation, name, memory):
    term, outcome, finding = translation.terms[name], memory[name], translation.pack.findings.get(name)
    if outcome.status is Status.UNKNOWN:
        return term.unknown & (term.excluded == outcome.may_not_apply)
    if outcome.status is Status.NOT_APPLICABLE:
        return term.not_applicable
    same = term.decided & is_equal(term, outcome.value, translation.symbols)
    if finding and isinstance(finding.body, Rules | Cascade):
        way = translation.ways[name][memory.answered_by.get(name)]
        return same & (way.wins if isinstance(finding.body, Cascade) else way.holds)
    return same


def hold_equal(decider, patients):
    """The engine's outcome is always one that the solver allows, and the only one where nothing is approximated."""
    pack, translation = decider.pack, Translation(decider.pack)
    symbols, solver = translation.symbols, z3.SimpleSolver(ctx=translation.symbols.context)
    exact = [name for name in pack.order if not translation.premises_of(translation.behind(name).order).approximated]
    solver.add(translation.premises_of(pack.order).facts)
    models = [name for name, finding in pack.findings.items() if isinstance(finding.body, ModelCall)]
    for patient in patients:
        memory, sent = memory_of(decider, patient), translation.sent
        solver.push()
        solver.add([term.unknown == (name not in patient) for name, term in sent.items()])
        given = {name: value for name, value in patient.items() if not isinstance(value, list)}
        solver.add([sent[name].value == symbols.constant(value) for name, value in given.items()])
        if memory is None:
            assert solver.check() == z3.unsat or len(given) < len(patient), patient
        else:
            ran = [name for name in models if name in memory and memory[name].status is Status.DECIDED]
            solver.add([translation.terms[name].value == symbols.constant(memory[name].value) for name in ran])
            names = [name for name in memory if memory[name].status is not Status.NOT_NEEDED]
            agreed = {name: is_as_the_engine_has_it(translation, name, memory) for name in names}
            assert solver.check(z3.And(*agreed.values())) == z3.sat, patient
            assert solver.check(~z3.And(symbols.true, *(agreed[name] for name in names if name in exact))) == z3.unsat
        solver.pop()


def some_patients(decider, count):
    random = Random(0)
    return [some_inputs(decider, decider.pack.inputs, random) for _ in range(count)]


@pytest.mark.parametrize("seed", range(25))
def test_on_a_generated_pack(pack, seed):
    decider = PackMaker(Random(seed), pack).write().load()
    hold_equal(decider, some_patients(decider, 15))


@pytest.mark.parametrize("folder", pack_folders(), ids=lambda folder: folder.name)
def test_on_a_shipped_pack(folder):
    decider = load(folder, research=True)
    hold_equal(decider, some_patients(decider, 8))


@pytest.mark.parametrize("findings", [FUNCTIONS, SHAPES], ids=["functions", "shapes"])
def test_on_what_the_generated_packs_lack(pack, findings):
    random = Random(0)
    numbers = [{"x": random.randint(-24, 24) / 2, "y": random.randint(-12, 12), "n": n % 4} for n in range(60)]
    hold_equal(pack.load(findings), [each | {"a": each["n"] > 1, "b": True} for each in numbers])
