"""How long a large FHIR Bundle takes, beside parsing its JSON alone: `python -m tests.benchmarks.bundles`."""

import json
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from epicrisis import Client, RefusalError, decide_bundle, load
from tests.charts import DAY, HIP_T, bundle, concept, patient, result, weight
from tests.serving import running

RUNS = 5


def chart(size, one_weight_in):
    """Vital signs as a hospital sends them, of which some are weights in pounds."""
    resources, length = [patient(), result(HIP_T, -2.7)], 0
    more = {"category": [concept("vital-signs", "http://terminology.hl7.org/CodeSystem/observation-category")]}
    while length < size:
        number = len(resources)
        on = f"{date.fromisoformat(DAY) - timedelta(number // 20)}T{number % 20:02}:00:00Z"
        sign = (
            weight(130, on, "[lb_av]", **more)
            if number % one_weight_in == 0
            else result("8867-4", 70, "/min", on, **more)
        )
        resources.append(sign)
        length += len(json.dumps({"resource": sign})) + 2
    return json.dumps(bundle(*resources))


def report(name, work, text, service, parsing=None):
    def cpu_seconds():
        return time.process_time() + sum(service.cpu_times()[:2])

    walls, started = [], cpu_seconds()
    for _ in range(RUNS):
        start = time.perf_counter()
        with suppress(RefusalError):
            work(text)
        walls.append(time.perf_counter() - start)
    wall, cpu = median(walls), (cpu_seconds() - started) / RUNS
    print(f"  {name:11} {wall:.3f} s, {wall / (parsing or wall):.1f} ×; first {walls[0]:.3f} s; CPU {cpu:.3f} s")
    return wall


def main():
    bone = load("osteoporosis")
    with (
        TemporaryDirectory() as folder,
        running(Path(folder), "--audit", f"sqlite:///{folder}/audit.db") as service,
        Client(service.address) as client,
        httpx.Client(
            base_url=service.url, headers={"Content-Type": "application/json"}, trust_env=False, timeout=60
        ) as web,
    ):
        process = psutil.Process(service.process.pid)
        request = f'{{"pack": "osteoporosis", "as_of": "{DAY}", "bundle": %s}}'
        ways = {
            "in process": lambda text: decide_bundle(bone, text, as_of=DAY),
            "gRPC": lambda text: client.decide_bundle("osteoporosis", text, as_of=DAY),
            "HTTP": lambda text: web.post("/v1/decide", content=request % text),
        }
        for size, share in [(10_000_000, 10), (10_000_000, 1), (16_100_000, 10)]:
            text = chart(size, share)
            print(f"{size / 1e6:g} MB, {text.count('Observation'):,} results, 1 in {share} a weight")
            parsing = report("json.loads", json.loads, text, process)
            for name, work in ways.items():
                report(name, work, text, process, parsing)


if __name__ == "__main__":
    main()
