"""Which files of a folder make up a pack."""

from pathlib import Path

from epicrisis.language.problems import Code, PackError, Problem
from epicrisis.language.source import Node, read_yaml

FORMAT = 1
HEADER_FILE = "pack.yaml"
CASES_FILE = "cases.yaml"
MODELS_FOLDER = "models"


def pack_name(folder: Path) -> str:
    """A link keeps its own name, so `osteoporosis` may point at `osteoporosis-2026`."""
    return folder.resolve().name if folder.name in ("", "..") else folder.name


def read_pack(folder: Path, problems: list[Problem]) -> list[Node]:
    """The header, then the topic files by name. Editors' hidden files are no part of a pack."""
    found = (path for path in folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
    topics = sorted(path for path in found if path.name not in (HEADER_FILE, CASES_FILE))
    read = [read_yaml(path, problems) for path in (folder / HEADER_FILE, *topics)]
    files = [node for node in read if node]
    if len(files) < len(read):
        raise PackError(problems)  # else every use of a name from the lost file would be reported too
    require_format(files[0])
    return files


def require_format(root: Node) -> None:
    """A file of another format is refused at once, since any other fault found in it might not be one."""
    stated = root.entries.get("format")
    if stated and stated.text not in ("", str(FORMAT)):
        message = f"this release reads format {FORMAT}, not {stated.text}"
        raise PackError([Problem(Code.UNKNOWN_FORMAT, message, stated.span)])
