"""One table of turns, run through `pair` in both versions, with the lines that the protocol calls for."""

import asyncio
import json
from contextlib import asynccontextmanager
from pathlib import PurePosixPath
from types import SimpleNamespace

import pytest
from aio_support import agent_handlers, offer
from support import PROTOCOL_V2, notification_class

from acp_schema import Codec, MessageRecord, RpcError, Transcript, UsageError, aio, v1, v2
from acp_schema.aio import _outbox

CODECS = {1: Codec(v1, features=[]), 2: Codec(v2, features=[PROTOCOL_V2])}


def prompt(types, text="Hi", **others):
    return types.PromptRequest(session_id="s", prompt=[types.TextContent(text)], **others)


def summary(line):
    """A line from the agent in a few words. Ids are random, and other tests look at them."""
    match json.loads(line):
        case {"method": "session/update", "params": {"update": update}}:
            words = [update.get(key) for key in ("sessionUpdate", "state", "status", "stopReason")]
            text = update["content"]["text"] if update["sessionUpdate"].endswith("chunk") else None
            return " ".join(filter(None, [*words, text]))
        case {"method": method}:
            return method
        case {"error": {"code": code}}:
            return f"error {code}"
        case {"result": result}:
            return f"result {result.get('stopReason') or ','.join(result)}".strip()


@asynccontextmanager
async def running(version, handler, *, answer="allow"):
    """A client that has shaken hands. With no `answer`, it never answers a permission request."""
    codec, types = CODECS[version], CODECS[version].types
    run = SimpleNamespace(
        types=types, lines=[], updates=[], asked=asyncio.Event(), has_heard=asyncio.Event(), events=[]
    )
    agent, client = agent_handlers(types), aio.Handlers()
    agent.on_turn(lambda turn: handler(turn, run))

    @agent.on(types.ResumeSessionRequest)
    async def resume(params, peer):
        if types is v2:
            snapshot = v2.IdleStateUpdate(stop_reason="refusal")
            await peer.notify(v2.UpdateSessionNotification(session_id="s", update=snapshot))
        return types.ResumeSessionResponse()

    @client.on(notification_class(types))
    async def update(params, peer):
        await asyncio.sleep(0)
        run.updates.append(params.update)
        if isinstance(params.update, types.AgentMessageChunk):
            run.has_heard.set()

    @client.on(types.RequestPermissionRequest)
    async def permission(params, peer):
        run.asked.set()
        if answer is None:
            await asyncio.Event().wait()
        is_cancelled = answer == "cancelled"
        outcome = (
            types.CancelledPermissionOutcome()
            if is_cancelled
            else types.SelectedPermissionOutcome(option_id=answer)
        )
        return types.RequestPermissionResponse(outcome=outcome)

    async with aio.pair(agent, client, codec, trace=lambda *both: run.lines.append(both)) as run.agent:
        await run.agent.initialize(offer(types))
        run.lines.clear()
        yield run
        await run.agent.request(types.CloseSessionRequest(session_id="other"))
        assert run.agent.pending == {}
    run.heard = [line for direction, line in run.lines if direction == "in"][:-1]
    run.sent = [json.loads(line) for direction, line in run.lines if direction == "out"][:-1]


@pytest.fixture(autouse=True)
def _no_turn_taking(monkeypatch):
    """On a slow machine a sender would give way to others, and the order of unrelated lines could differ."""
    monkeypatch.setattr(_outbox, "_LONGEST_PASS", 60)


async def plain(turn, run):
    await turn.think("Hm")
    await turn.say("Hello")
    await turn.say(f"there {turn.text}")


async def tool(turn, run):
    await turn.say("a")
    async with turn.tool_call("Read", kind="read") as call:
        await call.report("found")
    await turn.say("b")
    return "max_tokens"


async def permission(turn, run):
    async with turn.tool_call("Write") as call:
        run.events.append(await call.ask_permission())


async def endless(turn, run):
    try:
        while True:
            await turn.say("a")
            await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0)
        await turn.say("cleaned up")
        raise ValueError("The model's client does not like being cancelled.")


async def refusing(turn, run):
    raise RpcError.session_not_found(turn.session_id)


async def failing(turn, run):
    await turn.say("a")
    raise RpcError(-32003, "Out of credit.")


