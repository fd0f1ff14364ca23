"""Holds the service to flat memory over 200,000 audited decisions, and 200 reloads of a pack and its models."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import grpc
import psutil

from epicrisis.v1 import decision_pb2 as pb
from epicrisis.v1.decision_pb2_grpc import DecisionServiceStub
from tests.serving import running
from tests.support import ROOT, eventually, examples

RELOADS = 200
BATCHES, BATCH, SINGLES = 9, 100, 100  # between reloads
ALLOWED_GROWTH = 1.05


def soak(folder):
    """Yield its megabytes after each reload. Mapped files are left out: Linux drops idle ones, which hides growth."""
    pack = shutil.copytree(ROOT / "kb/osteoporosis", folder / "osteoporosis")
    header, patients = (pack / "pack.yaml").read_text(), list(examples("osteoporosis").values())
    with (
        running(folder, "--kb", pack, "--audit", f"sqlite:///{folder}/audit.sqlite") as service,
        grpc.insecure_channel(service.address) as channel,
        ThreadPoolExecutor(4) as callers,
    ):
        stub, process = DecisionServiceStub(channel), psutil.Process(service.process.pid)
        for done in range(1, RELOADS + 1):
            # Each version has its own fingerprint, and each patient their own weight, so that no cache is spared.
            (pack / "pack.yaml").write_text(f"{header}\n# {done}\n")
            requests = [
                pb.DecideRequest(
                    pack="osteoporosis", inputs=patients[n % len(patients)] | {"weight": 50 + done / 9 + n / 999}
                )
                for n in range(BATCHES * BATCH + SINGLES)
            ]
            batches = [pb.DecideBatchRequest(requests=requests[n * BATCH :][:BATCH]) for n in range(BATCHES)]
            list(callers.map(stub.DecideBatch, batches))
            list(callers.map(stub.Decide, requests[-SINGLES:]))
            eventually(lambda done=done: len(service.log("reloaded")) == done)
            memory = process.memory_info()
            yield (memory.rss - memory.shared) / 1e6
        decided = service.metric("epicrisis_decisions_total", code="OK")
        assert decided == RELOADS * len(requests)
        print(f"{decided:,.0f} decisions and {RELOADS} reloads took {sum(process.cpu_times()[:2]):.0f} s of CPU")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sizes = list(soak(Path(scratch)))
    tenths = [median(sizes[start : start + RELOADS // 10]) for start in range(0, RELOADS, RELOADS // 10)]
    print("Private MB in each tenth:", *(f"{size:.0f}" for size in tenths))
    if tenths[-1] > ALLOWED_GROWTH * tenths[1]:  # the first is spent filling caches
        sys.exit("Memory grew.")
