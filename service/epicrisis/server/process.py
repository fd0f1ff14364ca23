"""One process that serves: alone, or as one of a supervisor's workers."""

import asyncio
import signal
import socket
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import replace

from epicrisis.language.units import load_units
from epicrisis.server.core import Core
from epicrisis.server.listener import listening
from epicrisis.server.logs import log
from epicrisis.server.ports import address_of, claim
from epicrisis.server.settings import Settings
from epicrisis.server.shelf import Deciders, Shelf, fingerprints
from epicrisis.wording import listing

# How long a busy thread keeps the GIL from the event loop, which needs it several times for each call.
_SWITCH_SECONDS = 0.0005

SIGNALS = signal.SIGTERM, signal.SIGINT, signal.SIGHUP


async def serve_alone(settings: Settings) -> None:
    stopping = stop_on_signals()
    shelf = reloading_shelf(settings)
    with claim(settings.listen) as free:
        settings = replace(settings, listen=address_of(free))
    with claim(settings.http) if settings.http else nullcontext() as web:
        async with serving(settings, shelf.deciders, web) as core:
            announce(settings, shelf.deciders, web, str(core.audit or ""))
            await until(stopping, shelf.watch(core.replace))


@asynccontextmanager
async def serving(
    settings: Settings, deciders: Deciders, web: socket.socket | None, *, shared: bool = False
) -> AsyncIterator[Core]:
    """No port answers before the packs are loaded and the audit log is open. The log is closed last."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    load_units()
    async with AsyncExitStack() as stack:
        audit = None
        if settings.audit:
            from epicrisis.audit.log import AuditLog

            audit = stack.enter_context(AuditLog(settings.audit))
        core = Core(deciders, audit, research=settings.research, mapping=settings.mapping)
        del deciders  # or this version would outlive its reloading
        if web:
            from epicrisis.server.web import serving_http

            await stack.enter_async_context(serving_http(core, web, settings))
        await stack.enter_async_context(listening(core, settings.listen, settings.access, shared=shared))
        try:
            yield core
        finally:
            core.draining = True
            log.info("stopping")


def stop_on_signals() -> asyncio.Event:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)  # a worker is born with them blocked
    return stopping


def reloading_shelf(settings: Settings) -> Shelf:
    shelf = Shelf(settings.kb, research=settings.research, mapping=settings.mapping)
    if settings.mapping:
        settings.mapping.require_only(shelf.deciders)
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, shelf.reload_now)
    return shelf


async def until(stopping: asyncio.Event, *duties: Coroutine[None, None, None]) -> None:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(duty) for duty in duties]
        await stopping.wait()
        for task in tasks:
            task.cancel()


def announce(settings: Settings, deciders: Deciders, web: socket.socket | None, audit: str) -> None:
    """A script may take the last word of the first line as the address."""
    lines = [
        f"Serving {listing(deciders)}{' for research' if settings.research else ''} on {settings.listen}",
        f"Logging every decision to the audit log {audit}" if audit else "Keeping no audit log",
    ]
    if web:
        lines.append(f"HTTP is served at http{'s' if settings.access.certificate else ''}://{address_of(web)}")
    print("\n".join(lines), flush=True)
    log.info("serving", extra={"address": str(settings.listen), "audit": audit, "packs": fingerprints(deciders)})
