"""Opens a user's text file, and turns each way that it can fail into a plain message."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from epicrisis.errors import EpicrisisError


class FileError(EpicrisisError):
    """A file as a whole cannot be read."""


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        file = path.open(encoding="utf-8-sig", newline="")
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    with file:
        try:
            yield file
        except UnicodeDecodeError:
            raise FileError(f"{path} is not UTF-8 text; save it as UTF-8") from None
