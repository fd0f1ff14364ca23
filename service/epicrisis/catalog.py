"""Finds packs, bundled or in a folder, and makes them ready to decide."""

from importlib.resources import files
from pathlib import Path

from epicrisis.engine.decider import Decider
from epicrisis.errors import UnknownPackError
from epicrisis.language.folders import HEADER_FILE
from epicrisis.language.loader import load_pack
from epicrisis.language.problems import PackError, Problem

BUNDLED_PACKS = Path(str(files("epicrisis_kb")))
BUNDLED_MODELS = Path(str(files("epicrisis_models")))


def load(pack: str | Path, *, research: bool = False) -> Decider:
    """Load a bundled pack by its name, or any pack by its folder."""
    return Decider(load_pack(find(pack), [BUNDLED_MODELS]), research=research)


def load_all(kb: Path = BUNDLED_PACKS, *, research: bool = False) -> dict[str, Decider]:
    """Load every pack in a folder, or none."""
    deciders: list[Decider] = []
    problems: list[Problem] = []
    for folder in pack_folders(kb):
        try:
            deciders.append(load(folder, research=research))
        except PackError as error:
            problems += error.problems
    if problems:
        raise PackError(problems)
    return {decider.pack.name: decider for decider in deciders}


def find(pack: str | Path) -> Path:
    path = Path(pack)
    if path.name == HEADER_FILE:
        path = path.parent
    if (path / HEADER_FILE).is_file():
        return path
    bundled = {folder.name: folder for folder in pack_folders()}
    if str(pack) in bundled:
        return bundled[str(pack)]
    if path.is_dir():
        raise UnknownPackError(f"the folder {path} has no {HEADER_FILE}")
    raise UnknownPackError.among(str(pack), bundled)


def pack_folders(kb: Path = BUNDLED_PACKS) -> list[Path]:
    """The packs in a folder, which may itself be one."""
    if (kb / HEADER_FILE).is_file():
        return [kb]
    folders = sorted(header.parent for header in kb.glob(f"[!.]*/{HEADER_FILE}"))
    if not folders:
        raise UnknownPackError(f"there is no pack in {kb}: a pack is a folder with a {HEADER_FILE}")
    return folders
