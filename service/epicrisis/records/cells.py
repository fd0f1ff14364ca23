"""Types a value that a person wrote as text, by what its input takes. Anything doubtful is left to be refused."""

import re

from epicrisis.language.types import Type

_BLANKS = {"", "na", "n/a", "null"}
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_DECIMAL_COMMA = re.compile(r"^([-+−]?\d+),(?=\d+(?![\d.,]))")


def key_of(text: str) -> str:
    """What is left of a name or a choice when letter case and spacing are set aside."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def from_text(text: str, accepts: Type, decimal_comma: bool = False) -> object:
    text = text.strip()
    if text in accepts.choices:
        return text
    if (
        accepts.kind == "choice"
        and len(same := [each for each in accepts.choices if key_of(each) == key_of(text)]) == 1
    ):
        return same[0]
    if text.lower() in _BLANKS:
        return None
    if accepts.kind == "boolean":
        return _BOOLEANS.get(text.lower(), text)
    if accepts.kind == "series":
        return [_with_point(each, decimal_comma) for each in _items(text.removeprefix("[").removesuffix("]").strip())]
    return _with_point(text, decimal_comma)


def _items(text: str) -> list[str]:
    """Where spaces or semicolons part the numbers, a comma is a decimal mark and parts nothing."""
    return re.split(r"\s*;\s*|\s+" if re.search(r";|\d\s+[^\s,]", text) else r"\s*,\s*", text)


def _with_point(text: str, decimal_comma: bool) -> str:
    return _DECIMAL_COMMA.sub(r"\1.", text) if decimal_comma else text
