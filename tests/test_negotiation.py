"""Settling on a version."""

import json

import pytest
from support import PROTOCOL_V2, V1, V2, chunk, line, needs, refused, update_line

from acp_schema import Connection, DecodeError, EncodeError, ErrorResponse, Invalid, UsageError, v1, v2

pytestmark = needs(PROTOCOL_V2)
INFO = v1.Implementation(name="n", version="1")
PLAIN_INFO = {"name": "n", "version": "1"}
OFFERS = {
    1: v1.InitializeRequest(protocol_version=1, client_info=INFO),
    2: v2.InitializeRequest(protocol_version=2, info=INFO),
}
ANSWERS = {
    1: v1.InitializeResponse(protocol_version=1),
    2: v2.InitializeResponse(protocol_version=2, info=INFO),
}


def speaking(versions, side):
    return Connection([{1: V1, 2: V2}[version] for version in versions], side=side)


@pytest.mark.parametrize(
    ("client_speaks", "agent_speaks", "settled"),
    [([1], [1, 2], v1), ([1, 2], [1], v1), ([1, 2], [1, 2], v2), ([2], [1, 2], v2), ([1, 2], [2], v2)],
)
def test_two_ends_settle_on_the_highest_common_version(client_speaks, agent_speaks, settled):
    client, agent = speaking(client_speaks, "client"), speaking(agent_speaks, "agent")

    [request] = agent.receive(client.request(OFFERS[max(client_speaks)])[1])
    [response] = client.receive(agent.respond(request, ANSWERS[agent.codec.version]))
    [listing] = agent.receive(client.request(settled.ListSessionsRequest())[1])

    assert client.codec.types is agent.codec.types is settled
    assert request.params.client_info == INFO if settled is v1 else request.params.info == INFO
    assert type(response.result) is settled.InitializeResponse
    assert type(listing.params) is settled.ListSessionsRequest


@pytest.mark.parametrize("types", [v1, v2])
def test_no_buffered_byte_or_pending_id_is_lost_in_the_switch(types):
    client, version = speaking([1, 2], "client"), types.PROTOCOL_VERSION
    client.request(OFFERS[2])
    id, _ = client.request(v2.ListSessionsRequest())
    stream = line(id=0, result={"protocolVersion": version, "info": PLAIN_INFO})
    stream += update_line(chunk("t")) + line(id=id, result={"sessions": []})

    _, update, listing = client.receive(stream[:-20]) + client.receive(stream[-20:])

    assert type(update.params.update) is types.AgentMessageChunk
    assert listing.result == types.ListSessionsResponse(sessions=[])


def test_requests_behind_the_offer_are_read_in_its_version():
    stream = line(id=0, method="initialize", params={"protocolVersion": 2, "info": PLAIN_INFO})
    _, new = speaking([1, 2], "agent").receive(stream + line(id=1, method="session/new", params={"cwd": "/"}))

    assert new.params == v2.NewSessionRequest(cwd="/")


def test_a_v1_agent_understands_what_it_can_of_a_v2_offer():
    offer = {"protocolVersion": 2, "info": PLAIN_INFO, "capabilities": {"auth": {"terminal": {}}}}
    [request] = speaking([1], "agent").receive(line(id=0, method="initialize", params=offer))

    assert (request.params.client_info, request.params.client_capabilities.auth.terminal) == (INFO, True)


def test_an_offer_from_the_future_is_not_refused_for_its_shape():
    offer = {"protocolVersion": 9, "info": "new shape", "capabilities": []}
    [request] = speaking([1, 2], "agent").receive(line(id=0, method="initialize", params=offer))

    assert request.params.info == v2.Implementation(name="unknown", version="unknown")


def test_a_v2_agent_answers_an_older_client_with_the_versions_that_it_has():
    client, agent = speaking([1], "client"), speaking([2], "agent")
    [invalid] = agent.receive(client.request(OFFERS[1])[1])
    [failure] = client.receive(invalid.reply)

    assert isinstance(failure, ErrorResponse)
    assert (failure.error.code, failure.error.data) == (-32022, {"requested": 1, "supported": [2]})


def test_a_v2_client_learns_that_the_agent_is_older():
    client = speaking([2], "client")
    client.request(OFFERS[2])
    [invalid] = client.receive(line(id=0, result={"protocolVersion": 1}))

    assert isinstance(invalid, Invalid)
    assert (invalid.error.code, invalid.method, client.pending) == (-32022, "initialize", {})


def test_a_failed_repeat_leaves_the_first_handshake_in_force():
    client, agent = speaking([1, 2], "client"), speaking([1, 2], "agent")
    client.receive(agent.respond(*agent.receive(client.request(OFFERS[2])[1]), ANSWERS[2]))

    [repeat] = agent.receive(client.request(OFFERS[1])[1])
    refusal = agent.fail(repeat, v1.Error(code=-32600, message="No."))
    client.receive(refusal)

    assert json.loads(refusal)["error"]["code"] == -32600
    assert client.codec is agent.codec is V2


@pytest.mark.parametrize("versions", [[], [1, 1]])
def test_a_connection_takes_one_codec_for_each_version(versions):
    with pytest.raises(UsageError, match="one codec for each version"):
        speaking(versions, "agent")


@pytest.fixture
def settled_on_v1():
    client, agent = speaking([1, 2], "client"), speaking([1, 2], "agent")
    client.receive(agent.respond(*agent.receive(client.request(OFFERS[1])[1]), ANSWERS[1]))
    return client, agent


@pytest.mark.parametrize("error", [b'"no object"', b'{"message":"\xff"}', b'{"data":1e400}', b'{"cut'])
def test_a_repeat_whose_error_is_unreadable_leaves_the_first_in_force(settled_on_v1, error):
    client, _ = settled_on_v1
    id, _ = client.request(OFFERS[2])
    client.receive(b'{"jsonrpc":"2.0","id":%d,"error":%b}\n' % (id, error))

    assert (client.codec, client.pending) == (V1, {})


def test_a_forgotten_repeat_leaves_the_first_in_force(settled_on_v1):
    client, _ = settled_on_v1
    client.forget(client.request(OFFERS[2])[0])

    assert client.codec is V1


@pytest.mark.parametrize("order", [1, -1])
def test_two_repeats_in_flight_that_both_fail_leave_the_first_in_force(settled_on_v1, order):
    client, agent = settled_on_v1
    for repeat in agent.receive(client.request(OFFERS[2])[1] + client.request(OFFERS[2])[1])[::order]:
        client.receive(agent.fail(repeat, DecodeError("No.")))

    assert client.codec is agent.codec is V1


@pytest.mark.parametrize("versions", [[1], [1, 2]])
def test_an_answer_announces_the_version_that_it_is_in(versions):
    agent = speaking(versions, "agent")
    [request] = agent.receive(line(id=0, method="initialize", params={"protocolVersion": 1}))

    with refused("$.result.protocolVersion", EncodeError, "expected 1"):
        agent.respond(request, v1.InitializeResponse(protocol_version=2))


@pytest.mark.parametrize(
    ("versions", "id", "version", "code"),
    [([2], 0, 1, -32022), ([1, 2], None, 2, -32600), ([2], None, 2, -32600)],
)
def test_an_offer_that_v2_must_refuse_does_not_reach_the_handler(versions, id, version, code):
    agent = speaking(versions, "agent")
    offer = {"protocolVersion": version, "info": PLAIN_INFO}
    [invalid] = agent.receive(line(id=id, method="initialize", params=offer))

    assert json.loads(invalid.reply)["error"]["code"] == code
    assert agent.codec.version == versions[0]
