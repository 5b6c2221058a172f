"""Imports, threads, pickling, and limits under a cap on memory."""

import ast
import copy
import gc
import pickle
import runpy
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import V1, chunk, line, run_python, update_line

from acp_schema import UNSET, Codec, Connection, DecodeError, EncodeError, FeatureError, v1

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2)
from acp_schema import Codec, Connection, v1
connection = Connection(Codec(v1), side="agent")
start, end = b'{"jsonrpc":"2.0","id":1,"method":"_acme/x","params":', b"}\\n"
pieces = [start, *%s, end, start + b"[]" + end]
invalid, request = (message for piece in pieces for message in connection.receive(piece))
with open("/proc/self/status") as status:
    peak = next(int(row.split()[1]) for row in status if row.startswith("VmHWM"))
print([invalid.error.reason, len(invalid.reply), request.params, peak])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux reports it")
@pytest.mark.parametrize(
    ("pieces", "limit"),
    [
        ("[b'\"', *[b'x' * 2**20] * 3000, b'\"']", "limit of 33554432 bytes"),
        ("[b'[' * 100_000, b']' * 100_000]", "limit of 254 levels"),
        ("[b'[' * 100_000]", "limit of 254 levels"),
        ("[b'[', b'9' * 1_000_000, b']']", "limit of 4300 digits"),
    ],
)
def test_input_past_a_limit_is_one_invalid_in_little_memory(pieces, limit):
    result = run_python("-c", CAPPED % pieces, text=True)
    assert result.stderr == ""
    reason, reply_size, next_params, peak_kilobytes = ast.literal_eval(result.stdout)

    assert limit in reason
    assert reply_size < 2000
    assert next_params == []
    assert peak_kilobytes < 300_000


def test_nothing_that_a_peer_sends_grows_a_table_for_good(client):
    def allocations_after(numbers):
        for number in numbers:
            name = f"_{number}"
            client.receive(
                update_line(chunk("t", messageId=name), session=name) * 3
                + update_line({"sessionUpdate": name})
                + update_line({"sessionUpdate": "tool_call_update", "toolCallId": name, "kind": name})
                + line(id=name, method=name)
                + line(id=name, method=f"x{name}")
                + line(method=name)
                + line(id=name, result={})
            )
        gc.collect()
        return sys.getallocatedblocks()

    # The frames come in batches of 512.
    settled = allocations_after(range(1024))

    assert allocations_after(range(1024, 3072)) - settled < 500


def test_relaying_ever_new_sessions_grows_no_table_for_good(client, agent):
    def allocations_after(numbers):
        for number in numbers:
            agent.send(*client.receive(update_line(chunk("t"), session=str(number))))
        gc.collect()
        return sys.getallocatedblocks()

    # The written frames come in batches of 1,024.
    settled = allocations_after(range(1024))

    assert allocations_after(range(1024, 5120)) - settled < 500


def test_the_handshake_loads_only_what_it_needs():
    program = """
import sys
from acp_schema import Codec, Connection, v1
Connection(Codec(v1), side="client").request(v1.InitializeRequest(protocol_version=1))
print(list(sys.modules))
dir(v1)
print(list(sys.modules))
"""
    early, late = map(ast.literal_eval, run_python("-c", program, text=True).stdout.splitlines())
    heavy = ("acp_schema.v2", "acp_schema._schema", "acp_schema._cli", "asyncio")

    assert "acp_schema.v1.updates" in set(late) - set(early)
    assert [name for name in late if name.startswith(heavy)] == []


def test_type_checkers_see_the_names_that_are_loaded_on_demand(types):
    imported = runpy.run_module(f"{types.__name__}._topics")

    assert sorted(name for name in imported if not name.startswith("__")) == types.__all__


def test_one_codec_serves_many_threads_from_its_first_use(types):
    codec, start = Codec(types), threading.Barrier(8)
    tool = {"sessionUpdate": "tool_call_update", "toolCallId": "c", "locations": [{"path": "/a"}]}
    stream = (update_line(chunk("t")) * 4 + update_line(tool)) * 20

    def relay(_):
        start.wait()
        client, agent = (Connection(codec, side=side) for side in ("client", "agent"))
        return b"".join(map(agent.send, client.receive(stream)))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            relayed = set(pool.map(relay, range(8)))
    finally:
        sys.setswitchinterval(interval)

    assert list(map(len, relayed)) == [len(stream)]


def test_the_types_load_safely_from_many_threads():
    program = """
import sys
from concurrent.futures import ThreadPoolExecutor
from acp_schema import v1
sys.setswitchinterval(1e-6)
names = ["QuotaStatusRequest", "ToolCall", "TextContent", "InitializeRequest", "SessionNotification"] * 2
print([cls.__name__ for cls in ThreadPoolExecutor(10).map(lambda name: getattr(v1, name), names)] == names)
"""
    assert run_python("-c", program, text=True).stdout == "True\n"


@pytest.mark.parametrize(
    "error",
    [
        DecodeError("r", "$.a", -32601, {"b": 1}),
        DecodeError(reason="r", path="$.a"),
        EncodeError(reason="r", path="$.a"),
        FeatureError("r", "$.a", flags=("f",)),
    ],
)
@pytest.mark.parametrize("duplicate", [copy.copy, lambda error: pickle.loads(pickle.dumps(error))])
def test_errors_copy_and_pickle(error, duplicate):
    copied = duplicate(error)

    assert (type(copied), vars(copied), str(copied)) == (type(error), vars(error), "$.a: r")


def test_messages_pickle_with_all_that_they_hold():
    codec = Codec(v1, keep_unknown=True)
    client = Connection(codec, side="client")
    lines = [
        update_line({"sessionUpdate": "session_info_update", "unknown": 1}),
        update_line({"sessionUpdate": "tool_call", "toolCallId": "c", "title": "t"}),
    ]
    *messages, invalid = client.receive(b"".join(lines) + b"42\n")

    for duplicate in (copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))):
        assert list(map(client.send, duplicate(messages))) == lines
        assert duplicate(messages)[0].params.update.title is UNSET
        assert duplicate(invalid) == invalid


def test_a_value_crosses_to_another_process():
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    value = V1.decode(b'{"sessionUpdate":"session_info_update","title":null}', v1.SessionUpdate)

    assert (
        run_python("-c", program, input=pickle.dumps(value)).stdout.strip()
        == b"SessionInfoUpdate(title=None)"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_very_long_string_is_written_under_a_cap_that_orjson_would_crash_on():
    program = """
import resource
from acp_schema import Codec, Connection, v1
resource.setrlimit(resource.RLIMIT_AS, (300 * 2**20,) * 2)
agent, text = Connection(Codec(v1), side="agent"), "x" * 31 * 2**20
def update(it):
    return agent.notify(v1.SessionNotification(session_id="s", update=it))
for write in (
    agent.text_stream("s"),
    lambda it: update(v1.AgentMessageChunk(v1.TextContent(it))),
    lambda it: update(v1.ToolCallUpdate(tool_call_id="c", raw_output=it)),
    lambda it: agent.notify({"a": [it]}, "_a"),
    lambda it: agent.notify({"a": it}, "_a"),
    lambda it: agent.notify({it: 1}, "_a"),
):
    assert len(write(text)) > len(text)
"""
    result = run_python("-c", program, text=True)

    assert (result.returncode, result.stderr) == (0, "")
