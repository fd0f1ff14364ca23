"""Puts a decided expression into words, with the patient's own values.

A condition becomes the clauses that settled it ("the age, 72 years, is at least 65"). Any other expression becomes its
working ("0.2 × weight (58 kg)"), and adds a clause for each turn that it took.
"""

from collections.abc import Callable, Sequence

from epicrisis.engine.evaluate import evaluator
from epicrisis.engine.memory import Memory
from epicrisis.engine.outcome import DECIDED, NOT_APPLICABLE, firmest
from epicrisis.language.expressions import Constant, Expression, Name, Operation
from epicrisis.precision import compare
from epicrisis.wording import PROBABILITY, listing, quantity, shown

Grounds = Callable[[Memory], list[str]]
Working = Callable[[Memory, list[str]], str]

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
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_INFIX = {"+": ("+", 1), "-": ("−", 1), "*": ("×", 2), "/": ("/", 2), "**": ("^", 4)}
_NEGATION = 3
_SPOKEN = {
    "min": "the lowest of",
    "max": "the highest of",
    "lowest_known": "the lowest of",
    "highest_known": "the highest of",
    "mean": "the mean of",
}
_PHRASES = {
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
    distinct = list(dict.fromkeys(clauses))
    return ", and ".join(distinct) if len(distinct) < 3 else "; ".join(distinct)


def grounds(condition: Expression) -> Grounds:
    if isinstance(condition, Constant):
        return lambda _: [f"the pack says {condition.text}"]
    if isinstance(condition, Name):
        return lambda memory: _stated(condition, memory)
    operator, operands = condition.operator, condition.operands
    if operator == "not":
        return grounds(operands[0])
    if operator in ("and", "or"):
        return _connective(operands, decisive=operator == "or")
    if operator in ("known", "applies"):
        return _presence(operator, operands[0])
    if operator in _SIDES and operands[0].type.numeric:
        return _comparison(operator, *operands)
    parts = [_mention(operand) for operand in operands] if operator in _SIDES else [_turns(condition)]
    return lambda memory: [clause for part in parts for clause in part(memory)] or ["the pack says so"]


def _stated(name: Name, memory: Memory) -> list[str]:
    value = memory[name.name].value
    if phrase := name.if_true if value else name.if_false:
        return [phrase]
    retold = memory.clauses.get(name.name, [])
    return retold if 0 < len(retold) <= _LONGEST_RETOLD else [f"{name.label} is {'true' if value else 'false'}"]


def _is_guard(condition: Expression) -> bool:
    """In `known(x) and x > 1`, that x is known goes without saying."""
    return isinstance(condition, Operation) and condition.operator in ("known", "applies")


def _connective(operands: Sequence[Expression], decisive: bool) -> Grounds:
    evaluators = [evaluator(operand) for operand in operands]
    parts = [grounds(operand) for operand in operands]
    telling = [part for part, each in zip(parts, operands, strict=True) if decisive or not _is_guard(each)] or parts

    def explain(memory: Memory) -> list[str]:
        index = firmest((evaluate(memory) for evaluate in evaluators), decisive, memory.assumed)
        return [clause for part in telling for clause in part(memory)] if index is None else parts[index](memory)

    return explain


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
        return lambda memory: [f"{operand.label} is {shown(memory[operand.name].value)}"]
    return _turns(operand)


def _turns(expression: Operation) -> Grounds:
    """An `if` or a `first_known` whose value is not a number: the way it went, then what it arrived at."""
    choose = _chosen(expression)
    branches = [_mention(operand) for operand in expression.operands]

    def explain(memory: Memory) -> list[str]:
        clauses: list[str] = []
        taken = choose(memory, clauses)
        return clauses + branches[taken](memory)

    return explain


def _chosen(expression: Operation) -> Callable[[Memory, list[str]], int]:
    """Find which operand of an `if` or a `first_known` gave the value, and add why to the clauses."""
    evaluators = [evaluator(operand) for operand in expression.operands]
    why = grounds(expression.operands[0]) if expression.operator == "if" else None
    guard = _is_guard(expression.operands[0])

    def choose(memory: Memory, clauses: list[str]) -> int:
        if why:
            holds = evaluators[0](memory).value
            clauses += [] if holds and guard else why(memory)
            return 1 if holds else 2
        taken = next(index for index, evaluate in enumerate(evaluators) if evaluate(memory).status is DECIDED)
        clauses += [f"{_label(operand)} is not known" for operand in expression.operands[:taken]]
        return taken

    return choose


def passed_on(expression: Expression) -> Callable[[Memory], str]:
    """Find the name whose value an expression gives unchanged, if there is one."""
    if isinstance(expression, Operation) and expression.operator in ("if", "first_known"):
        choose, branches = _chosen(expression), [passed_on(operand) for operand in expression.operands]
        return lambda memory: branches[choose(memory, [])](memory)
    return lambda _: expression.name if isinstance(expression, Name) else ""


def measured(expression: Expression) -> Callable[[Memory, Sequence[float], list[str]], str]:
    """Name a number and give its value, with enough digits to show its side of each boundary: "the age, 72 years"."""
    evaluate, unit = evaluator(expression), expression.type.unit
    describe = (lambda *_: expression.label) if isinstance(expression, Name) else working(expression)

    def explain(memory: Memory, boundaries: Sequence[float], clauses: list[str]) -> str:
        outcome = evaluate(memory)
        site = f" at {outcome.detail}" if outcome.detail else ""
        return f"{describe(memory, clauses)}, {quantity(outcome.value, unit, boundaries)}{site}"

    return explain


def limit(value: float, numeral: str, unit: str) -> str:
    """A boundary as the pack writes it, unless values are shown as percentages."""
    return quantity(value, unit) if unit == PROBABILITY else numeral


def _comparison(operator: str, left: Expression, right: Expression) -> Grounds:
    if isinstance(left, Constant) and not isinstance(right, Constant):
        return _comparison(_MIRRORED[operator], right, left)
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


def working(expression: Expression, precedence: int = 0) -> Working:
    if isinstance(expression, Constant):
        text = shown(expression.value) if isinstance(expression.value, str) else expression.text
        text = f"({text})" if text.startswith("-") and precedence > 1 else text
        return lambda *_: text
    if isinstance(expression, Name):
        name, label, unit = expression.name, expression.bare_label, expression.type.unit
        return lambda memory, _: f"{label} ({shown(memory[name].value, unit)})"
    operator, operands = expression.operator, expression.operands
    if operator in _INFIX:
        symbol, binding = _INFIX[operator]
        left, right = working(operands[0], binding + (operator == "**")), working(operands[1], binding + 1)
        opening, closing = "()" if binding < precedence else ("", "")
        return lambda memory, clauses: f"{opening}{left(memory, clauses)} {symbol} {right(memory, clauses)}{closing}"
    if operator in ("if", "first_known"):
        choose = _chosen(expression)
        first = 1 if operator == "if" else 0
        branches = {index: working(operands[index], precedence) for index in range(first, len(operands))}
        return lambda memory, clauses: branches[choose(memory, clauses)](memory, clauses)
    if operator == "count" and len(operands) == 1 and isinstance(operands[0], Name):
        return working(operands[0])
    if operator == "count":
        return _tally(expression)
    if operator in _SPOKEN:
        return _summary(expression, precedence)
    if operator == "at":
        whole = working(operands[0], _NEGATION)
        places = listing(each.text for each in operands[1:] if isinstance(each, Constant))
        return lambda memory, clauses: f"{whole(memory, clauses)} at {places}"
    if operator in _PHRASES:
        parts = [working(operand) for operand in operands]
        return lambda memory, clauses: _PHRASES[operator].format(*(part(memory, clauses) for part in parts))
    inner = working(operands[0], _NEGATION if operator == "negate" else 0)
    template = ("(−{})" if precedence > 1 else "−{}") if operator == "negate" else f"{operator}({{}})"
    return lambda memory, clauses: template.format(inner(memory, clauses))


def _tally(expression: Operation) -> Working:
    parts = [(evaluator(operand), grounds(operand)) for operand in expression.operands]

    def explain(memory: Memory, clauses: list[str]) -> str:
        holding = [why for evaluate, why in parts if evaluate(memory).value]
        clauses += [clause for why in holding for clause in why(memory)]
        return f"({len(holding)} of {len(parts)} items)"

    return explain


def _summary(expression: Operation, precedence: int) -> Working:
    parts = [(evaluator(operand), working(operand), _label(operand)) for operand in expression.operands]
    words = _SPOKEN[expression.operator]

    def explain(memory: Memory, clauses: list[str]) -> str:
        known = [tell(memory, clauses) for evaluate, tell, _ in parts if evaluate(memory).status is DECIDED]
        if absent := [label for evaluate, _, label in parts if evaluate(memory).status is not DECIDED]:
            clauses.append(f"{listing(absent)} {'is' if len(absent) == 1 else 'are'} not known")
        text = known[0] if len(known) == 1 and absent else f"{words} {listing(known)}"
        return f"({text})" if precedence else text

    return explain