async def crashing(turn, run):
    await asyncio.sleep(0)
    return "no such reason"


async def ask(run):
    try:
        return (await run.agent.prompt(prompt(run.types))).stop_reason
    except RpcError as error:
        return error.code


def cancelling(event, times=1):
    async def drive(run):
        turns = asyncio.gather(*(ask(run) for _ in range(times)))
        await getattr(run, event).wait()
        await run.agent.cancel("s")
        return await turns

    return drive


async def closing(run):
    turn = asyncio.create_task(ask(run))
    await run.has_heard.wait()
    await run.agent.request(run.types.CloseSessionRequest(session_id="s"))
    return await turn


async def after_a_snapshot(run):
    """The prompt is on its way when a resume reports that the session is idle."""
    resume = run.agent.request(run.types.ResumeSessionRequest(session_id="s", cwd="/"))
    return (await asyncio.gather(resume, ask(run)))[1]


async def twice(run):
    return await asyncio.gather(ask(run), ask(run))


START = ["result messageId", "user_message", "state_update running"]
WAITING = ["state_update requires_action", "session/request_permission"]
PLAIN = ["agent_thought_chunk Hm", "agent_message_chunk Hello", "agent_message_chunk there Hi"]
SAID, CLEANED_UP = "agent_message_chunk a", "agent_message_chunk cleaned up"
BEGUN_V1, BEGUN_V2 = "tool_call in_progress", "tool_call_update in_progress"
CANCELLED_V1, CANCELLED_V2 = "result cancelled", "state_update idle cancelled"
ENDED_V1, ENDED_V2 = "result end_turn", "state_update idle end_turn"
TOOL_END = ["tool_call_update", "tool_call_update completed", "agent_message_chunk b"]

# The handler, what the client does, its answer to a permission request, what it gets, and the lines in each
# version.
SCENARIOS = {
    "plain": (plain, ask, None, "end_turn", [*PLAIN, ENDED_V1], [*START, *PLAIN, ENDED_V2]),
    "tool call": (
        *(tool, ask, None, "max_tokens"),
        [SAID, BEGUN_V1, *TOOL_END, "result max_tokens"],
        [*START, SAID, BEGUN_V2, *TOOL_END, "state_update idle max_tokens"],
    ),
    "allowed": (
        *(permission, ask, "allow", "end_turn"),
        [BEGUN_V1, WAITING[1], BEGUN_V2, "tool_call_update completed", ENDED_V1],
        [
            *START,
            BEGUN_V2,
            *WAITING,
            "state_update running",
            BEGUN_V2,
            "tool_call_update completed",
            ENDED_V2,
        ],
    ),
    "rejected": (
        *(permission, ask, "reject", "end_turn"),
        [BEGUN_V1, WAITING[1], "tool_call_update failed", ENDED_V1],
        [*START, BEGUN_V2, *WAITING, "state_update running", "tool_call_update failed", ENDED_V2],
    ),
    "cancelled by the permission's answer": (
        *(permission, ask, "cancelled", "cancelled"),
        [BEGUN_V1, WAITING[1], "tool_call_update failed", CANCELLED_V1],
        [*START, BEGUN_V2, *WAITING, "state_update running", "tool_call_update cancelled", CANCELLED_V2],
    ),
    "cancelled while waiting for permission": (
        *(permission, cancelling("asked"), None, ["cancelled"]),
        [BEGUN_V1, WAITING[1], "$/cancel_request", "tool_call_update failed", CANCELLED_V1],
        [*START, BEGUN_V2, *WAITING, "$/cancel_request", "tool_call_update cancelled", CANCELLED_V2],
    ),
    "cancelled while streaming": (
        *(endless, cancelling("has_heard"), None, ["cancelled"]),
        [SAID, CLEANED_UP, CANCELLED_V1],
        [*START, SAID, CLEANED_UP, CANCELLED_V2],
    ),
    "cancelled while queued": (
        *(endless, cancelling("has_heard", times=2), None, ["cancelled"] * 2),
        [SAID, CANCELLED_V1, CLEANED_UP, CANCELLED_V1],
        [*START, SAID, "error -32800", CLEANED_UP, CANCELLED_V2],
    ),
    "closed": (
        *(endless, closing, None, "cancelled"),
        [SAID, CLEANED_UP, CANCELLED_V1, "result"],
        [*START, SAID, CLEANED_UP, CANCELLED_V2, "result"],
    ),
    "after an idle snapshot": (
        *(plain, after_a_snapshot, None, "end_turn"),
        ["result", *PLAIN, ENDED_V1],
        ["state_update idle refusal", "result", *START, *PLAIN, ENDED_V2],
    ),
    "refused": (refusing, ask, None, -32002, ["error -32002"], ["error -32002"]),
    "failed": (failing, ask, None, -32003, [SAID, "error -32003"], [*START, SAID, "state_update idle error"]),
    "crashed": (crashing, ask, None, -32603, ["error -32603"], [*START, "state_update idle error"]),
    "queued": (plain, twice, None, ["end_turn"] * 2, [*PLAIN, ENDED_V1] * 2, [*START, *PLAIN, ENDED_V2] * 2),
}


