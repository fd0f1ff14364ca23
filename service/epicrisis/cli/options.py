"""Arguments that several commands take."""

from typing import Annotated

import typer

PACK_HELP = "A bundled pack's name, or a pack's folder."

Research = Annotated[bool, typer.Option("--research", help="Also give the findings that rest on simulated data.")]
