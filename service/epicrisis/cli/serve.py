"""`epicrisis serve`"""

import logging
import signal
import threading
from pathlib import Path
from typing import Annotated

import typer

from epicrisis.cli.options import Research
from epicrisis.wording import listing


def serve(
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="A loopback address.")] = "127.0.0.1:50051",
    kb: Annotated[Path | None, typer.Option(metavar="DIR", help="Serve the packs here, not the bundled ones.")] = None,
    research: Research = False,
    no_audit: Annotated[
        bool, typer.Option("--no-audit", help="Keep no record of decisions. This release keeps none in any case.")
    ] = False,
) -> None:
    """Serve decisions over gRPC until SIGTERM or Ctrl-C."""
    stopping = threading.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: stopping.set())

    from epicrisis.catalog import BUNDLED_PACKS, load_all
    from epicrisis.server.listener import Listener, ListenError, loopback_host

    try:
        loopback_host(listen)
    except ListenError as error:
        raise typer.BadParameter(str(error), param_hint="--listen") from None
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    deciders = load_all(kb or BUNDLED_PACKS, research=research)
    with Listener(deciders, listen) as listener:
        print(f"Serving {listing(deciders)}{' for research' if research else ''} on {listener.address}", flush=True)
        while not stopping.wait(0.2):  # a signal that lands on one of gRPC's threads does not end an endless wait
            pass
