"""Our client, with agents in other processes that misbehave, die or will not go."""

import asyncio
import logging
import os
import signal
import subprocess

import pytest
from pipes_support import (
    CODEC,
    OFFER,
    OUR_AGENT,
    on_text,
    open_descriptors,
    posix_only,
    prompt,
    read_to_end,
    spawn_script,
)

from acp_schema import UsageError, aio, v1

pytestmark = posix_only

STUBBORN = """
signal.signal(signal.SIGTERM, lambda *_: os.write(2, b"T"))
if not os.fork():
    linger()
say(id=hear()["id"], result=os.getpid())
sys.stdin.read()
os.write(2, b"E")
linger()
"""


@pytest.fixture(autouse=True)
def _no_descriptor_is_left():
    before = open_descriptors()
    yield
    assert open_descriptors() == before


@pytest.mark.parametrize(
    ("end", "status"),
    [
        ("os._exit(7)", 7),
        ("os.kill(os.getpid(), signal.SIGKILL)", -9),
        ("os.close(1); time.sleep(0.15); os._exit(7)", 7),
        ("os._exit(7) if os.fork() else linger()", 7),
    ],
    ids=["exits", "is killed", "closes its output first", "leaves a child with the pipes"],
)
async def test_when_the_agent_goes_waiting_and_later_calls_fail_with_its_status(end, status):
    async with spawn_script(f"hear(); hear(); {end}", grace=0.1) as agent:
        errors = await asyncio.gather(*(agent.request({}, "_a") for _ in range(2)), return_exceptions=True)
        errors += await asyncio.gather(
            agent.request({}, "_a"), agent.notify({}, "_a"), return_exceptions=True
        )

        assert [(type(it), it.returncode) for it in errors] == [(aio.ConnectionClosed, status)] * 4
        assert f"status {status}" in str(errors[0])
        assert agent.pending == {}


async def test_an_agent_that_closes_its_output_and_lives_on_fails_its_calls_and_later_gives_its_status():
    async with spawn_script("hear(); os.close(1); sys.stdin.read(); os._exit(4)") as agent:
        with pytest.raises(aio.ConnectionClosed) as first:
            await agent.request({}, "_a")
    with pytest.raises(aio.ConnectionClosed) as later:
        await agent.request({}, "_a")

    assert (first.value.returncode, later.value.returncode) == (None, 4)


async def test_an_agent_that_closes_its_input_fails_the_next_call():
    async with spawn_script(
        "id = hear()['id']; os.close(0); say(id=id, result=os.getpid()); linger()"
    ) as agent:
        pid = await agent.request({}, "_a")
        with pytest.raises(aio.ConnectionClosed, match="closed its end"):
            await agent.request({}, "_a")
        os.kill(pid, signal.SIGKILL)


async def test_what_the_agent_wrote_before_it_died_is_handled():
    texts = []

    async def handle(text, agent):
        texts.append(text)

    script = "id = hear()['id']\nfor n in range(1000): update(str(n))\nsay(id=id, result=1); os._exit(1)"
    async with spawn_script(script, on_text(handle)) as agent:
        assert await agent.request({}, "_a") == 1
        assert texts == [str(number) for number in range(1000)]


async def test_an_agent_of_ours_that_exits_from_a_handler_gives_its_status():
    async with aio.spawn(OUR_AGENT, aio.Handlers(), CODEC, stderr=subprocess.DEVNULL) as agent:
        await agent.request(OFFER)
        with pytest.raises(aio.ConnectionClosed):
            await agent.request({}, "_exit")
    with pytest.raises(aio.ConnectionClosed) as caught:
        await agent.request({}, "_echo")

    assert caught.value.returncode == 3


async def test_an_agent_that_will_not_go_is_terminated_and_then_killed_with_its_descendants():
    source, sink = os.pipe()
    async with spawn_script(STUBBORN, stderr=sink, grace=0.2) as agent:
        os.close(sink)
        await agent.request({}, "_a")

    assert await read_to_end(source) == b"ETT"
    with pytest.raises(aio.ConnectionClosed) as caught:
        await agent.request({}, "_a")
    assert caught.value.returncode == -signal.SIGKILL


@pytest.mark.parametrize("cancels", [1, 2, 3, 5, 50])
async def test_cancelling_while_leaving_leaves_no_process(cancels):
    source, sink = os.pipe()
    leaving = asyncio.Event()

    async def use():
        async with spawn_script(STUBBORN, stderr=sink, grace=60) as agent:
            os.close(sink)
            await agent.request({}, "_a")
            leaving.set()

    task = asyncio.create_task(use())
    await leaving.wait()
    for _ in range(cancels):
        task.cancel()
        await asyncio.sleep(0)
    await asyncio.wait([task])

    assert task.cancelled()
    assert b"T" not in await read_to_end(source)


