"""The examples, as processes, from another directory."""

import json
import sys
from pathlib import Path

import pytest
from support import line, run_python

AGENT, CLIENT, PROXY = (
    Path(__file__).parent.parent / "examples" / f"{name}.py" for name in ("agent", "client", "proxy")
)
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


def answers(*lines):
    return list(map(json.loads, output_of(AGENT, stdin=b"".join(lines)).splitlines()))


def test_the_client_prints_an_exchange_with_no_arguments():
    assert b"You are the example agent.\n\nAnswer in French.\n\nYou said: Hello!\n[end_turn]" in output_of(
        CLIENT
    )


def test_the_proxys_prompt_takes_effect(version):
    output = output_of(CLIENT, "--protocol", str(version), sys.executable, PROXY)

    assert b"[protocol version %d]" % version in output
    assert b"Answer in French.\n\nNever push to the main branch.\n\nYou said: Hello!\n[end_turn]" in output


def test_an_override_replaces_the_agents_instructions(version):
    prompt = line(id=2, method="session/prompt", params={"sessionId": "session-1", "prompt": [TEXT]})
    messages = answers(offer(version), new_session({"mode": "override", "content": [TEXT]}), prompt)
    updates = [message["params"]["update"] for message in messages if "params" in message]
    text = "".join(it["content"]["text"] for it in updates if it["sessionUpdate"] == "agent_message_chunk")

    assert text == "My instructions are:\nBe brief.\n\nYou said: Be brief."
    assert (messages[-1]["result"] if version == 1 else updates[-1])["stopReason"] == "end_turn"


@pytest.mark.parametrize(
    "prompt",
    [
        {"mode": "_acme/prepend", "content": [TEXT]},
        {"mode": "override", "content": []},
        {"mode": "append", "content": [{"type": "_acme"}]},
    ],
)
def test_the_agent_refuses_a_prompt_and_creates_no_session(version, prompt):
    _, refusal, listing = answers(offer(version), new_session(prompt), line(id=2, method="session/list"))

    assert refusal["error"]["code"] == -32602
    assert listing["result"] == {"sessions": []}


def test_the_agent_wants_initialize_first_and_survives_noise():
    early, noise, handshake = answers(new_session(), b"noise\n", offer(1))

    assert (early["error"]["code"], noise["error"]["code"]) == (-32600, -32700)
    capability = handshake["result"]["agentCapabilities"]["sessionCapabilities"]["systemPrompt"]
    assert capability == {"mode": {"override": {}}}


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


def test_the_client_reads_a_long_line_and_says_when_the_agent_goes_away():
    answer = '{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":1,"x":"%s"}}'
    agent = f"input(); print({answer!r} % ('x' * 10**7)); input()"
    result = run_python(CLIENT, sys.executable, "-c", agent, text=True)

    assert result.returncode == 1
    assert "the agent went away; unanswered: {1: 'session/new'}" in result.stdout
