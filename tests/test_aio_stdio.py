"""Our agent as a process, on every kind of standard stream, under a scripted client."""

import json
import os
import socket
import subprocess

import pytest
from pipes_support import HELLO, OUR_AGENT, hear, our_agent, posix_only, send
from support import line

pytestmark = posix_only

MEDDLE = line(id=1, method="_meddle", params={})
UNTOUCHED = {"jsonrpc": "2.0", "id": 1, "result": {"read": "", "child": 0, "blocking": True}}
PRINTED = b"from print\nfrom write\nfrom child\n"


def converse(to_agent, from_agent):
    send(to_agent, HELLO + MEDDLE)
    assert hear(from_agent)["id"] == "hello"
    assert hear(from_agent) == UNTOUCHED


def test_printing_and_reading_by_a_handler_and_its_child_leave_the_pipes_untouched():
    with our_agent() as agent:
        converse(agent.stdin, agent.stdout)
        assert (*agent.communicate(), agent.returncode) == (b"", PRINTED, 0)


def test_files_serve_as_streams_and_all_is_written_before_the_exit(tmp_path):
    source, sink, params = tmp_path / "in", tmp_path / "out", {"text": "x" * 100_000}
    echoes = b"".join(line(id=id, method="_echo", params=params) for id in range(2, 30))
    source.write_bytes(HELLO + MEDDLE + echoes.rstrip())
    with source.open() as stdin, sink.open("w") as stdout, our_agent(stdin=stdin, stdout=stdout) as agent:
        assert (agent.stderr.read(), agent.wait()) == (PRINTED, 0)

    _, meddled, *echoed = map(json.loads, sink.read_bytes().splitlines())
    assert meddled == UNTOUCHED
    assert echoed == [{"jsonrpc": "2.0", "id": id, "result": params} for id in range(2, 30)]


def test_the_null_device_is_an_input_that_has_ended():
    with our_agent(stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as agent:
        assert (agent.stderr.read(), agent.wait()) == (b"", 0)


@pytest.mark.parametrize("names", ["stdin stdout", "stdin stdout stderr"])
def test_one_socket_serves_as_several_streams(names):
    ours, theirs = socket.socketpair()
    params = {"text": "x" * 2_000_000}
    with ours, ours.makefile("rwb") as stream, our_agent(**dict.fromkeys(names.split(), theirs)) as agent:
        theirs.close()
        converse(stream, stream)
        send(stream, line(id=2, method="_echo", params=params))
        ours.shutdown(socket.SHUT_WR)

        assert hear(stream)["result"] == params
        assert (stream.read(), agent.wait()) == (b"", 0)


def test_a_terminal_serves_as_all_three_streams_and_stays_blocking():
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    settings = termios.tcgetattr(theirs)
    settings[1] &= ~termios.OPOST
    settings[3] &= ~termios.ECHO
    termios.tcsetattr(theirs, termios.TCSANOW, settings)
    with (
        open(ours, "r+b", buffering=0) as keys,
        our_agent(stdin=theirs, stdout=theirs, stderr=theirs) as agent,
    ):
        os.close(theirs)
        send(keys, HELLO)
        assert hear(keys)["id"] == "hello"
        send(keys, MEDDLE)
        assert b"".join(keys.readline() for _ in range(3)) == PRINTED
        assert hear(keys) == UNTOUCHED
        send(keys, b"\x04")
        assert agent.wait() == 0


def run_with(redirection, lines):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *OUR_AGENT]
    return subprocess.run(command, input=lines, capture_output=True, timeout=20)


def test_printing_is_harmless_when_standard_error_is_closed():
    agent = run_with("2>&-", HELLO + MEDDLE)

    assert (agent.returncode, [*map(json.loads, agent.stdout.splitlines())][1:]) == (0, [UNTOUCHED])


def test_a_closed_standard_input_is_named_as_the_fault():
    assert b"UsageError: an agent needs its standard input" in run_with("<&-", None).stderr


def test_when_the_input_ends_in_mid_request_the_handler_cleans_up_and_is_answered_for():
    with our_agent("0.05") as agent:
        output, errors = agent.communicate(HELLO + line(id=1, method="_work", params={"streams": False}))

    assert (errors, agent.returncode) == (b"cleaned up\n", 0)
    assert json.loads(output.splitlines()[-1])["error"]["code"] == -32800


def test_when_the_output_is_closed_in_mid_request_the_handler_cleans_up_and_the_agent_exits():
    with our_agent() as agent:
        send(agent.stdin, HELLO + line(id=1, method="_work", params={"streams": True}))
        assert [hear(agent.stdout).get("method") for _ in range(2)] == [None, "session/update"]
        agent.stdout.close()

        assert (agent.stderr.read(), agent.wait()) == (b"cleaned up\n", 0)


@pytest.fixture(scope="module")
def running():
    """One agent for the tests that leave it as they found it."""
    with our_agent() as agent:
        send(agent.stdin, HELLO)
        hear(agent.stdout)
        yield agent


@pytest.mark.parametrize(
    ("method", "params", "logged"),
    [("_raise", {}, b"ValueError: a secret"), ("authenticate", {"methodId": "m"}, b"NewSessionResponse")],
)
def test_a_faulty_handler_is_logged_and_answered_for_and_the_connection_goes_on(
    running, method, params, logged
):
    send(running.stdin, line(id=1, method=method, params=params) + line(id=2, method="_echo", params={}))

    assert hear(running.stdout)["error"] == {"code": -32603, "message": "Internal error."}
    assert hear(running.stdout) == {"jsonrpc": "2.0", "id": 2, "result": {}}
    assert any(text.startswith(b"Traceback") for text in running.stderr)
    assert any(logged in text for text in running.stderr)


def test_a_new_sessions_commands_follow_its_answer(running):
    send(running.stdin, line(id=1, method="session/new", params={"cwd": "/", "mcpServers": []}))

    assert hear(running.stdout)["result"] == {"sessionId": "s"}
    assert hear(running.stdout)["params"]["update"]["sessionUpdate"] == "available_commands_update"


def test_a_cancelled_handler_cancels_its_own_request_and_is_answered_once(running):
    send(running.stdin, line(id=1, method="_ask", params={}))
    question = hear(running.stdout)["id"]
    send(running.stdin, line(method="$/cancel_request", params={"requestId": 1}))

    assert hear(running.stdout)["params"] == {"requestId": question}
    assert hear(running.stdout)["error"]["code"] == -32800
    send(running.stdin, line(id=question, result={}) + line(id=2, method="_echo", params={}))
    assert hear(running.stdout)["id"] == 2


def test_each_token_leaves_though_the_handler_then_blocks_the_loop(running, tmp_path):
    os.mkfifo(fifo := tmp_path / "receipts")
    send(running.stdin, line(id=1, method="_block", params={"fifo": str(fifo)}))
    for number in range(5):
        assert hear(running.stdout)["params"]["update"]["content"]["text"] == str(number)
        fifo.write_bytes(b".")

    assert hear(running.stdout) == {"jsonrpc": "2.0", "id": 1, "result": None}
