"""Checks a recipe's tasks and simulator against the pack whose inputs and formulas they use."""

import re
from collections.abc import Collection
from dataclasses import replace

from epicrisis.language.bands import Band
from epicrisis.language.expressions import Name
from epicrisis.language.kinds.classify import Classify
from epicrisis.language.pack import Pack
from epicrisis.language.problems import Code, Problem
from epicrisis.language.source import Node
from epicrisis.wording import listing, suggestion
from epicrisis_training.estimators.choices import DISCRIMINANT, ESTIMATORS
from epicrisis_training.recipe_spec import LearnerSpec, RecipeSpec, SimulatorSpec, TaskSpec
from epicrisis_training.task import Kind, Learner, Task, kind_of

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,30}")
_NUMBERS = ("number", "integer")
_SCALARS = (*_NUMBERS, "boolean", "choice")
_MOST_TERMS = 90  # a longer sum would pass the limit on an expression's depth


class RecipeChecker:
    def __init__(self, pack: Pack, recipe: RecipeSpec, problems: list[Problem]) -> None:
        self._pack = pack
        self._recipe = recipe
        self._problems = problems

    def _report(self, code: Code, message: str, node: Node, advice: str = "") -> None:
        self._problems.append(Problem(code, message, node.span if node.text else node.key_span, advice))

    def known(self, name: str, node: Node, names: Collection[str], noun: str) -> bool:
        if name not in names:
            advice = suggestion(name, names) or (f"there are {listing(names)}" if 0 < len(names) < 10 else "")
            self._report(Code.UNKNOWN_NAME, f"there is no {noun} `{name}`", node, advice)
        return name in names

    def _name(self, node: Node | None, *kinds: str) -> Name | None:
        if node is None or not self.known(node.text, node, self._pack.order, "input or finding"):
            return None
        subject = self._pack[node.text].subject
        if subject.type.kind not in kinds:
            self._report(Code.TYPE_CLASH, f"`{node.text}` is {subject.type}, which cannot be used here", node)
            return None
        return subject

    def _names(self, node: Node | None, *kinds: str) -> tuple[Name, ...]:
        return tuple(dict.fromkeys(filter(None, [self._name(item, *kinds) for item in (node.items if node else [])])))

    def _identifier(self, name: str, node: Node) -> None:
        if not _NAME.fullmatch(name):
            self._report(Code.BAD_NAME, f"`{name}` cannot name a model", node, "use up to 31 letters, digits and `_`")

    def simulator(self, spec: SimulatorSpec, node: Node) -> None:
        if not self.known(spec.label, node["label"], self._pack.inputs, "input"):
            return
        classes = self._pack.inputs[spec.label].accepts.choices
        for name, sign in spec.signs.items():
            self.known(name, node["signs"][name], self._pack.inputs, "input")
            if len(classes) < 2 or len(sign.chances) != len(classes):
                self._report(Code.BAD_VALUE, f"give one chance for each choice of `{spec.label}`", node["signs"][name])

    def _space(self, spec: TaskSpec, node: Node, label: Name, features: tuple[Name, ...]) -> None:
        classes = label.type.choices
        spaces = [each for each in (*spec.models.values(), *(spec.compare or {}).values()) if each.estimator == "space"]
        for key in () if spaces else node.entries.keys() & {"losses", "priority", "trust"}:
            self._report(Code.UNKNOWN_KEY, f"only a `space` takes `{key}`", node[key])
        for name in spec.losses or ():
            self.known(name, node["losses"][name], classes, "class")
        if spec.priority and sorted(spec.priority) != sorted(classes):
            self._report(Code.BAD_PRIORITY, "a priority lists each class of the label once", node["priority"])
        numbers = sum(each.type.numeric for each in features)
        terms = sum(max(1, len(each.type.choices) - 1) for each in features)
        terms += numbers * (numbers + 1) // 2 if any("quadratic" in each.maps for each in spaces) else 0
        if spaces and not 2 <= terms <= _MOST_TERMS:
            message = f"a space's maps take 2 to {_MOST_TERMS} terms, and these features make {terms}"
            self._report(Code.TOO_LARGE if terms > 2 else Code.BAD_VALUE, message, node["features"])

    def task(self, name: str, spec: TaskSpec, node: Node) -> Task | None:
        self._identifier(name, node)
        given = node.entries.get
        label, features = self._name(node["label"], *_SCALARS), self._names(node["features"], *_SCALARS)
        self._name(given("include"), "boolean")
        self._name(given("via"), *_NUMBERS)
        for feature in spec.clamp if isinstance(spec.clamp, dict) else ():
            self.known(feature, node["clamp"][feature], spec.features, "feature")
        if spec.split.by == "time" and self._recipe.data.reader == "table" and not self._recipe.data.time:
            self._report(
                Code.MISSING_KEY, "a split by time needs `time` under `data`", node["split"], "name its column"
            )
        if label is None:
            return None
        kind = kind_of(label.type)
        for key, needed in (
            ("via", "probability"),
            ("sensitivity", "probability"),
            ("scores", "probability"),
            ("grades", "number"),
        ):
            if key in node.entries and kind != needed:
                self._report(Code.TYPE_CLASH, f"`{key}` does not go with a label that is {label.type}", node[key])
        if kind == "class" and len(spec.models) > 1:
            self._report(Code.BAD_VALUE, "a choice takes one model", node["models"], "put the others under `compare`")
        self._space(spec, node, label, features)
        learners = self._learners(spec, node, label, kind)
        return Task(
            name=name,
            spec=spec,
            label=label,
            features=features,
            models=learners[: len(spec.models)],
            compared=learners[len(spec.models) :],
            scores=self._names(given("scores"), *_NUMBERS),
            by=self._name(node["by"], "choice", "boolean") if spec.by else self._sex(),
            grades=self._grades(node["grades"], label) if spec.grades else (),
            seed=self._recipe.seed,
        )

    def _sex(self) -> Name | None:
        return self._pack["sex"].subject if "sex" in self._pack.order else None

    def _grades(self, node: Node, label: Name) -> tuple[Band, ...]:
        finding = self._pack.findings.get(node.text)
        if finding and isinstance(finding.body, Classify) and finding.body.measure == label:
            return finding.body.bands
        self._report(Code.TYPE_CLASH, f"`grades` should name a finding that classifies `{label.name}`", node)
        return ()

    def _learners(self, task: TaskSpec, node: Node, label: Name, kind: Kind) -> tuple[Learner, ...]:
        written = [(name, spec, node["models"][name]) for name, spec in task.models.items()]
        written += [(name, spec, node["compare"][name]) for name, spec in (task.compare or {}).items()]
        baseline = "linear" if kind == "number" else "logit"
        if not any(spec.estimator == baseline and not spec.cascade for _, spec, _ in written):
            written.append((baseline, LearnerSpec(estimator=baseline), node))
        learners = [each for name, spec, place in written if (each := self._learner(name, spec, place, label, kind))]
        if any(each.choice.fuzzy for each in learners):
            learners.append(Learner("lda", DISCRIMINANT.title, DISCRIMINANT, {}, ()))
        titles = [each.title for each in learners]
        return tuple(
            replace(each, title=f"{each.title} ({each.name})") if titles.count(each.title) > 1 else each
            for each in learners
        )

    def _learner(self, name: str, spec: LearnerSpec, node: Node, label: Name, kind: Kind) -> Learner | None:
        self._identifier(name, node)
        if not self.known(spec.estimator, node.entries.get("estimator", node), ESTIMATORS, "estimator"):
            return None
        choice, classes = ESTIMATORS[spec.estimator], label.type.choices
        for key in spec.settings:
            self.known(key, node[key], choice.defaults, f"{spec.estimator} setting")
        too_many = choice.binary_only and len(classes) > 2 and not spec.cascade
        if choice.fuzzy and (kind != "class" or spec.cascade):
            self._report(Code.TYPE_CLASH, "a space learns a choice, and cannot be a cascade", node)
        elif too_many or not (choice.regressor if kind == "number" else choice.classifier):
            self._report(Code.TYPE_CLASH, f"`{spec.estimator}` cannot learn a label that is {label.type}", node)
        if spec.cascade and sorted(spec.cascade) != sorted(classes):
            advice = f"they are {listing(classes)}" if classes else "a cascade's label is a choice"
            self._report(Code.BAD_VALUE, "a cascade lists each class of the label once", node["cascade"], advice)
        for stage in node["cascade"].items[:-1] if spec.cascade else ():
            self._identifier(f"stage_{stage.text}", stage)
        title = f"cascade of {choice.title}s" if spec.cascade else choice.title
        return Learner(name, title, choice, spec.settings, spec.cascade)
