"""`epicrisis check`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from epicrisis.cli.options import PACK_HELP
from epicrisis.language.folders import pack_name
from epicrisis.language.problems import PackError
from epicrisis.wording import counted


def check(
    packs: Annotated[list[str] | None, typer.Argument(help=f"{PACK_HELP} By default, every bundled pack.")] = None,
) -> None:
    """Compile packs, and run their cases."""
    from epicrisis.catalog import find, pack_folders

    passed = [_check(folder) for folder in (map(find, packs) if packs else pack_folders())]
    raise typer.Exit(0 if all(passed) else 1)


def _check(folder: Path) -> bool:
    from epicrisis.authoring.cases import run_cases
    from epicrisis.catalog import load

    name = pack_name(folder)
    try:
        decider = load(folder, research=True)  # a case may test a simulated finding
        results = run_cases(folder, decider)
        if results.problems:
            raise PackError(results.problems)
    except PackError as error:
        print(f"{error}\n\n{name}: {counted(len(error.problems), 'error')}", file=sys.stderr)
        return False
    pack = decider.pack
    cases = f"{counted(results.count, 'case')} passed" if results.count else "no cases"
    print(f"{name}: ok; {counted(len(pack.inputs), 'input')}, {counted(len(pack.findings), 'finding')}, {cases}")
    return True
