"""The ways from one number to the classes that rest on it. Along a route, only what the number moves is fired again."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from epicrisis.engine.chaining import IndexedEngine, RuleBase
from epicrisis.engine.compiler import compile_steps
from epicrisis.engine.memory import Memory
from epicrisis.engine.outcome import DECIDED, UNKNOWN, Outcome
from epicrisis.engine.plan import Plan
from epicrisis.engine.what_if.switches import Course, Switches
from epicrisis.language.expressions import names_in
from epicrisis.language.pack import Input


class Route:
    def __init__(self, plan: Plan, moving: str, classes: Sequence[str], course: Course) -> None:
        constraints = tuple(each for each in plan.pack.constraints if moving in names_in(each.refuse))
        part = plan.pack.only([*classes, *names_in(*(each.refuse for each in constraints))])
        self.classes = classes
        self.course = course
        self.switches = Switches(replace(part, constraints=constraints), moving)
        self._moving = moving
        # All else keeps the patient's outcome, so it stands as an input. A cascade may now reach another model.
        stale = {name for name in part.order if plan.reads[name] & plan.bits[moving] or name in plan.on_demand}
        subjects = {name: part[name].subject for name in part.order if name not in stale}
        kept = {name: Input(subject, (), subject.type, "", None) for name, subject in subjects.items()}
        findings = {name: each for name, each in part.findings.items() if name in stale}
        self._plan = Plan(replace(part, inputs={**part.inputs, **kept}, findings=findings), research=True)
        self._assumed = [name for name in part.inputs if name in stale and name != moving]
        self._rule_base = RuleBase(compile_steps(self._plan))

    def run(self, patient: Memory, given: Collection[str], value: float) -> Memory:
        memory = Memory({name: patient[name] for name in self._plan.pack.inputs}, self._plan.show)
        memory.shown |= patient.shown
        memory.hold(self._moving, Outcome(DECIDED, value))
        for name in self._assumed:
            if name not in given:
                memory[name] = Outcome(UNKNOWN, blocking=self._plan.bits[name])
        IndexedEngine(self._rule_base, memory).chain()
        return memory


def routes_to(classes: Sequence[str], moving: str, plan: Plan) -> list[Route]:
    """Classes share a route, except where it runs through models, which are too slow to run for another's sake."""
    hardest = Switches(plan.pack.only(classes), moving).hardest
    courses = {name: max(hardest[name], Course.ONE_WAY) for name in classes if hardest[name]}
    routes = [Route(plan, moving, [name], course) for name, course in courses.items() if course is Course.MODELLED]
    for course in (Course.ONE_WAY, Course.CURVED):
        alike = [name for name in courses if courses[name] is course]
        routes += [Route(plan, moving, alike, course)] if alike else []
    return routes
