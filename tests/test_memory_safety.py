"""No data makes a parser or a writer leave its memory. Each test has a process of its own to lose."""

import os
import sys
from pathlib import Path

import pytest
from support import run_python

TESTS = Path(__file__).parent
PRELUDE = f"""
import gc, sys
sys.path.insert(0, {str(TESTS)!r})
from acp_schema import Codec, Connection, DecodeError, EncodeError, v1
from carriers import others

codec = Codec(v1)
client = Connection(codec, side="client")
"""


def run_guarded(*arguments):
    """The lines printed under the allocator that ends the process at the first write past a buffer."""
    environment = {**os.environ, "PYTHONMALLOC": "debug", "PYTHONFAULTHANDLER": "1"}
    result = run_python(*arguments, env=environment, text=True, errors="replace")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout.splitlines()


def run_script(script):
    return run_guarded("-c", PRELUDE + script)


def test_sizes_and_shapes_are_written_as_json_writes_them_on_every_route(codec):
    *_, count = run_guarded(TESTS / "sweep.py", f"v{codec.version}", "0")
    assert int(count) > 2000


ON_EVERY_ROUTE = """
for carrier in others(v1):
    if not carrier.takes.startswith("flat"):
        carrier.carry(v1, value if carrier.takes == "anything" else {"value": value})
        print(carrier.name)
"""


@pytest.mark.parametrize(
    "making",
    [
        "value = []\nfor _ in range(100): value = [value] + [-1234567890123456789] * 50",
        "value = ['x' * 400] * 146 + [-1234567890123456789] * 300",
    ],
    ids=["behind arrays", "behind strings"],
)
def test_a_run_of_numbers_behind_other_items_is_read_and_written(making):
    assert {"raw output", "extension result", "meta by encode"} <= set(run_script(making + ON_EVERY_ROUTE))


DEEP_TUPLE = """
value = ()
for _ in range(100_000):
    value = (0, value)
    gc.collect(0)
update = v1.AgentMessageChunk(v1.TextContent("t"), meta={"value": value})
agent = Connection(codec, side="agent")
for write in (
    lambda: codec.encode(update),
    lambda: agent.notify(v1.SessionNotification(session_id="s", update=update)),
    lambda: agent.notify(v1.SessionNotification(session_id="s", update=update)),  # Now by the shortcut.
    lambda: agent.text_stream("s", meta=update.meta),
):
    try:
        write()
    except EncodeError as error:
        print(error.reason)
"""


@pytest.mark.parametrize("setting", ["", "sys.setrecursionlimit(10**7)"], ids=["usual limit", "raised limit"])
def test_a_very_deep_tuple_that_the_collector_has_untracked_is_refused(setting):
    assert run_script(setting + DEEP_TUPLE) == ["nested deeper than the limit of 254 levels"] * 4


MILLIONS_OF_ZEROS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2)
update = b'{"sessionUpdate":"tool_call_update","toolCallId":"c","rawOutput":[%b0]}' % (b"0," * (2**23 - 1))
line = b'{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":%b}}\\n' % update
[message] = client.receive(line)
print(len(message.params.update.raw_output))
print(client.send(message) == line)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space as Linux does")
def test_millions_of_items_are_read_and_written_in_two_gigabytes_of_address_space():
    assert run_script(MILLIONS_OF_ZEROS) == [str(2**23), "True"]


DEEP_LINES = """
sys.setrecursionlimit(10**7)
start = b'{"jsonrpc":"2.0","method":"_acme/a","params":'
for opening, closing in (b"[", b"]"), (b'{"k":', b"}"), (b"[", b""):
    for depth in 1000, 100_000, 1_000_000:
        deep = opening * depth + b"0" + closing * depth
        invalid, following = client.receive(start + deep + b"}\\n" + start + b"[]}\\n")
        assert following.params == []
        print(invalid.error.reason)
        try:
            codec.decode(b'{"text":"t","_meta":{"k":%b}}' % deep, v1.TextContent)
        except DecodeError as error:
            print(error.reason)
"""


def test_a_very_deep_line_is_refused_though_the_program_has_raised_the_limit_on_recursion():
    assert run_script(DEEP_LINES) == ["nested deeper than the limit of 254 levels"] * 18