def what_both_versions_can_say(updates):
    """v1 does not report the user's message, and has no status for a cancelled tool call."""
    transcript = Transcript()
    for update in updates:
        transcript.apply(update)
    return [
        (it.role, it.text)
        if isinstance(it, MessageRecord)
        else (
            it.title,
            it.kind,
            it.status.replace("cancelled", "failed"),
            [piece.content.text for piece in it.content],
        )
        for it in transcript.timeline
        if getattr(it, "role", None) != "user"
    ]


@pytest.mark.parametrize("name", SCENARIOS)
async def test_a_turn_has_each_versions_lines_and_the_same_outcome(name):
    handler, drive, answer, outcome, *lines = SCENARIOS[name]
    timelines = []
    for version, expected in enumerate(lines, 1):
        async with running(version, handler, answer=answer) as run:
            assert await drive(run) == outcome
            handled = len(run.updates)

        assert list(map(summary, run.heard)) == expected
        assert handled == len(run.updates)
        timelines.append(what_both_versions_can_say(run.updates))
    assert timelines[0] == timelines[1]


@pytest.mark.parametrize("version", CODECS)
async def test_a_permission_request_of_a_cancelled_turn_is_answered_as_cancelled(version):
    async with running(version, permission, answer=None) as run:
        await cancelling("asked")(run)

    assert [it["result"] for it in run.sent if "result" in it] == [{"outcome": {"outcome": "cancelled"}}]
    assert run.events == []


@pytest.mark.parametrize("version", CODECS)
async def test_cancelling_the_caller_cancels_the_turn(version):
    async with running(version, endless) as run:
        caller = asyncio.create_task(ask(run))
        await run.has_heard.wait()
        caller.cancel()
        await asyncio.wait([caller])
        await run.agent.request(run.types.CloseSessionRequest(session_id="s"))

    assert [it["method"] for it in run.sent] == ["session/prompt", "session/cancel", "session/close"]
    assert list(map(summary, run.heard))[-2] == (CANCELLED_V1, CANCELLED_V2)[version - 1]


@pytest.mark.parametrize("version", CODECS)
async def test_a_stream_that_never_waits_can_be_cancelled(version):
    async def flat_out(turn, run):
        while True:
            await turn.say("a" * 1000)

    async with running(version, flat_out) as run:
        assert await cancelling("has_heard")(run) == ["cancelled"]


