"""Reads requests from their bytes, and frames answers that are already encoded."""

from collections.abc import Iterable
from typing import Any, TypeVar

from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.message import DecodeError, Message
from grpc import StatusCode

from epicrisis.messages import field_header, framed, read_inputs
from epicrisis.server.core import Answer, Request, require_batch_size
from epicrisis.server.failures import CallError, error_message
from epicrisis.v1 import decision_pb2 as pb

M = TypeVar("M", bound=Message)


def _parts_class() -> Any:
    """`message Parts { repeated bytes parts = 1; }` reads a batch, and leaves its requests as bytes."""
    file = descriptor_pb2.FileDescriptorProto(name="parts.proto")
    field = file.message_type.add(name="Parts").field.add(name="parts", number=1)
    field.type, field.label = field.TYPE_BYTES, field.LABEL_REPEATED
    return message_factory.GetMessages([file])["Parts"]


_Parts = _parts_class()


def parsed(kind: type[M], sent: bytes) -> M:
    try:
        return kind.FromString(sent)
    except DecodeError:
        fault = "the request is not a well-formed message, or it is nested too deeply"
        raise CallError(StatusCode.INVALID_ARGUMENT, fault) from None


def read_request(sent: bytes) -> Request | pb.Error:
    """From a DecideRequest, or a DecideStreamRequest, which has the same fields."""
    try:
        return request_of(parsed(pb.DecideRequest, sent), len(sent))
    except CallError as error:
        return error_message(error)


def request_of(message: pb.DecideRequest, size: int) -> Request:
    return Request(
        message.pack,
        lambda: read_inputs(message.inputs),
        size,
        message.reference,
        message.drivers,
        message.what_if,
        message.bundle or None,
        message.as_of,
        message.fhir,
    )


def read_batch(sent: bytes) -> list[Request | pb.Error]:
    """Each request is parsed apart, so that a malformed one does not fail the others."""
    parts = parsed(_Parts, sent).parts
    require_batch_size(len(parts))
    return [read_request(part) for part in parts]


def write_result(result: Answer | pb.Error) -> bytes:
    """A Result or a DecideStreamResponse; for an Answer, a DecideResponse too."""
    return framed(1, result.encoded) if isinstance(result, Answer) else pb.Result(error=result).SerializeToString()


def write_batch(results: Iterable[Answer | pb.Error]) -> bytes:
    """Each answer is copied once, since a reply may be megabytes long."""
    parts: list[bytes] = []
    for result in results:
        if isinstance(result, Answer):
            inner = field_header(1, len(result.encoded))
            parts += (field_header(1, len(inner) + len(result.encoded)), inner, result.encoded)
        else:
            parts.append(framed(1, write_result(result)))
    return b"".join(parts)
