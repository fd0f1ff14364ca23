"""The five calls of DecisionService."""

import threading
from collections.abc import Iterator, Mapping

import grpc

from epicrisis.decision import RefusalError, Violation
from epicrisis.engine.decider import Decider
from epicrisis.errors import UnknownPackError
from epicrisis.messages import encode_decision, read_inputs
from epicrisis.server.descriptions import description, outline
from epicrisis.server.failures import abort, error_message
from epicrisis.v1 import decision_pb2 as pb
from epicrisis.v1.decision_pb2_grpc import DecisionServiceServicer

MAX_BATCH = 100  # keeps a reply under the 4 MB that clients accept by default
MAX_STREAMS = 32  # each holds a thread, even when idle


class DecisionService(DecisionServiceServicer):
    def __init__(self, deciders: Mapping[str, Decider]) -> None:
        self._deciders = deciders
        self._streams = threading.BoundedSemaphore(MAX_STREAMS)

    def Decide(self, request: pb.DecideRequest, context: grpc.ServicerContext) -> pb.DecideResponse:
        response = pb.DecideResponse()
        if error := self._decide(request, response.decision):
            abort(context, error)
        return response

    def DecideBatch(self, request: pb.DecideBatchRequest, context: grpc.ServicerContext) -> pb.DecideBatchResponse:
        if len(request.requests) > MAX_BATCH:
            fault = f"a batch holds at most {MAX_BATCH} requests; split it, or use DecideStream"
            abort(context, error_message(RefusalError([Violation("requests", fault)])))
        response = pb.DecideBatchResponse()
        for each in request.requests:
            if not context.is_active():
                break
            result = response.results.add()
            if error := self._decide(each, result.decision):
                result.error.CopyFrom(error)
        return response

    def DecideStream(
        self, request_iterator: Iterator[pb.DecideStreamRequest], context: grpc.ServicerContext
    ) -> Iterator[pb.DecideStreamResponse]:
        if not self._streams.acquire(blocking=False):
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{MAX_STREAMS} streams are open already")
        try:
            for request in request_iterator:
                response = pb.DecideStreamResponse()
                if error := self._decide(request, response.decision):
                    response.error.CopyFrom(error)
                yield response
        finally:
            self._streams.release()

    def ListPacks(self, request: pb.ListPacksRequest, context: grpc.ServicerContext) -> pb.ListPacksResponse:
        return pb.ListPacksResponse(packs=[outline(decider.pack) for decider in self._deciders.values()])

    def DescribePack(self, request: pb.DescribePackRequest, context: grpc.ServicerContext) -> pb.DescribePackResponse:
        try:
            return pb.DescribePackResponse(pack=description(self._decider(request.pack)))
        except UnknownPackError as error:
            abort(context, error_message(error))

    def _decider(self, pack: str) -> Decider:
        if pack not in self._deciders:
            raise UnknownPackError.among(pack, self._deciders)
        return self._deciders[pack]

    def _decide(self, request: pb.DecideRequest | pb.DecideStreamRequest, into: pb.Decision) -> pb.Error | None:
        try:
            decider, inputs = self._decider(request.pack), read_inputs(request.inputs)
            decision = decider.decide(inputs, request.reference, drivers=request.drivers)
            into.MergeFromString(encode_decision(decision))
        except Exception as error:  # gRPC would log it, patient's values and all, and end the batch or the stream
            return error_message(error, request.reference)
        return None
