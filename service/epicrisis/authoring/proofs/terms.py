"""An outcome for every patient at once, and the engine's three-valued logic on such outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import z3


@dataclass(frozen=True, eq=False)
class Term:
    value: z3.ExprRef  # means nothing unless decided
    unknown: z3.BoolRef
    excluded: z3.BoolRef  # it does not apply or, if it is unknown, it may not

    @cached_property
    def decided(self) -> z3.BoolRef:
        return z3.Not(z3.Or(self.unknown, self.excluded))

    @cached_property
    def not_applicable(self) -> z3.BoolRef:
        return z3.And(self.excluded, z3.Not(self.unknown))

    @cached_property
    def holds(self) -> z3.BoolRef:
        return z3.And(self.decided, self.value)

    @cached_property
    def fails(self) -> z3.BoolRef:
        return z3.And(self.decided, z3.Not(self.value))

    def unless(self, ruled_out: z3.BoolRef) -> "Term":
        """Not applicable for these patients, whatever else is missing."""
        return Term(self.value, z3.And(self.unknown, z3.Not(ruled_out)), z3.Or(self.excluded, ruled_out))

    def undefined_if(self, condition: z3.BoolRef) -> "Term":
        return Term(self.value, self.unknown, z3.Or(self.excluded, z3.And(self.decided, condition)))


def certain(value: z3.ExprRef) -> Term:
    never = z3.BoolVal(False, value.ctx)
    return Term(value, never, never)


def needing(operands: Sequence[Term], value: z3.ExprRef) -> Term:
    """Decided when all the operands are."""
    return Term(value, z3.Or([each.unknown for each in operands]), z3.Or([each.excluded for each in operands]))


def pick(condition: z3.BoolRef, then: Term, otherwise: Term) -> Term:
    return Term(
        z3.If(condition, then.value, otherwise.value),
        z3.If(condition, then.unknown, otherwise.unknown),
        z3.If(condition, then.excluded, otherwise.excluded),
    )


def any_of(operands: Sequence[Term]) -> Term:
    holds = z3.Or([each.holds for each in operands])
    return pick(holds, certain(holds), needing(operands, holds))


def all_of(operands: Sequence[Term]) -> Term:
    stands = z3.Not(z3.Or([each.fails for each in operands]))
    return pick(stands, needing(operands, stands), certain(stands))


def conditional(operands: Sequence[Term]) -> Term:
    test, then, otherwise = operands
    taken = pick(test.value, then, otherwise)
    return pick(test.unknown, needing(operands, taken.value), taken).unless(test.not_applicable)


def known(operands: Sequence[Term]) -> Term:
    return certain(operands[0].decided).unless(operands[0].not_applicable)


def applies(operands: Sequence[Term]) -> Term:
    (operand,) = operands
    answer = certain(z3.Not(operand.excluded))
    return Term(answer.value, z3.And(operand.unknown, operand.excluded), answer.excluded)


def first_known(operands: Sequence[Term]) -> Term:
    result = needing(operands, operands[0].value)
    for operand in reversed(operands):
        result = pick(operand.unknown, result, operand)
    return result


def extreme_known(operands: Sequence[Term], sign: int) -> Term:
    best = needing(operands, operands[0].value)
    for operand in operands:
        better = z3.Or(z3.Not(best.decided), sign * operand.value < sign * best.value)
        best = pick(z3.And(operand.decided, better), operand, best)
    return best.unless(z3.Or([each.not_applicable for each in operands]))


def lowest(values: Sequence[z3.ArithRef]) -> z3.ArithRef:
    least, *others = values
    for value in others:
        least = z3.If(value < least, value, least)
    return least


def highest(values: Sequence[z3.ArithRef]) -> z3.ArithRef:
    return -lowest([-value for value in values])