async def test_the_whole_lines_of_a_tool_call_a_question_and_a_plan():
    async def handler(turn, run):
        await turn.plan(["a", aio.Step("b", "completed", "high")])
        async with turn.tool_call(
            "Edit", kind="edit", paths=[PurePosixPath("/a")], raw_input={"n": 1}
        ) as call:
            run.id = call.id
            await call.ask_permission()
            await call.report("done", raw_output=2)

    entries = [
        {"content": "a", "priority": "medium", "status": "pending"},
        {"content": "b", "priority": "high", "status": "completed"},
    ]
    options = [
        {"optionId": "allow", "name": "Allow", "kind": "allow_once"},
        {"optionId": "reject", "name": "Reject", "kind": "reject_once"},
    ]
    start = {
        "title": "Edit",
        "kind": "edit",
        "status": "in_progress",
        "locations": [{"path": "/a"}],
        "rawInput": {"n": 1},
    }
    output = {"content": [{"type": "content", "content": {"type": "text", "text": "done"}}], "rawOutput": 2}
    for version in CODECS:
        async with running(version, handler) as run:
            await ask(run)
        params = [json.loads(line).get("params", {}) for line in run.heard]
        updates, id = [it.get("update") for it in params], {"toolCallId": run.id}
        about = {"toolCall": id | {"title": "Edit", "status": "pending"}}

        assert {"sessionUpdate": "tool_call_update"} | id | output in updates
        if version == 1:
            assert updates[:2] == [
                {"sessionUpdate": "plan", "entries": entries},
                {"sessionUpdate": "tool_call"} | id | start,
            ]
            assert {"sessionId": "s", "options": options} | about in params
        else:
            message_id = json.loads(run.heard[0])["result"]["messageId"]
            assert updates[1] == {
                "sessionUpdate": "user_message",
                "messageId": message_id,
                "content": [{"type": "text", "text": "Hi"}],
            }
            assert updates[3]["plan"] == {"type": "items", "planId": "plan", "entries": entries}
            assert updates[4] == {"sessionUpdate": "tool_call_update"} | id | start
            assert {
                "sessionId": "s",
                "title": "Edit",
                "options": options,
                "subject": {"type": "tool_call"} | about,
            } in params


@pytest.mark.parametrize("version", CODECS)
async def test_a_turn_cannot_be_used_after_its_end(version):
    async def handler(turn, run):
        await turn.say("a")
        run.turn = turn

    async with running(version, handler) as run:
        await ask(run)
        for use in (
            run.turn.say("b"),
            run.turn.think("b"),
            run.turn.plan([]),
            run.turn.tool_call("t").__aenter__(),
        ):
            with pytest.raises(UsageError, match="has ended"):
                await use


async def test_what_goes_through_the_peer_follows_v2s_acceptance_and_states():
    async def handler(turn, run):
        await turn.peer.notify(v2.UpdateSessionNotification(session_id="s", update=v2.SessionInfoUpdate()))
        option = v2.PermissionOption(option_id="allow", name="n", kind="allow_always")
        await turn.peer.request(v2.RequestPermissionRequest(session_id="s", title="t", options=[option]))

    async with running(2, handler) as run:
        await ask(run)

    assert list(map(summary, run.heard)) == [
        *START,
        "session_info_update",
        *WAITING,
        "state_update running",
        ENDED_V2,
    ]


async def test_a_repeated_idempotency_key_starts_no_new_work_unless_the_prompt_was_refused():
    async def handler(turn, run):
        run.events.append(turn.text)
        if turn.text == "refused":
            raise RpcError(1, "No.")
        await asyncio.sleep(0)

    async with running(2, handler) as run:

        def send(text):
            return run.agent.prompt(prompt(v2, text, idempotency_key="k"))

        with pytest.raises(RpcError):
            await send("refused")
        ends = [*await asyncio.gather(send("first"), send("pending")), await send("later")]

    assert run.events == ["refused", "first"]
    assert [end.stop_reason for end in ends] == ["end_turn"] * 3
    assert len({it["result"]["messageId"] for it in map(json.loads, run.heard) if "result" in it}) == 1


@pytest.mark.parametrize(
    "block",
    [
        v2.ImageContent(data="", mime_type="image/png"),
        v2.OtherContentBlock(type="video"),
        v2.OtherContentBlock(type="_acme"),
    ],
)
async def test_v2_refuses_content_that_was_not_advertised(block):
    async with running(2, plain) as run:
        with pytest.raises(RpcError, match=r"-32602.*prompt\[1\]"):
            await run.agent.prompt(
                v2.PromptRequest(session_id="s", prompt=[v2.ResourceLink(name="n", uri="u"), block])
            )

    assert run.updates == []


@pytest.mark.parametrize("version", CODECS)
async def test_a_forgotten_await_is_no_permission(version, caplog):
    async def handler(turn, run):
        async with turn.tool_call("Write") as call:
            run.events.append(await asyncio.create_task(call.ask_permission()))
            if call.ask_permission():
                run.events.append("ran unasked")

    async with running(version, handler) as run:
        with pytest.raises(RpcError, match="-32603"):
            await run.agent.prompt(session_id="s", text="Hi")

    assert run.events == [True]
    assert "has to be awaited" in caplog.text
