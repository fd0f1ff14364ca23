import json
import logging
import queue
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf import json_format
from google.rpc.error_details_pb2 import BadRequest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_status import rpc_status

from epicrisis import Client, RefusalError, ServiceError, UnknownPackError
from epicrisis.catalog import load_all
from epicrisis.decision import Patient
from epicrisis.messages import as_json
from epicrisis.server.listener import SERVICE_NAME, Listener, ListenError, loopback_host
from epicrisis.server.service import MAX_BATCH, MAX_STREAMS
from epicrisis.v1 import decision_pb2 as pb
from epicrisis.v1.decision_pb2_grpc import DecisionServiceStub
from tests.support import ROOT

EXAMPLES = sorted(ROOT.glob("kb/*/examples/*.json"))
GOOD = {"pack": "prostate_surgery", "inputs": {"leukocytes": 30, "ipss": 25}, "reference": "good"}
MIXED = [GOOD, GOOD | {"inputs": {"ipss": 99}, "reference": "bad"}, GOOD | {"pack": "nothing"}, GOOD]


def example(path):
    inputs = json.loads(path.read_text())
    return path.parent.parent.name, inputs, inputs.pop("id")


@pytest.fixture(scope="module")
def deciders(bone):
    return load_all(research=True) | {"osteoporosis": bone}


@pytest.fixture(scope="module")
def address(deciders):
    with Listener(deciders, "127.0.0.1:0") as listener:
        yield listener.address


@pytest.fixture
def channel(address):
    with grpc.insecure_channel(address) as channel:
        yield channel


@pytest.fixture
def stub(channel):
    return DecisionServiceStub(channel)


@pytest.fixture
def client(address):
    with Client(address) as client:
        yield client


def failure(call, request):
    with pytest.raises(grpc.RpcError) as caught:
        call(request)
    return caught.value


def fields_at_fault(error):
    bad_request = BadRequest()
    assert error.code() is grpc.StatusCode.INVALID_ARGUMENT
    assert rpc_status.from_call(error).details[0].Unpack(bad_request)
    return {violation.field for violation in bad_request.field_violations}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_client_gets_what_the_engine_decides(client, deciders, path):
    pack, inputs, reference = example(path)
    remote = client.decide(pack, inputs, reference, drivers=True)
    local = deciders[pack].decide(inputs, reference, drivers=True)
    assert vars(remote) == vars(local) | {"id": remote.id}
    assert remote.id != local.id


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_our_json_is_protobufs(stub, deciders, path):
    pack, inputs, reference = example(path)
    message = stub.Decide(pb.DecideRequest(pack=pack, inputs=inputs, reference=reference, drivers=True)).decision
    ours = as_json(deciders[pack].decide(inputs, reference, drivers=True)) | {"id": message.id}
    assert json_format.Parse(json.dumps(ours), pb.Decision()) == message


def test_a_refusal_names_every_field(stub):
    inputs = {"age": float("nan"), "wieght": 60, "sex": {"is": "female"}, "height": None}
    error = failure(stub.Decide, pb.DecideRequest(pack="osteoporosis", inputs=inputs))
    assert fields_at_fault(error) == {"age", "wieght", "sex"}


def test_a_refusal_of_every_input_still_fits_the_trailers(stub, bone):
    inputs = dict.fromkeys(bone.pack.inputs, "é" * 5000)
    assert fields_at_fault(failure(stub.Decide, pb.DecideRequest(pack="osteoporosis", inputs=inputs))) == set(inputs)
    flood = {f"{index:é>100}": 1 for index in range(1500)}
    assert fields_at_fault(failure(stub.Decide, pb.DecideRequest(pack="osteoporosis", inputs=flood)))


def test_an_unknown_pack_is_not_found(stub):
    for call, request in ((stub.Decide, pb.DecideRequest), (stub.DescribePack, pb.DescribePackRequest)):
        error = failure(call, request(pack="osteoporosys"))
        assert error.code() is grpc.StatusCode.NOT_FOUND
        assert "did you mean `osteoporosis`?" in error.details()


def test_one_bad_item_fails_neither_a_batch_nor_a_stream(stub):
    batch = stub.DecideBatch(pb.DecideBatchRequest(requests=MIXED)).results
    stream = list(stub.DecideStream(pb.DecideStreamRequest(**each) for each in MIXED))
    for results in (batch, stream):
        assert [each.WhichOneof("outcome") for each in results] == ["decision", "error", "error", "decision"]
        assert [each.error.code for each in results] == [0, 3, 5, 0]
        assert (results[1].error.reference, results[1].error.violations[0].field) == ("bad", "ipss")


