"""The examples, as processes, from another directory."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import chunk, line, run_python, started, update_line

EXAMPLES = Path(__file__).parent.parent / "examples"
AGENT, CLIENT, PROXY = (EXAMPLES / f"{name}.py" for name in ("agent", "client", "proxy"))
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
    assert result.returncode == 0
    assert all(row.startswith(b"Refused a line") for row in result.stderr.splitlines())
    return result.stdout.replace(b"\r\n", b"\n") if command[0] == CLIENT else result.stdout


def answers(*lines):
    return list(map(json.loads, output_of(AGENT, stdin=b"".join(lines)).splitlines()))


def test_the_client_prints_an_exchange_with_no_arguments():
    assert b"You are the example agent.\n\nAnswer in French.\n\nYou said: Hello!\n[end_turn]" in output_of(
        CLIENT
    )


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


def test_a_closed_session_takes_no_prompt_until_it_is_resumed(version):
    session = {"sessionId": "session-1"}
    prompts = [line(id=id, method="session/prompt", params=session | {"prompt": [TEXT]}) for id in (3, 5)]
    close = line(id=2, method="session/close", params=session)
    resume = line(id=4, method="session/resume", params=session | {"cwd": "/"})
    by_id = {
        it.get("id"): it
        for it in answers(offer(version), new_session(), close, prompts[0], resume, prompts[1])
    }

    assert (by_id[3]["error"]["code"], by_id[3]["error"]["data"]) == (-32002, session)
    assert "result" in by_id[5]


def test_a_v2_resume_reports_the_state_and_what_is_unknown_is_refused():
    def resume(id, start):
        params = {"sessionId": "session-1", "cwd": "/", "replayFrom": {"type": start}}
        return line(id=id, method="session/resume", params=params)

    listing = line(id=4, method="session/list", params={"cursor": "x"})
    messages = answers(offer(2), new_session(), resume(2, "start"), resume(3, "_x"), listing)
    refusals = {it["id"]: it["error"]["code"] for it in messages if "error" in it}
    *_, end, state, resumed = (it for it in messages if "error" not in it)

    assert end["params"]["update"] == {"sessionUpdate": "replay_complete"}
    assert state["params"]["update"] == {"sessionUpdate": "state_update", "state": "idle"}
    assert (resumed["result"], refusals) == ({}, {3: -32602, 4: -32602})


def test_the_client_shows_an_errors_data_and_an_update_that_comes_late():
    failure = line(id=0, error={"code": -32000, "message": "Sign in.", "data": {"at": "x"}})
    late = update_line(chunk("late"))
    agent = f"import os; input(); os.write(1, {failure!r}); os.read(0, 1); os.write(1, {late!r})"
    result = run_python(CLIENT, sys.executable, "-c", agent, text=True)

    assert result.stdout == "late[failed: error -32000: 'Sign in.', with the data {'at': 'x'}]\n"


def test_the_client_reads_a_long_line_and_says_when_the_agent_goes_away():
    answer = '{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":1,"x":"%s"}}'
    agent = f"input(); print({answer!r} % ('x' * 10**7)); input()"
    result = run_python(CLIENT, "--protocol", "1", sys.executable, "-c", agent, text=True)

    assert result.returncode == 1
    assert result.stdout == "[protocol version 1]\n[failed: the agent exited with status 0]\n"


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
    with ExitStack() as stack:
        command = [sys.executable, PROXY, sys.executable, "-c"]
        yield lambda *agent: stack.enter_context(started([*command, *agent], bufsize=0))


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
