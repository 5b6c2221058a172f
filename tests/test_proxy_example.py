"""The example proxy, as a process."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import line, run_python

CLIENT, PROXY = (Path(__file__).parent.parent / "examples" / f"{name}.py" for name in ("client", "proxy"))
TEXT = {"type": "text", "text": "Be brief."}
HOUSE_RULE = {"type": "text", "text": "Never push to the main branch."}
# Answers `initialize` with its argument as the capability, and sends every other line straight back.
MIRROR = """
import sys
sys.stdin.buffer.readline()
print('{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":1,"agentCapabilities":'
      '{"sessionCapabilities":{"systemPrompt":%s}}}}' % sys.argv[1], flush=True)
sys.stdout.buffer.write(sys.stdin.buffer.read())
"""
ASKS_FIRST = f"""
import sys
sys.stdin.buffer.readline()
print('{{"jsonrpc":"2.0","id":0,"method":"_acme/ask","params":{{}}}}', flush=True)
{MIRROR}"""


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


def offer(version):
    info = {"info": {"name": "n", "version": "1"}} if version == 2 else {}
    return line(id=0, method="initialize", params={"protocolVersion": version} | info)


def new_session(prompt=None, **others):
    params = {"cwd": "/", "mcpServers": []} | ({"systemPrompt": prompt} if prompt else {}) | others
    return line(id=1, method="session/new", params=params)


def output_of(*command, stdin=b""):
    result = run_python(*command, input=stdin)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.replace(b"\r\n", b"\n") if command[0] == CLIENT else result.stdout


def test_the_proxys_prompt_takes_effect(version):
    output = output_of(CLIENT, "--protocol", str(version), sys.executable, PROXY)

    assert b"[protocol version %d]" % version in output
    assert b"Answer in French.\n\nNever push to the main branch.\n\nYou said: Hello!\n[end_turn]" in output


def through_proxy(capability, stream):
    output = output_of(PROXY, sys.executable, "-c", MIRROR, capability, stdin=offer(1) + stream)
    return output.partition(b"\n")[2]


def test_the_proxy_adds_its_prompt_and_keeps_unknown_keys():
    forwarded = json.loads(through_proxy("{}", new_session(unknown=None).strip()))

    assert forwarded == json.loads(new_session({"mode": "append", "content": [HOUSE_RULE]}, unknown=None))


def test_the_proxy_forwards_everything_else_byte_for_byte():
    stream = b"".join(
        [
            b"noise \xff\r\n\n",
            b'{ "jsonrpc": "2.0", "id": 2, "method": "session/list", "params": {"_meta": 1} }\n',
            new_session({"mode": "override", "content": []}),
            new_session({"mode": "_acme/prepend", "content": [TEXT]}),
            b"x" * (33 * 2**20) + b"\n",
            b"no newline",
        ]
    )

    assert through_proxy('{"mode":{"override":{}}}', stream) == stream
    assert through_proxy("null", new_session()) == new_session()


@pytest.fixture
def start_proxy():
    started = []

    def start(*agent):
        command = [sys.executable, PROXY, sys.executable, "-c", *agent]
        proxy = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        deadline = threading.Timer(30, proxy.kill)
        deadline.start()
        started.append((proxy, deadline))
        return proxy

    yield start
    for proxy, deadline in started:
        with proxy:
            proxy.kill()
        deadline.cancel()


def test_an_answer_reaches_an_agent_that_asks_before_it_answers_initialize(start_proxy):
    proxy = start_proxy(ASKS_FIRST, "{}")
    proxy.stdin.write(offer(1) + new_session())
    assert json.loads(proxy.stdout.readline())["method"] == "_acme/ask"

    handshake, forwarded = map(json.loads, proxy.communicate(line(id=0, result={}))[0].splitlines())

    assert handshake["result"]["protocolVersion"] == 1
    assert forwarded["params"]["systemPrompt"]["content"] == [HOUSE_RULE]


def test_the_proxy_ends_when_the_client_leaves_without_answering(start_proxy):
    proxy = start_proxy(ASKS_FIRST, "{}")

    proxy.communicate(offer(1) + new_session())

    assert proxy.returncode == 0


def test_the_proxy_ends_with_an_agent_that_dies_in_the_handshake(start_proxy):
    proxy = start_proxy("input(); raise SystemExit(3)")
    proxy.stdin.write(offer(1) + new_session())

    assert proxy.wait() == 3


def test_no_line_is_lost_when_an_id_is_reused():
    load = line(id=1, method="session/load", params={"sessionId": "s", "cwd": "/", "mcpServers": []})
    again = line(id=1, method="initialize", params={"protocolVersion": 1})

    forwarded = through_proxy("{}", new_session() + load + again).splitlines()

    assert [json.loads(it)["method"] for it in forwarded] == ["session/new", "session/load", "initialize"]
