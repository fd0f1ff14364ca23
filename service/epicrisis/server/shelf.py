"""The packs in service, and their reloading: all as one, and only if they compile and their cases pass."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from epicrisis.authoring.cases import run_cases
from epicrisis.catalog import load, load_all, pack_folders
from epicrisis.engine.decider import Decider
from epicrisis.errors import EpicrisisError
from epicrisis.language.folders import CASES_FILE, HEADER_FILE, MODELS_FOLDER, pack_name
from epicrisis.language.mapping import SiteMapping, records_of
from epicrisis.language.problems import PackError, Problem
from epicrisis.server import metrics
from epicrisis.server.logs import log

Deciders = Mapping[str, Decider]
Stamps = dict[Path, set[tuple[object, ...]]]  # for each folder, what the file system says of its files

_POLL_SECONDS = 0.25
_QUIET_POLLS = 2  # a file that is half written may well parse, so writing must have stopped


class Shelf:
    """It polls, since change notices miss a swapped link and another machine's writes to a shared disk."""

    def __init__(self, kb: Path | None, *, research: bool, mapping: SiteMapping | None = None) -> None:
        self._kb = kb
        self._mapping = mapping
        self._research = research
        self._asked = asyncio.Event()
        self._loaded: Stamps = {}
        self._with_cases: set[str] = set()
        self.deciders: Deciders = {} if kb else load_all(research=research)
        while kb and not self._load(kb, _stamps(kb)):
            pass
        for decider in self.deciders.values():
            records_of(decider.pack, mapping)

    def reload_now(self) -> None:
        self._asked.set()

    async def watch(self, deliver: Callable[[Deciders], None]) -> None:
        """Deliver each good version, until cancelled."""
        tried = seen = self._loaded
        quiet = 0
        while kb := self._kb:
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._asked.wait()
            stamps = await asyncio.to_thread(_stamps, kb)
            seen, quiet = stamps, quiet + 1 if stamps == seen else 0
            if self._asked.is_set():
                self._asked.clear()
                self._loaded = {}
            elif stamps == tried or quiet < _QUIET_POLLS:
                continue
            tried = stamps
            if await asyncio.to_thread(self._reload, kb, stamps):
                deliver(self.deciders)
                metrics.RELOADS.labels("loaded").inc()
                metrics.STALE.set(0)
                log.info("reloaded", extra={"packs": fingerprints(self.deciders)})

    def _reload(self, kb: Path, stamps: Stamps) -> bool:
        try:
            return self._load(kb, stamps)
        except Exception as error:  # no file may stop the service, or its watching
            fault = str(error) if isinstance(error, EpicrisisError | OSError) else ""
            log.error("reload refused; the last good version serves", extra={"fault": fault}, exc_info=not fault)
            metrics.RELOADS.labels("refused").inc()
            metrics.STALE.set(1)
            return False

    def _load(self, kb: Path, stamps: Stamps) -> bool:
        """False if a file changed meanwhile, so that what was read may be parts of two versions."""
        deciders: dict[str, Decider] = {}
        problems: list[Problem] = []
        folders = {pack_name(folder): folder for folder in pack_folders(kb)}
        with_cases = {name for name, folder in folders.items() if (folder / CASES_FILE).exists()}
        for name, folder in folders.items():
            unchanged = name in self.deciders and self._loaded.get(folder) == stamps.get(folder)
            try:
                deciders[name] = self.deciders[name] if unchanged else self._tested(folder)
            except PackError as error:
                problems += error.problems
        if _stamps(kb) != stamps:
            return False
        if problems:
            raise PackError(problems)
        for name in self.deciders.keys() - deciders.keys():
            if stamps.get(kb / name):
                raise EpicrisisError(f"{kb / name} has lost its {HEADER_FILE}; to withdraw a pack, remove its folder")
        if untested := (self._with_cases - with_cases) & folders.keys():
            fault = f"{folders[min(untested)]} has lost its {CASES_FILE}"
            raise EpicrisisError(f"{fault}; restore it, or restart the service to serve the pack untested")
        self.deciders, self._loaded, self._with_cases = deciders, stamps, with_cases
        return True

    def _tested(self, folder: Path) -> Decider:
        whole = load(folder, research=True)  # a case may test a finding that is withheld
        if problems := run_cases(folder, whole).problems:
            raise PackError(problems)
        records_of(whole.pack, self._mapping)  # an edit may leave the mapping naming an input that is gone
        return whole if self._research else Decider(whole.pack)


def fingerprints(deciders: Deciders) -> dict[str, str]:
    return {name: decider.pack.fingerprint for name, decider in deciders.items()}


def _stamps(kb: Path) -> Stamps:
    stamps: Stamps = {}
    with suppress(OSError):  # a folder that goes while it is read differs at the next look
        for folder in [kb] if (kb / HEADER_FILE).is_file() else kb.glob("[!.]*/"):
            files = [*folder.glob("[!.]*.[yY]*[mM][lL]"), *folder.glob(f"{MODELS_FOLDER}/*/[!.]*")]
            stamps[folder] = {_stamp(path) for path in files}
    return stamps


def _stamp(path: Path) -> tuple[object, ...]:
    try:
        found = path.stat()
    except OSError as error:
        return path, error.errno
    return path, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
