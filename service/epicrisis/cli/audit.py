"""`epicrisis audit list`, `show`, `verify`, `prune` and `replay`"""

import getpass
import json
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from epicrisis.cli.diff import print_difference, print_tally
from epicrisis.cli.screen import print_decision
from epicrisis.errors import EpicrisisError
from epicrisis.messages import as_json
from epicrisis.wording import counted, shortened

if TYPE_CHECKING:
    from epicrisis.audit.reader import Logged
    from epicrisis.authoring.diff.patients import Difference

audit = typer.Typer(help="Read, check, prune and replay the log of served decisions.", no_args_is_help=True)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise typer.BadParameter("write a date or a time as 2026-03-01 or 2026-03-01T14:30+01:00") from None


def _head(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", head := text.strip().lower()):
        raise typer.BadParameter("a head is the 64 digits and letters that `verify` printed")
    return head


def _default_url() -> str:
    from epicrisis.audit.database import default_url

    return default_url()


Url = Annotated[
    str,
    typer.Option(
        "--audit",
        metavar="URL",
        envvar="EPICRISIS_AUDIT",
        default_factory=_default_url,
        show_default=False,
        help="sqlite:///PATH or postgresql://USER@HOST/DATABASE. By default, the file that `serve` keeps.",
    ),
]
Since = Annotated[datetime | None, typer.Option(parser=_moment, metavar="DATE", help="From this date or time, in UTC.")]
Before = Annotated[datetime | None, typer.Option(parser=_moment, metavar="DATE", help="Up to, but not at, this one.")]
Reference = Annotated[str | None, typer.Option(metavar="TEXT", help="Only those with exactly this reference.")]
Caller = Annotated[str | None, typer.Option(metavar="NAME", help="Only this caller's.")]
Json = Annotated[bool, typer.Option("--json", help="Print each as one line of JSON.")]


@audit.command("list")
def list_decisions(
    url: Url,
    since: Since = None,
    before: Before = None,
    pack: Annotated[str | None, typer.Option(metavar="NAME", help="Only this pack's.")] = None,
    reference: Reference = None,
    caller: Caller = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the latest N.")] = None,
    json_lines: Json = False,
) -> None:
    """List decisions, newest first."""
    from epicrisis.audit.reader import Selection, open_log

    listed = 0
    with open_log(url) as reader:
        for each in reader.latest(Selection(None, since, before, pack, reference, caller), limit):
            listed += 1
            line = "{time:.19}Z  {id}  {pack}@{fingerprint:.8}  {caller}  {reference}".format_map(each)
            print(json.dumps(each) if json_lines else shortened(line.rstrip(), 300))
    print(counted(listed, "decision"), file=sys.stderr)


@audit.command()
def show(
    decision_id: Annotated[str, typer.Argument(metavar="ID", help="The `id` that the caller got.")],
    url: Url,
    json_lines: Json = False,
    everything: Annotated[bool, typer.Option("--all", help="Show working values and every question too.")] = False,
) -> None:
    """Show one decision as it was answered, with its inputs."""
    from epicrisis.audit.reader import open_log

    with open_log(url) as reader:
        logged = reader.get(decision_id)
    context = {name: getattr(logged, name) for name in ("time", "caller", "research", "release", "inputs")}
    if json_lines:
        print(json.dumps(as_json(logged.decision) | context))
        return
    facts = {
        "Decision": logged.id,
        "Time": logged.time,
        "Caller": logged.caller,
        "Reference": logged.reference,
        "Pack": logged.pack + (", for research" if logged.research else ""),
        "Fingerprint": logged.decision.fingerprint,
    }
    for heading, text in facts.items():
        print(shortened(f"{heading:12} {text}".rstrip(), 300))
    print("Inputs")
    for name, given in sorted(logged.inputs.items()):
        print(shortened(f"  {name}: {json.dumps(given, ensure_ascii=False)}", 120))
    print()
    print_decision(logged.decision, everything)


@audit.command()
def verify(
    url: Url,
    head: Annotated[
        str | None, typer.Option(parser=_head, metavar="HASH", help="A head printed earlier, to find a cut-off end.")
    ] = None,
) -> None:
    """Check that nothing in the log was altered or removed."""
    from epicrisis.audit import verify

    verdict = verify.verify(url, head)
    for line in verdict.prunes:
        print(shortened(line, 300))
    if verdict.faults:
        untold = verdict.fault_count - len(verdict.faults)
        faults = "".join(f"\n  {fault}" for fault in verdict.faults) + (f"\n  and {untold:,} more" if untold else "")
        raise EpicrisisError(f"the audit log is not as it was written{faults}")
    pruned = f" and {verdict.pruned:,} pruned" if verdict.pruned else ""
    print(
        f"The log is intact: {counted(verdict.decisions, 'decision')}{pruned}, in {counted(verdict.writers, 'chain')}."
    )
    if head:
        print("Nothing up to the given head is missing.")
    print(f"Head: {verdict.head}")
    print("Keep the head elsewhere. Given as --head, it shows whether the log's end was cut off.", file=sys.stderr)


@audit.command()
def prune(
    before: Annotated[datetime, typer.Option(parser=_moment, metavar="DATE", help="A date or a time, in UTC.")],
    url: Url,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove for good the decisions made before a date, and leave a marker that says so."""
    from epicrisis.audit import prune
    from epicrisis.audit.reader import Selection, open_log

    before = min(before, datetime.now(UTC))  # else more could go than were counted
    with open_log(url) as reader:
        count = reader.count(Selection(before=before))
    which = f"from before {before:%Y-%m-%d %H:%M:%S} UTC"
    if count and not yes:
        if not sys.stdin.isatty():
            raise EpicrisisError(f"this would remove {counted(count, 'decision')} {which} for good; add --yes to do so")
        typer.confirm(f"Remove {counted(count, 'decision')} {which} for good?", abort=True)
    print(f"Removed {counted(prune.prune(url, before, _user()), 'decision')} {which}.")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "a user with no name"


@audit.command()
def replay(
    url: Url,
    decision_id: Annotated[str | None, typer.Argument(metavar="ID", help="One decision; else all selected.")] = None,
    pack: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="An edited pack, to see who would change under it.")
    ] = None,
    since: Since = None,
    before: Before = None,
    of: Annotated[str | None, typer.Option(metavar="NAME", help="Only this pack's decisions.")] = None,
    reference: Reference = None,
    caller: Caller = None,
) -> None:
    """Decide logged patients again, with the version of the pack that decided them or with an edited one."""
    from epicrisis.audit import replay
    from epicrisis.audit.reader import Selection, open_log
    from epicrisis.catalog import load

    selection = Selection(decision_id, since, before, of, reference, caller)
    with open_log(url) as reader:
        if decision_id is not None:
            reader.get(decision_id)
        if not reader.count(selection):
            raise EpicrisisError("no logged decision matches")
        if pack:
            _report_changes(replay.replay_edited(reader, selection, load(pack).pack))
        else:
            _report_differences(replay.replay(reader, selection))


def _report_changes(replayed: "Iterable[tuple[Logged, Difference]]") -> None:
    from epicrisis.authoring.diff.tally import Tally

    tally = Tally()
    for logged, difference in replayed:
        tally.add(difference)
        print_difference(_named(logged), difference)
    print_tally(tally)


def _named(logged: "Logged") -> str:
    return f"{shortened(logged.reference)} ({logged.id})" if logged.reference else logged.id


def _report_differences(replayed: "Iterable[tuple[Logged, list[str]]]") -> None:
    total = differing = 0
    for logged, found in replayed:
        total += 1
        if found:
            differing += 1
            print(f"{_named(logged)}, logged by release {logged.release}:")
            print(*(f"  {shortened(each, 600)}" for each in found), sep="\n")
    print(f"{counted(total, 'decision')} replayed: {total - differing:,} the same, {differing:,} different")
    if differing:
        raise typer.Exit(1)