@pytest.mark.parametrize("passes", range(1, 8))
async def test_cancelling_while_starting_leaves_no_descriptor(passes):
    async def use():
        async with spawn_script("sys.stdin.read()", stderr=subprocess.PIPE):
            await asyncio.Event().wait()

    before, task = open_descriptors(), asyncio.create_task(use())
    for _ in range(passes):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])

    assert (task.cancelled(), open_descriptors()) == (True, before)


async def test_env_cwd_and_stderr_are_as_for_subprocess(tmp_path, monkeypatch):
    monkeypatch.setenv("OURS", "1")
    script = """
print("grumble", file=sys.stderr)
say(id=hear()["id"], result=[os.getcwd(), os.environ["ITS"], "OURS" in os.environ])
"""
    env = {name: value for name, value in os.environ.items() if name != "OURS"} | {"ITS": "2"}
    with (tmp_path / "log").open("w") as log:
        async with spawn_script(script, env=env, cwd=tmp_path, stderr=log) as agent:
            assert await agent.request({}, "_a") == [str(tmp_path.resolve()), "2", False]

    assert (tmp_path / "log").read_text() == "grumble\n"


@pytest.mark.parametrize(("stderr", "shown"), [(None, "grumble\n"), (subprocess.DEVNULL, "")])
async def test_standard_error_is_ours_unless_it_is_discarded(capfd, stderr, shown):
    async with spawn_script("print('grumble', file=sys.stderr)", stderr=stderr) as agent:
        await agent.wait_closed()

    assert capfd.readouterr().err == shown


async def test_a_piped_standard_error_is_drained_logged_and_quoted_escaped(caplog):
    caplog.set_level(logging.INFO, "acp_schema")
    script = r"hear(); print('x' * 500_000, '\n\x1b[31mno key', file=sys.stderr); sys.exit(2)"
    async with spawn_script(script, stderr=subprocess.PIPE) as agent:
        with pytest.raises(aio.ConnectionClosed, match=r"status 2.*no key") as caught:
            await agent.request({}, "_a")

    assert "no key" in caplog.text
    assert "\x1b" not in str(caught.value) + "".join(caplog.messages)


@pytest.mark.parametrize(
    ("command", "options", "error"),
    [
        (["./no-such-agent"], {}, FileNotFoundError),
        (OUR_AGENT, {"cwd": "no-such-folder", "stderr": subprocess.PIPE}, FileNotFoundError),
        ("agent --acp", {}, UsageError),
        (OUR_AGENT, {"stderr": subprocess.STDOUT}, UsageError),
    ],
)
async def test_an_agent_that_cannot_start_is_an_error_on_entering(command, options, error):
    with pytest.raises(error):
        await aio.spawn(command, aio.Handlers(), CODEC, **options).__aenter__()


async def test_a_timeout_cancels_and_forgets_the_request_and_its_late_answer_is_dropped():
    script = """
first, notice, second = hear(), hear(), hear()
say(id=first["id"], result="late")
say(id=second["id"], result=[notice["method"], notice["params"] == {"requestId": first["id"]}])
"""
    async with spawn_script(script) as agent:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(agent.request({}, "_a"), 0.01)

        assert agent.pending == {}
        assert await agent.request({}, "_a") == ["$/cancel_request", True]


async def test_an_error_with_a_null_id_is_logged_with_its_data(caplog):
    script = """
say(id=None, error={"code": -32700, "message": "Unreadable", "data": {"near": "column 9"}})
say(id=hear()["id"], result=1)
"""
    async with spawn_script(script) as agent:
        assert await agent.request({}, "_a") == 1

    assert "Unreadable" in caplog.text
    assert "column 9" in caplog.text


async def test_an_answer_waits_for_slow_update_handlers_that_make_requests():
    script = """
id = hear()["id"]
for text in "abc": update(text)
say(id=id, result={"stopReason": "end_turn"})
for _ in "abc": say(id=(asked := hear())["id"], result=asked["params"]["text"].upper())
sys.stdin.read()
"""
    texts = []

    async def handle(text, agent):
        texts.append(await agent.request({"text": text}, "_upper"))

    async with spawn_script(script, on_text(handle)) as agent:
        await agent.request(prompt("go"))
        assert texts == ["A", "B", "C"]


async def test_updates_ahead_of_their_session_and_behind_their_turn_are_delivered():
    script = """
id = hear()["id"]; update("early"); say(id=id, result={"sessionId": "s"})
say(id=hear()["id"], result={"stopReason": "end_turn"}); update("late")
"""
    texts = asyncio.Queue()
    async with spawn_script(script, on_text(lambda text, _: texts.put(text))) as agent:
        await agent.request(v1.NewSessionRequest(cwd="/"))
        assert texts.get_nowait() == "early"
        await agent.request(prompt("go"))
        assert await texts.get() == "late"
