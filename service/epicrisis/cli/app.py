"""The commands, and the one place where an error becomes a message and an exit status."""

import io
import os
import sys

import typer

from epicrisis.cli import audit, check, decide, describe, diff, new, serve, training, workbench
from epicrisis.errors import EpicrisisError
from epicrisis.language.problems import PackError

app = typer.Typer(
    help="Explained clinical decisions, from clinicians' rules and ONNX models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print local variables, which are patients' values
    rich_markup_mode=None,
)
for command in (
    decide.decide,
    serve.serve,
    describe.describe,
    check.check,
    diff.diff,
    new.new,
    new.schema,
    workbench.workbench,
    training.train,
    training.export,
    training.evaluate,
    training.download,
):
    app.command()(command)
app.add_typer(audit.app, name="audit")


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # reasons hold "×" and "−", which some consoles cannot show
    try:
        app()
    except EpicrisisError as error:
        sys.exit(str(error) if isinstance(error, PackError) else f"error: {error}")
