"""A typed client for a running service. It gives the same `Decision`, and the same errors, as deciding in process."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

import grpc
from google.rpc.error_details_pb2 import BadRequest
from grpc_status import rpc_status

from epicrisis.decision import Decision, Patient, RefusalError, Violation
from epicrisis.errors import EpicrisisError, UnknownPackError
from epicrisis.messages import encodable, read_decision, write_inputs
from epicrisis.v1 import decision_pb2 as pb
from epicrisis.v1.decision_pb2_grpc import DecisionServiceStub

DEFAULT_ADDRESS = "127.0.0.1:50051"

_BATCH_SIZE = 50
_BATCH_BYTES = 1_000_000
_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", 256_000_000)]


class ServiceError(EpicrisisError):
    """The service could not be reached, or failed the call."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Client:
    def __init__(self, address: str = DEFAULT_ADDRESS, *, timeout: float = 30) -> None:
        self._address = address
        self._timeout = timeout
        self._channel = grpc.insecure_channel(address, _OPTIONS)
        self._stub = DecisionServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def decide(
        self, pack: str, inputs: Mapping[str, object], reference: str = "", *, drivers: bool = False
    ) -> Decision:
        with self._plain_errors(reference):
            response = self._stub.Decide(_request(pack, Patient(inputs, reference), drivers), timeout=self._timeout)
        return read_decision(response.decision)

    def decide_many(
        self, pack: str, patients: Iterable[Patient], *, drivers: bool = False
    ) -> Iterator[Decision | RefusalError]:
        """Yield an answer for each patient, in order. A refusal is yielded, not raised, so that the rest go on."""
        pending = None
        with self._plain_errors():
            for batch in _batches(_request(pack, patient, drivers) for patient in patients):
                results = pending.result().results if pending else ()
                # The service works on the next batch while the caller reads the last.
                pending = self._stub.DecideBatch.future(batch, timeout=self._timeout)
                yield from map(_answer, results)
            yield from map(_answer, pending.result().results if pending else ())

    def list_packs(self) -> list[pb.Pack]:
        with self._plain_errors():
            return list(self._stub.ListPacks(pb.ListPacksRequest(), timeout=self._timeout).packs)

    def describe_pack(self, pack: str) -> pb.Pack:
        with self._plain_errors():
            return self._stub.DescribePack(pb.DescribePackRequest(pack=pack), timeout=self._timeout).pack

    @contextmanager
    def _plain_errors(self, reference: str = "") -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
            if violations := _violations(error):
                raise RefusalError(violations, reference) from None
            if code is grpc.StatusCode.NOT_FOUND:
                raise UnknownPackError(details) from None
            if code is grpc.StatusCode.UNAVAILABLE:
                raise ServiceError(code, f"cannot reach the service at {self._address}: {details}") from None
            raise ServiceError(code, f"the service at {self._address} failed with {code.name}: {details}") from None


def _request(pack: str, patient: Patient, drivers: bool) -> pb.DecideRequest:
    request = pb.DecideRequest(pack=pack, reference=encodable(patient.reference), drivers=drivers)
    write_inputs(patient.inputs, request.inputs)
    return request


def _batches(waiting: Iterable[pb.DecideRequest]) -> Iterator[pb.DecideBatchRequest]:
    requests: list[pb.DecideRequest] = []
    size = 0
    for request in waiting:
        requests.append(request)
        size += request.ByteSize()
        if len(requests) == _BATCH_SIZE or size > _BATCH_BYTES:
            yield pb.DecideBatchRequest(requests=requests)
            requests, size = [], 0
    if requests:
        yield pb.DecideBatchRequest(requests=requests)


def _answer(result: pb.Result) -> Decision | RefusalError:
    if result.HasField("decision"):
        return read_decision(result.decision)
    error = result.error
    if error.violations:
        return RefusalError([Violation(each.field, each.description) for each in error.violations], error.reference)
    code = next(code for code in grpc.StatusCode if code.value[0] == error.code)
    raise UnknownPackError(error.message) if code is grpc.StatusCode.NOT_FOUND else ServiceError(code, error.message)


def _violations(error: grpc.RpcError) -> list[Violation]:
    status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
    bad_request = BadRequest()
    if status and any(detail.Unpack(bad_request) for detail in status.details):
        return [Violation(each.field, each.description) for each in bad_request.field_violations]
    return []
