"""Time and peak memory of `decide --out` as a table grows. `python -m tests.benchmarks.tables` takes minutes."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.workbooks import write_as_excel

SIZES = [int(each) for each in sys.argv[1:]] or [100_000, 1_000_000]
EPICRISIS = Path(sys.executable).with_name("epicrisis")


def rows(size):
    yield ["id", "ward", "leukocytes", "ipss"]
    for number in range(size):
        yield [f"patient-{number}", f"ward {number % 9}", number % 997 / 10, number % 36]


def write_csv(path, table):
    with path.open("w") as file:
        file.writelines(",".join(map(str, row)) + "\n" for row in table)


def measure(table):
    start = time.perf_counter()
    command = [EPICRISIS, "decide", "prostate_surgery", table, "--out", table.with_stem("findings")]
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


print("| In and out | Rows | Wall, s | CPU, s | Peak memory, MB | CPU ratio | Memory ratio |\n|---|" + "--:|" * 6)
for suffix, write in ("csv", write_csv), ("xlsx", write_as_excel):
    first = None
    for size in SIZES:
        with TemporaryDirectory() as folder:
            write(table := Path(folder, f"patients.{suffix}"), rows(size))
            wall, cpu, memory = figures = measure(table)
        first = first or figures
        ratios = f"{cpu / first[1]:.1f} | {memory / first[2]:.2f}"
        print(f"| {suffix.upper()} | {size:,} | {wall:.0f} | {cpu:.0f} | {memory:.0f} | {ratios} |", flush=True)
