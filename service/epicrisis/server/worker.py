"""A supervisor's worker. Its settings and each version of the packs come on stdin, and it stops when that closes."""

import asyncio
import json
import os
import pickle
import shutil
import socket
import threading
from collections.abc import Callable, Mapping
from typing import BinaryIO

from epicrisis.catalog import load_files
from epicrisis.errors import EpicrisisError
from epicrisis.server.core import Core
from epicrisis.server.logs import log_as_json
from epicrisis.server.process import serving, stop_on_signals
from epicrisis.server.shelf import Deciders

Version = Mapping[str, Mapping[str, bytes]]  # each pack's files


async def work(orders: BinaryIO) -> None:
    stopping, loop = stop_on_signals(), asyncio.get_running_loop()
    settings, descriptor = pickle.load(orders)
    web = None if descriptor is None else socket.socket(fileno=descriptor)
    async with serving(settings, _loaded(pickle.load(orders), {}, settings.research), web, shared=True) as core:
        print(json.dumps({"audit": str(core.audit or "")}), flush=True)
        following = [orders, core, settings.research, lambda: loop.call_soon_threadsafe(stopping.set)]
        threading.Thread(target=_follow, args=following, daemon=True).start()
        await stopping.wait()


def _follow(orders: BinaryIO, core: Core, research: bool, stop: Callable[[], None]) -> None:
    try:
        while True:
            core.replace(_loaded(pickle.load(orders), core.deciders, research))
    except (EOFError, pickle.UnpicklingError):  # the supervisor was killed, and could not tidy up
        shutil.rmtree(os.environ["PROMETHEUS_MULTIPROC_DIR"], ignore_errors=True)
    finally:
        stop()


def _loaded(version: Version, old: Deciders, research: bool) -> Deciders:
    return {
        name: old[name] if name in old and old[name].pack.files == files else load_files(name, files, research=research)
        for name, files in version.items()
    }


if __name__ == "__main__":
    log_as_json()
    try:
        asyncio.run(work(os.fdopen(os.dup(0), "rb")))  # Python cannot exit while a thread reads sys.stdin
    except EpicrisisError as error:
        print(json.dumps({"fault": str(error)}), flush=True)
        raise SystemExit(1) from None