def test_the_largest_batch_fits_a_default_client_and_a_larger_is_refused(stub):
    pack, inputs, _ = example(ROOT / "kb/osteoporosis/examples/man_74_full_history.json")
    requests = [pb.DecideRequest(pack=pack, inputs=inputs, drivers=True)] * MAX_BATCH
    assert len(stub.DecideBatch(pb.DecideBatchRequest(requests=requests)).results) == MAX_BATCH
    assert fields_at_fault(failure(stub.DecideBatch, pb.DecideBatchRequest(requests=[*requests, GOOD]))) == {"requests"}


def test_idle_streams_leave_room_for_other_calls(deciders):
    with Listener(deciders, "127.0.0.1:0") as listener, grpc.insecure_channel(listener.address) as channel:
        stub, feeds = DecisionServiceStub(channel), [queue.Queue() for _ in range(MAX_STREAMS)]
        streams = [stub.DecideStream(iter(feed.get, None)) for feed in feeds]
        for feed, stream in zip(feeds, streams, strict=True):
            feed.put(pb.DecideStreamRequest(**GOOD))
            next(stream)
        assert failure(next, stub.DecideStream(iter([]))).code() is grpc.StatusCode.RESOURCE_EXHAUSTED
        assert stub.Decide(pb.DecideRequest(**GOOD), timeout=30).decision.reference == "good"
        for feed, stream in zip(feeds, streams, strict=True):
            feed.put(None)
            assert list(stream) == []
        assert list(stub.DecideStream(iter([]))) == []


def test_eight_callers_each_get_their_own_answer(client):
    def z(leukocytes):
        return client.decide("prostate_surgery", {"leukocytes": leukocytes, "ipss": 0}).findings["z"].value

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(z, range(400))) == list(range(400))


def test_packs_are_listed_and_described(client, deciders, bone):
    assert [pack.name for pack in client.list_packs()] == sorted(deciders)
    pack = client.describe_pack("osteoporosis")
    weight = next(each for each in pack.inputs if each.name == "weight")
    assert (weight.type.unit, weight.type.minimum, weight.ask) == ("kg", 10, "What does the patient weigh?")
    assert (pack.fingerprint, [each.name for each in pack.findings]) == (
        bone.pack.fingerprint,
        list(bone.pack.findings),
    )


def test_health_and_reflection(channel):
    for service in ("", SERVICE_NAME):
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
        assert reply.status == reply.SERVING
    reflected = ProtoReflectionDescriptorDatabase(channel)
    assert SERVICE_NAME in reflected.get_services()
    assert len(reflected.FindFileContainingSymbol(SERVICE_NAME).service[0].method) == 5


def test_the_client_raises_what_the_engine_would(client):
    with pytest.raises(RefusalError) as caught:
        client.decide("prostate_surgery", {"ipss": [[1]], "leukocytes": 10**400, "\ud800": 1}, "p1")
    assert ({each.field for each in caught.value.violations}, caught.value.reference) == (
        {"ipss", "leukocytes", "?"},
        "p1",
    )
    with pytest.raises(UnknownPackError):
        list(client.decide_many("nothing", [Patient({})]))


def test_many_patients_come_back_in_order(client):
    answers = list(client.decide_many("prostate_surgery", (Patient({"ipss": n % 40}, str(n)) for n in range(333))))
    assert [each.reference for each in answers] == [str(n) for n in range(333)]
    assert [isinstance(each, RefusalError) for each in answers] == [n % 40 > 35 for n in range(333)]


def test_a_failure_logs_and_returns_no_patient_value(client, bone, monkeypatch, caplog):
    monkeypatch.setattr(bone, "decide", lambda inputs, *_, **__: int(f"weighs {inputs['weight']}"))
    with caplog.at_level(logging.DEBUG), pytest.raises(ServiceError) as caught:
        client.decide("osteoporosis", {"weight": 61.234})
    assert caught.value.code is grpc.StatusCode.INTERNAL
    assert "ValueError" in caplog.text
    assert "61.234" not in caplog.text + str(caught.value)


def test_two_servers_never_share_a_port(deciders, address):
    with pytest.raises(ListenError, match="in use"):
        Listener(deciders, address)


@pytest.mark.parametrize("address", ["0.0.0.0:1", "[::]:1", "clinic.example:1", ":1", "50051", "127.0.0.1:99999"])
def test_only_a_loopback_address_is_accepted(address):
    with pytest.raises(ListenError):
        loopback_host(address)
