"""`Decide` as plain JSON, in the proto's JSON form."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from google.protobuf.json_format import ParseDict, ParseError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from epicrisis.fhir.elements import parse_json, refusal, without_collection
from epicrisis.messages import as_json
from epicrisis.server.core import Core
from epicrisis.server.wire import request_of
from epicrisis.v1 import decision_pb2 as pb
from epicrisis.wording import shortened

FHIR_JSON = "application/fhir+json"

T = TypeVar("T")


async def read_body(request: Request, read: Callable[[object], T]) -> tuple[T, int]:
    """What `read` makes of the JSON, and its size. A long one is read on a thread, so that other calls go on."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in ("application/json", FHIR_JSON):  # a web page can post any other type without asking first
        raise HTTPException(415, "send JSON, with the header `Content-Type: application/json`")
    body = await request.body()
    return await asyncio.to_thread(without_collection()(lambda: read(parse_json(body, "request")))), len(body)


async def decide(request: Request, core: Core, caller: str) -> Response:
    (message, bundle), size = await read_body(request, _message)
    as_fhir = FHIR_JSON in request.headers.get("accept", "")
    message.fhir |= as_fhir
    decision = (await core.decide_one(request_of(message, size)._replace(bundle=bundle), caller)).decision
    return Response(decision.fhir, media_type=FHIR_JSON) if as_fhir else JSONResponse({"decision": as_json(decision)})


def _message(fields: object) -> tuple[pb.DecideRequest, object]:
    """The bundle is kept apart, since here it may be an object as well as text."""
    if not isinstance(fields, dict) or "resourceType" in fields:
        raise refusal("it must be an object with `pack`, and `inputs` or a `bundle`", "request")
    bundle = fields.pop("bundle", None)
    try:
        return ParseDict(fields, pb.DecideRequest()), None if bundle == "" else bundle
    except (ParseError, ValueError, OverflowError, SystemError) as error:
        raise refusal(shortened(" ".join(str(error).split()), 300), "request") from None
