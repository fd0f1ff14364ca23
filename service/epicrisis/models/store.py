"""Finds models by name, loading each once."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from epicrisis.models.cards import CARD_FILE, MODEL_FILE, MODEL_NAME, Card, EnsembleCard, ModelCard, ModelError
from epicrisis.models.session import Model
from epicrisis.wording import suggestion

C = TypeVar("C", bound=Card)


class ModelStore:
    """The models of one pack. The first folder that has a name wins."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._models: dict[str, Model] = {}
        self.files: dict[str, bytes] = {}  # each that was read, as "name/file"

    def model(self, name: str) -> Model:
        if name not in self._models:
            card = self._card(name, ModelCard)
            graph = self.files[f"{name}/{MODEL_FILE}"] = _read(self._folder(name) / MODEL_FILE)
            self._models[name] = Model(name, graph, card)
        return self._models[name]

    def ensemble(self, name: str) -> EnsembleCard:
        return self._card(name, EnsembleCard)

    def digests(self) -> list[str]:
        """A hash of each card read. A card holds its model's hash."""
        return sorted(hashlib.sha256(card).hexdigest() for path, card in self.files.items() if path.endswith(CARD_FILE))

    def _folder(self, name: str) -> Path:
        for folder in self._folders:
            if re.fullmatch(MODEL_NAME, name) and (folder / name).is_dir():
                return folder / name
        known = [card.parent.name for folder in self._folders for card in folder.glob(f"*/{CARD_FILE}")]
        advice = suggestion(name, known) or f"put its folder in {self._folders[0]}"
        raise ModelError(f"there is no model `{name}`; {advice}")

    def _card(self, name: str, kind: type[C]) -> C:
        path = self._folder(name) / CARD_FILE
        stored = _read(path).replace(b"\r\n", b"\n").removeprefix(b"\xef\xbb\xbf")
        try:
            card = kind.model_validate_json(stored)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}" for fault in error.errors()]
            wanted = "an ensemble" if kind is EnsembleCard else "a model"
            raise ModelError(f"{path} is not the card of {wanted} ({'; '.join(faults[:3])})") from None
        self.files[f"{name}/{CARD_FILE}"] = stored
        return card


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from None
