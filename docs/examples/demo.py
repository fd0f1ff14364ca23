"""Starts the service on a free port, sends it one patient over gRPC and prints the decision."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

epicrisis = Path(sys.executable).with_name("epicrisis")
patient = files("epicrisis_kb") / "osteoporosis/examples/woman_72.json"
serve = [epicrisis, "serve", "--no-audit", "--listen", "127.0.0.1:0"]

with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as service:
    try:
        banner = service.stdout.readline() or sys.exit(f"The service did not start.\n{service.stderr.read()}")
        print(f"{banner}Sending {' '.join(patient.read_text().split())}\n", flush=True)
        sys.exit(subprocess.call([epicrisis, "decide", "osteoporosis", str(patient), "--server", banner.split()[-1]]))
    finally:
        service.terminate()
