"""Finds packs, bundled or in a folder, and makes them ready to decide."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from epicrisis.engine.decider import Decider
from epicrisis.errors import UnknownPackError
from epicrisis.language.folders import HEADER_FILE, MODELS_FOLDER, require_format
from epicrisis.language.loader import check_pack, load_pack
from epicrisis.language.problems import PackError, Problem
from epicrisis.language.source import parse_yaml
from epicrisis.models.store import ModelStore

BUNDLED_PACKS = Path(str(files("epicrisis_kb")))
BUNDLED_MODELS = Path(str(files("epicrisis_models")))


def load(pack: str | Path, *, research: bool = False) -> Decider:
    """Load a bundled pack by its name, or any pack by its folder."""
    return Decider(load_pack(find(pack), [BUNDLED_MODELS]), research=research)


def load_files(name: str, contents: Mapping[str, bytes], *, research: bool = False) -> Decider:
    """Load a pack again from its `Pack.files`, without touching the disk."""
    problems: list[Problem] = []
    prefix = f"{MODELS_FOLDER}/"
    models = {path.removeprefix(prefix): content for path, content in contents.items() if path.startswith(prefix)}
    topics = sorted(path for path in contents if path != HEADER_FILE and not path.startswith(prefix))
    trees = [parse_yaml(contents[path].decode(), f"{name}/{path}", problems) for path in (HEADER_FILE, *topics)]
    require_format(trees[0])
    return Decider(check_pack(name, trees, ModelStore([], models), problems), research=research)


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
