"""Text with a patient's values in it. Whatever is the same for every patient is joined once, at load."""

from collections.abc import Callable, Iterable
from itertools import groupby

from epicrisis.engine.memory import Memory

Working = Callable[[Memory, list[str]], str]  # it may add clauses, for the turns that it took
Piece = str | Working  # text is a template, of `literal` and `value_of` parts


def literal(text: str) -> str:
    return text.replace("%", "%%")


def value_of(name: str) -> str:
    return f"%({name})s"


def assembled(pieces: Iterable[Piece]) -> Working:
    parts: list[Piece] = []
    for is_text, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        same = list(run)
        parts += ["".join(map(str, same))] if is_text else same
    match parts:
        case [str() as template]:
            return lambda memory, _: template % memory.shown
        case [part] if callable(part):
            return part

    def tell(memory: Memory, clauses: list[str]) -> str:
        text = ""
        for part in parts:
            text += part % memory.shown if isinstance(part, str) else part(memory, clauses)
        return text

    return tell
