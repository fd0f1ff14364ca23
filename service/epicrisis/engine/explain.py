"""Puts a decided expression into words, with the patient's own values.

A condition becomes the clauses that settled it ("the age, 72 years, is at least 65"). Any other expression becomes its
working ("0.2 × weight (58 kg)"), and adds a clause for each turn that it took. The turns are those that evaluating the
same expression left in the memory.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.memory import Memory
from epicrisis.engine.outcome import DECIDED, NOT_APPLICABLE
from epicrisis.engine.templates import Piece, Working, assembled, literal, value_of
from epicrisis.language.expressions import MIRRORED, Constant, Expression, Name, Operation
from epicrisis.precision import compare
from epicrisis.wording import PROBABILITY, ROUNDING, listing, quantity, sentence, shown

Grounds = Callable[[Memory], list[str]]  # the list may be shared, so it is never changed

_LONGEST_RETOLD = 4  # clauses of another finding; past that, its name stands for them

# How to say a comparison when the left is below, at and above the right, so that it reads as the rule or its opposite.
_SIDES = {
    "<": ("below", "at least", "at least"),
    ">=": ("below", "at least", "at least"),
    "<=": ("at most", "at most", "above"),
    ">": ("at most", "at most", "above"),
    "==": ("not", "exactly", "not"),
    "!=": ("not", "exactly", "not"),
}
_INFIX = {"+": ("+", 1), "-": ("−", 1), "*": ("×", 2), "/": ("/", 2), "**": ("^", 4)}
_NEGATION = 3
_SPOKEN = {
    "min": "the lowest of",
    "max": "the highest of",
    "lowest_known": "the lowest of",
    "highest_known": "the highest of",
    "mean": "the mean of",
}
PHRASES = {
    "normal_cdf": "the share of a normal distribution below {}",
    "length": "the length of {}",
    "where_highest": "the place of the highest of {}",
    "where_lowest": "the place of the lowest of {}",
    "pulse_beats": "the whole, clean beats in {}",
    "pulse_rate": "the beats a minute in {}",
    "pulse_peak": "the peak of the typical beat in {}",
    "pulse_end": "the end of the typical beat in {}",
    "pulse_mean": "the mean of the typical beat in {}",
    "pulse_window": "{0} from its first clean beat, at {2} Hz",
}


def joined(clauses: Sequence[str]) -> str:
    distinct = dict.fromkeys(clauses)
    return (", and " if len(distinct) < 3 else "; ").join(distinct)


def stated(clauses: Sequence[str]) -> str:
    """`joined`, as a sentence. Every rule that answers comes here, mostly with one clause or two."""
    match clauses:
        case [only]:
            return sentence(only)
        case [first, second] if first != second:
            return sentence(f"{first}, and {second}")
    return sentence(joined(clauses))


def grounds(condition: Expression) -> Grounds:
    if isinstance(condition, Constant):
        return lambda _: [f"the pack says {condition.text}"]
    if isinstance(condition, Name):
        return _Stated(condition).clauses
    operator, operands = condition.operator, condition.operands
    if operator == "not":
        return grounds(operands[0])
    if operator in ("and", "or"):
        return _Connective(condition).clauses
    if operator in ("known", "applies"):
        return _presence(operator, operands[0])
    if operator in _SIDES and operands[0].type.numeric:
        return _comparison(operator, *operands)
    if operator in _SIDES and operands[0].type.choices and (type(operands[0]), type(operands[1])) == (Name, Constant):
        return _mention(operands[0])
    parts = [_mention(operand) for operand in operands] if operator in _SIDES else [_turns(condition)]
    return lambda memory: together(parts, memory) or ["the pack says so"]


def together(parts: Sequence[Grounds], memory: Memory) -> list[str]:
    clauses = []
    for part in parts:
        clauses += part(memory)
    return clauses


class _Stated:
    """A condition by its name. The commonest parts are classes, as closures' cells crowd the processor's cache."""

    __slots__ = ("_if_false", "_if_true", "_name", "_retells")

    def __init__(self, name: Name) -> None:
        self._name = name.name
        self._if_true = name.if_true or f"{name.label} is true"
        self._if_false = name.if_false or f"{name.label} is false"
        self._retells = (not name.if_false, not name.if_true)

    def clauses(self, memory: Memory) -> list[str]:
        value = memory[self._name].value
        if self._name in memory.clauses and self._retells[value]:
            retold = memory.clauses[self._name]
            if len(retold) <= _LONGEST_RETOLD:
                return retold
        return [self._if_true if value else self._if_false]


def _is_guard(condition: Expression) -> bool:
    """In `known(x) and x > 1`, that x is known goes without saying."""
    return isinstance(condition, Operation) and condition.operator in ("known", "applies")


class _Connective:
    __slots__ = ("_parts", "_telling", "_turn")

    def __init__(self, condition: Operation) -> None:
        self._turn = id(condition)
        self._parts = tuple(map(grounds, condition.operands))
        telling = [condition.operator == "or" or not _is_guard(operand) for operand in condition.operands]
        self._telling = self._parts if all(telling) else tuple(compress(self._parts, telling)) or self._parts

    def clauses(self, memory: Memory) -> list[str]:
        taken = memory.turns.get(self._turn)
        if taken is not None:
            return self._parts[taken](memory)
        clauses = []  # as `together`, without a call for each rule
        for part in self._telling:
            clauses += part(memory)
        return clauses


def _label(expression: Expression) -> str:
    return expression.label if isinstance(expression, Name) else "the value"


def _presence(function: str, operand: Expression) -> Grounds:
    evaluate, label = evaluator(operand), _label(operand)
    if function == "known":
        return lambda memory: [f"{label} is {'known' if evaluate(memory).status is DECIDED else 'not known'}"]
    return lambda memory: [f"{label} {'does not apply' if evaluate(memory).status is NOT_APPLICABLE else 'applies'}"]


def _mention(operand: Expression) -> Grounds:
    """One side of an equality between choices or between conditions."""
    if isinstance(operand, Constant):
        return lambda _: []
    if operand.type.kind == "boolean":
        return grounds(operand)
    if isinstance(operand, Name):
        return lambda memory: [f"{operand.label} is {memory.shown[operand.name]}"]
    return _turns(operand)


def _turns(expression: Operation) -> Grounds:
    """An `if` or a `first_known` whose value is not a number: the way it went, then what it arrived at."""
    choose = _chosen(expression)
    branches = {index: _mention(operand) for index, operand in _branches(expression)}

    def explain(memory: Memory) -> list[str]:
        clauses: list[str] = []
        taken = choose(memory, clauses)
        return clauses + branches[taken](memory)

    return explain


def _branches(expression: Operation) -> list[tuple[int, Expression]]:
    return list(enumerate(expression.operands))[1 if expression.operator == "if" else 0 :]


def _chosen(expression: Operation) -> Callable[[Memory, list[str]], int]:
    """Find which operand of an `if` or a `first_known` gave the value, and add why to the clauses."""
    turn, why = id(expression), grounds(expression.operands[0]) if expression.operator == "if" else None
    guard = _is_guard(expression.operands[0])

    def choose(memory: Memory, clauses: list[str]) -> int:
        taken = memory.turns[turn] or 0
        if not why:
            clauses += [f"{_label(operand)} is not known" for operand in expression.operands[:taken]]
        elif not (guard and taken == 1):
            clauses += why(memory)
        return taken

    return choose


def passed_on(expression: Expression) -> Callable[[Memory], str]:
    """Find the name whose value an expression gives unchanged, if there is one."""
    if isinstance(expression, Operation) and expression.operator in ("if", "first_known"):
        turn, branches = id(expression), {index: passed_on(operand) for index, operand in _branches(expression)}
        return lambda memory: branches[memory.turns[turn] or 0](memory)
    name = expression.name if isinstance(expression, Name) else ""
    return lambda _: name


def measured(expression: Expression) -> Callable[[Memory, Sequence[float], list[str]], str]:
    """Name a number and give its value, with enough digits to show its side of each boundary: "the age, 72 years"."""
    evaluate, unit = evaluator(expression), expression.type.unit
    describe = (lambda *_: expression.label) if isinstance(expression, Name) else working(expression)

    def explain(memory: Memory, boundaries: Sequence[float], clauses: list[str]) -> str:
        outcome = evaluate(memory)
        told = f"{describe(memory, clauses)}, {quantity(outcome.value, unit, boundaries)}"
        return f"{told} at {outcome.detail}" if outcome.detail else told

    return explain


def limit(value: float, numeral: str, unit: str) -> str:
    """A boundary as the pack writes it, unless values are shown as percentages."""
    return quantity(value, unit) if unit == PROBABILITY else numeral


def _comparison(operator: str, left: Expression, right: Expression) -> Grounds:
    if isinstance(left, Constant) and not isinstance(right, Constant):
        return _comparison(MIRRORED[operator], right, left)
    if isinstance(left, Name) and isinstance(right, Constant):
        return _named_threshold(left, operator, right)
    evaluate_left, evaluate_right = evaluator(left), evaluator(right)
    subject, other, sides = measured(left), measured(right), _SIDES[operator]
    fixed = limit(float(right.value), right.text, left.type.unit) if isinstance(right, Constant) else ""

    def explain(memory: Memory) -> list[str]:
        value, boundary = evaluate_left(memory).value, evaluate_right(memory).value
        clauses: list[str] = []
        side = sides[compare(value, boundary) + 1]
        # When both are printed short, each must stay on its own side of the middle.
        apart = (boundary if fixed or not compare(value, boundary) else (value + boundary) / 2,)
        told = f"{subject(memory, apart, clauses)}, is {side} {fixed or other(memory, apart, clauses)}"
        return [told, *clauses]

    return explain


@lru_cache(maxsize=1024)
def _named_threshold(name: Name, operator: str, constant: Constant) -> Grounds:
    """The commonest comparison, shared as its evaluator is."""
    return _Threshold(name, _SIDES[operator], constant).clauses


class _Threshold:
    __slots__ = ("_label", "_limit", "_name", "_sides", "_unit", "_written")

    def __init__(self, name: Name, sides: Sequence[str], constant: Constant) -> None:
        self._name, self._label, self._unit, self._sides = name.name, name.label, name.type.unit, sides
        self._limit = float(constant.value)
        self._written = limit(self._limit, constant.text, self._unit)

    def clauses(self, memory: Memory) -> list[str]:
        outcome = memory[self._name]
        if abs(difference := outcome.value - self._limit) > ROUNDING:
            value, side = memory.shown[self._name], self._sides[0 if difference < 0 else 2]
        else:
            value, side = quantity(outcome.value, self._unit, [self._limit]), self._sides[compare(difference, 0) + 1]
        site = outcome.detail and f" at {outcome.detail}"
        return [f"{self._label}, {value}{site}, is {side} {self._written}"]


def working(expression: Expression, precedence: int = 0) -> Working:
    return assembled(pieces(expression, precedence))


def pieces(expression: Expression, precedence: int = 0) -> list[Piece]:
    if isinstance(expression, Constant):
        text = shown(expression.value) if isinstance(expression.value, str) else expression.text
        return [literal(f"({text})" if text.startswith("-") and precedence > 1 else text)]
    if isinstance(expression, Name):
        return [f"{literal(expression.bare_label)} ({value_of(expression.name)})"]
    operator, operands = expression.operator, expression.operands
    if operator in _INFIX:
        symbol, binding = _INFIX[operator]
        inner = [*pieces(operands[0], binding + (operator == "**")), f" {symbol} ", *pieces(operands[1], binding + 1)]
        return ["(", *inner, ")"] if binding < precedence else inner
    if operator in ("if", "first_known"):
        choose = _chosen(expression)
        branches = {index: working(operand, precedence) for index, operand in _branches(expression)}
        return [lambda memory, clauses: branches[choose(memory, clauses)](memory, clauses)]
    if operator == "count":
        return pieces(operands[0]) if len(operands) == 1 and isinstance(operands[0], Name) else [_tally(expression)]
    if operator in _SPOKEN:
        return _summary(expression, precedence)
    if operator == "at":
        places = listing(each.text for each in operands[1:] if isinstance(each, Constant))
        return [*pieces(operands[0], _NEGATION), f" at {places}"]
    if operator in PHRASES:
        parts = [working(operand) for operand in operands]
        return [lambda memory, clauses: PHRASES[operator].format(*(part(memory, clauses) for part in parts))]
    if operator == "negate":
        inner = ["−", *pieces(operands[0], _NEGATION)]
        return ["(", *inner, ")"] if precedence > 1 else inner
    return [f"{operator}(", *pieces(operands[0]), ")"]


def _tally(expression: Operation) -> Working:
    parts = [(evaluator(operand), grounds(operand)) for operand in expression.operands]

    def explain(memory: Memory, clauses: list[str]) -> str:
        holding = [why for evaluate, why in parts if evaluate(memory).value]
        clauses += [clause for why in holding for clause in why(memory)]
        return f"({len(holding)} of {len(parts)} items)"

    return explain


def _summary(expression: Operation, precedence: int) -> list[Piece]:
    parts = [(evaluator(operand), working(operand), _label(operand)) for operand in expression.operands]
    words = _SPOKEN[expression.operator]

    def explain(memory: Memory, clauses: list[str]) -> str:
        known, absent = [], []
        for evaluate, tell, label in parts:
            if evaluate(memory).status is DECIDED:
                known.append(tell(memory, clauses))
            else:
                absent.append(label)
        if absent:
            clauses.append(f"{listing(absent)} {'is' if len(absent) == 1 else 'are'} not known")
        return known[0] if len(known) == 1 and absent else f"{words} {listing(known)}"

    return ["(", explain, ")"] if precedence else [explain]
