"""Measures each speed target side by side in one run, and writes the table into docs/speed.md. Run `make bench`."""

import os
import platform
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.speed import rule_engines, services
from tests.support import ROOT

PAGE = ROOT / "docs/speed.md"

# The work, our figure, theirs, the unit, and the least or the most that ours / theirs may be.
COMPARISONS = [
    ("30 chained rules, against stock experta", "30 rules", "experta", "µs", None, 1 / 20),
    ("30 chained rules, against zen-engine with its trace", "30 rules", "zen-engine", "µs", None, 1 / 1.5),
    ("30 chained rules, against clipspy", "30 rules", "clipspy", "µs", None, None),
    ("1,000 rules, against 100", "1,000 rules", "100 rules", "µs", None, 12),
    (
        "1,000 rules, against 100 when ten such packs take turns",
        "1,000 rules",
        "100 rules, ten packs",
        "µs",
        None,
        None,
    ),
    ("Server CPU: the mixed pack, against MLServer with one model", "mixed", "MLServer", "µs", None, 1),
    ("Server CPU: the mixed pack's libraries alone, against MLServer", "libraries", "MLServer", "µs", None, None),
    ("p50: `osteoporosis` with a brief history, against a health check", "brief history", "health", "µs", None, 3),
    ("p50: `osteoporosis` with a full history, against a health check", "full history", "health", "µs", None, 3),
    ("16 callers: audit on, against off", "audit on", "audit off", "a second", 0.6, None),
    (
        "Server CPU: the mixed pack in batches of 100, against single calls",
        "mixed, in batches",
        "mixed",
        "µs",
        None,
        0.5,
    ),
    ("Server CPU: `osteoporosis` in batches of 100, against single calls", "bone, in batches", "bone", "µs", None, 0.5),
    (
        "Server CPU: `prostate_surgery` in batches of 100, against single calls",
        "prostate, in batches",
        "prostate",
        "µs",
        None,
        0.5,
    ),
]
MOST_MEGABYTES = 150


def row(work, ours, theirs, unit, least, most):
    ratio = ours / theirs
    target = f"at least {least:.2g}" if least else f"at most {most:.2g}" if most else ""
    met = ratio >= least if least else ratio <= (most or ratio)
    return (
        f"| {work} | {ours:,.0f} {unit} | {theirs:,.0f} {unit} | {ratio:.3g} | {target} | {target and verdict(met)} |"
    )


def verdict(met):
    return "met" if met else "**missed**"


def table(figures):
    megabytes = figures["megabytes"]
    small = verdict(megabytes < MOST_MEGABYTES)
    lines = [
        "| Work | Ours | Against | Ratio | Target | |",
        "|---|--:|--:|--:|---|---|",
        *(row(work, figures[ours], figures[theirs], *rest) for work, ours, theirs, *rest in COMPARISONS),
        f"| Memory of that server | {megabytes:.0f} MB | | | under {MOST_MEGABYTES} MB | {small} |",
    ]
    machine = f"Python {platform.python_version()} on {platform.system()}, {os.cpu_count()} {platform.machine()} cores"
    return "\n".join([*lines, "", f"Measured with {machine}."])


with TemporaryDirectory(dir=ROOT, prefix=".bench-") as folder:  # on a real disk, since /tmp may be memory
    scratch = Path(folder)
    measured = table(
        rule_engines.measure(scratch) | services.against_mlserver(scratch) | services.osteoporosis(scratch)
    )
print(measured)
PAGE.write_text(re.sub(r"\| Work \|.*?\nMeasured with [^\n]*", measured, PAGE.read_text(), flags=re.DOTALL))
