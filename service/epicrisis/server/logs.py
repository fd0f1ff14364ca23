"""The service's own log: one JSON object a line, on stderr."""

import json
import logging
import traceback
from datetime import UTC, datetime

log = logging.getLogger("epicrisis.server")

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Its text could quote a patient, so only its kind and place are kept.
            line |= {"exception": type(error).__name__, "traceback": "".join(traceback.format_tb(error.__traceback__))}
        return json.dumps(line, default=str)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("epicrisis").setLevel(logging.INFO)
