"""What a column's heading says: which input, and in what unit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from epicrisis.language.types import BOOLEAN, Type
from epicrisis.language.units import conversion
from epicrisis.records.cells import Cell, folded, from_text, key_of, text_of
from epicrisis.wording import nearest, shortened

_NEAR = 0.8  # how like an input's name a heading must be to count as a slip of the pen
_NEAR_IF_SHORT = 0.66
_LONGEST_RHYME = 6
_LONGEST = 200
_WORD = re.compile(r"[^\W_]+")
_REMARK = re.compile(r"[(\[,].*", re.DOTALL)
_QUANTITY = re.compile(r"[-+−<>]?\d*[.,]?\d+ ?(?:[^\d ]+\d?)?")
_PUNCTUATION = " \t\r\n\u00a0_-,.:?*#()[]"
_NO_UNIT = {"n", "count", "points", "score", "sd"}


def letters(text: str) -> str:
    return re.sub(r"[^\w%]|_", "", folded(text[:_LONGEST]))


def stem(heading: str) -> str:
    """Its letters, up to any bracket or comma."""
    return letters(_REMARK.sub("", heading))


def bracketed(heading: str) -> str:
    """What is in the brackets that end it, if any do."""
    return match[1].strip() if (match := re.search(r"[(\[]([^(\[]*)[)\]]$", heading)) else ""


def header_rank(cells: Iterable[Cell], stems: Collection[str]) -> tuple[int, bool]:
    """A header names more inputs than any other row does, and unlike most titles it has several cells."""
    filled = [cell for cell in cells if isinstance(cell, str) and cell.strip()]
    return len({stem(cell) for cell in filled}.intersection(stems)), len(filled) > 1


def header_among(rows: Sequence[Sequence[Cell]], stems: Collection[str]) -> int:
    """The place of the row that ranks best. The search ends at the first patient, whose cells may name inputs too."""
    best, stems = 0, {"id", *stems}
    for place, cells in enumerate(rows):
        pairs = zip(map(text_of, rows[best]), map(text_of, cells), strict=False)
        if any(_is_value(cell) for heading, cell in pairs if stem(heading) in stems):
            break
        if header_rank(cells, stems) > header_rank(rows[best], stems):
            best = place
    return best


def _is_value(text: str) -> bool:
    return bool(re.fullmatch(r"[-−]?\d+([.,]\d+)?", text)) or isinstance(from_text(text, BOOLEAN), bool)


def unit_in(remark: str, accepts: Type) -> str | None:
    """The unit that the text spells, in any letter case, if it converts to the input's."""
    unit = "".join(remark.removeprefix("in ").split())
    if unit.lower() == accepts.unit.lower():
        return accepts.unit
    return next((each for each in (unit.lower(), unit, unit.upper()) if conversion(each, accepts.unit)), None)


def restates(remark: str, accepts: Type) -> bool:
    """The remark says only what the input takes anyway: "Y/N", "1 = yes, 0 = no", "F/M" or "0-35"."""
    if accepts.measured:
        span = re.sub(r"\s*(?:[-\u2013]|to)\s*", "-", remark)
        return span == f"{accepts.low:g}-{accepts.high:g}" or (not accepts.unit and remark.lower() in _NO_UNIT)
    meanings = [{from_text(side, accepts) for side in each.split("=")} for each in re.split(r"[/,;]| or ", remark)]
    return len(meanings) > 1 and all(len(each) == 1 and each <= {True, False, *accepts.choices} for each in meanings)


class Names:
    """The ways in which a heading may name an input: by its name, or by a label that no other input has."""

    def __init__(self, names: Mapping[str, str], labels: Mapping[str, str]) -> None:
        """Each maps an input to its words."""
        self._exact = {key_of(words): name for name, words in names.items()}
        self._names = {letters(words): name for name, words in names.items()}
        self._exact_labels, self._labels = _unshared(labels, key_of), _unshared(labels, letters)

    def split(self, heading: str, by_label: bool) -> tuple[str, str] | None:
        """The input whose name, or label, starts the heading, and the remark after it."""
        if name := (self._exact_labels | self._exact if by_label else self._exact).get(key_of(heading)):
            return name, ""
        heading = unicodedata.normalize("NFC", heading)  # or an accent would end a word
        known = self._labels | self._names if by_label else self._names
        for word in reversed(list(_WORD.finditer(heading[:_LONGEST]))):
            if name := known.get(letters(heading[: word.end()])):
                return name, heading[word.end() :].strip(_PUNCTUATION)
        return None

    def meant(self, heading: str, among: Collection[str]) -> str | None:
        """The input that the heading misspells, or names among other words: "wieght", "Patient age"."""
        spellings = {key: name for key, name in (self._labels | self._names).items() if name in among}
        key = stem(heading)
        others = (each for each in spellings if not _rhymes(key, each))
        if near := nearest(key, others, _NEAR if len(key) > 4 else _NEAR_IF_SHORT):
            return spellings[near]
        words = f"_{'_'.join(_WORD.findall(heading.lower()))}_"
        held = (name for key, name in self._exact.items() if len(key) > 2 and f"_{key}_" in words)
        return next((name for name in held if name in among), None)


def _unshared(labels: Mapping[str, str], key: Callable[[str], str]) -> dict[str, str]:
    counts = Counter(map(key, labels.values()))
    return {key(words): name for name, words in labels.items() if counts[key(words)] == 1}


def slip_in(heading: str, texts: Sequence[str], names: Names, unmatched: Mapping[str, Type]) -> str:
    """Why a column that holds these texts seems meant for an input that has none, if it does."""
    name, remark = names.split(heading, by_label=True) or ("", "")
    start = f"the column `{shortened(heading)}` is not an input"
    if name in unmatched and remark and bracketed(heading):
        accepts = unmatched[name]
        cause = f"a unit that converts to {accepts.unit}" if accepts.unit else f"understood, as `{name}` has no unit"
        return f"{start}: `{shortened(remark)}` is not {cause}; did you mean `{name}`?"
    meant = names.meant(heading, unmatched)
    # `Weight date` holds no weights, and `Age group` no ages.
    if not meant or (texts and unmatched[meant].numeric and not any(map(_QUANTITY.fullmatch, texts))):
        return ""
    return f"{start}; did you mean `{meant}`? If not, give it a name less like that"


def _rhymes(word: str, name: str) -> bool:
    """A short word with another first letter is another word: calls and falls, page and age, height and weight."""
    return len(name) <= _LONGEST_RHYME and word[:1] != name[:1] and word[1:] in (name, name[1:])
