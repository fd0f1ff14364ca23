"""`epicrisis check`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from epicrisis.cli.options import PACK_HELP
from epicrisis.language.folders import pack_name


def check(
    packs: Annotated[list[str] | None, typer.Argument(help=f"{PACK_HELP} By default, every bundled pack.")] = None,
) -> None:
    """Compile packs, prove what can be proved of them, and run their cases."""
    from epicrisis.catalog import find, pack_folders

    passed = [_check(folder) for folder in (map(find, packs) if packs else pack_folders())]
    raise typer.Exit(0 if all(passed) else 1)


def _check(folder: Path) -> bool:
    from epicrisis.authoring.review import review

    found = review(folder)
    for problem in found.problems:
        print(problem, end="\n\n", file=sys.stderr)
    out = sys.stderr if found.errors else sys.stdout
    remarks = [f"could not prove {each}" for each in found.unproved]
    remarks += [f"no case reaches {each}" for each in found.unreached]
    print(f"{pack_name(folder)}: {found.summary}", *remarks, sep="\n  ", file=out, flush=True)
    return not found.errors
