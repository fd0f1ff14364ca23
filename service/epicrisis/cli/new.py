"""`epicrisis new` and `epicrisis schema`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from epicrisis.errors import EpicrisisError
from epicrisis.language.folders import CASES_FILE, HEADER_FILE


def new(name: Annotated[Path, typer.Argument(help="A folder to make. The pack takes its name.")]) -> None:
    """Write a small pack that works, with cases, to make your own."""
    from epicrisis.authoring.starter import write_starter

    write_starter(name)
    print(f"Wrote {name / HEADER_FILE} and {name / CASES_FILE}. Edit them, and then run:")
    print(f"  epicrisis check {shlex.quote(str(name))}")


def schema(
    folder: Annotated[
        Path | None, typer.Argument(help="A pack's folder to put it in. Without one, it is printed.")
    ] = None,
) -> None:
    """Give the JSON Schema with which an editor completes and checks a pack's keys."""
    from epicrisis.authoring.editor_schema import MODELINE, SCHEMA_FILE, editor_schema
    from epicrisis.authoring.starter import write_schema

    if folder is None:
        print(editor_schema(), end="")
        return
    if not (folder / HEADER_FILE).is_file():
        raise EpicrisisError(f"{folder} is not a folder with a {HEADER_FILE}")
    write_schema(folder)
    print(f"Wrote {folder / SCHEMA_FILE}. Start each of the pack's YAML files with this line:\n{MODELINE}")
