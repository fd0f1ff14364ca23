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
    parts: list[Working] = []
    for is_text, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        same = list(run)
        parts += [_filled("".join(map(str, same)))] if is_text else [piece for piece in same if callable(piece)]
    if len(parts) == 1:
        return parts[0]
    return lambda memory, clauses: "".join([part(memory, clauses) for part in parts])


def _filled(template: str) -> Working:
    return lambda memory, _: template % memory.shown
