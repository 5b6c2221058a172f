"""The order of notifications and answers, and the limits on what may queue."""

import asyncio
import random

import pytest
from aio_support import agent_handlers, offer, scripted
from support import V1, chunk, update_line

from acp_schema import Codec, RpcError, aio, v1
from acp_schema.aio import _endpoint


def on_text(handle):
    """A client whose update handler calls `handle(session_id, text, agent)`."""
    handlers = aio.Handlers()
    handlers.on(v1.SessionNotification)(
        lambda it, agent: handle(it.session_id, it.update.content.text, agent)
    )
    return handlers


async def answer(agent, result):
    agent.say(id=(await agent.hear())["id"], result=result)


@pytest.mark.parametrize("seed", range(5))
async def test_a_sessions_notifications_are_handled_one_at_a_time_in_order_and_ahead_of_the_answer(seed):
    choose, handled, running = random.Random(seed), {name: [] for name in "abc"}, set()
    sent = {name: [] for name in "abc"}

    async def handle(session_id, text, agent):
        assert session_id not in running
        running.add(session_id)
        for _ in range(choose.choice([0, 0, 0, 1, 5])):
            await asyncio.sleep(0)
        running.remove(session_id)
        handled[session_id].append(text)

    async with scripted(on_text(handle), V1, "client") as (peer, agent):
        request = asyncio.create_task(peer.request({}, "_a"))
        for number in range(300):
            sent[session := choose.choice("abc")].append(str(number))
            agent.say_raw(update_line(chunk(str(number)), session))
        await answer(agent, None)
        await request

        assert handled == sent


async def test_a_waiting_handler_holds_up_only_its_own_session():
    may_go_on, handled = asyncio.Event(), asyncio.Queue()

    async def handle(session_id, text, agent):
        if text == "slow":
            await may_go_on.wait()
        handled.put_nowait(text)

    async with scripted(on_text(handle), V1, "client") as (peer, agent):
        slow, quick = (asyncio.create_task(peer.request({"sessionId": it}, "_a")) for it in "ab")
        for session, text in [("a", "slow"), ("a", "behind"), ("b", "other")]:
            agent.say_raw(update_line(chunk(text), session))
        await answer(agent, 1)
        await answer(agent, 2)

        assert (await quick, handled.get_nowait(), slow.done()) == (2, "other", False)
        may_go_on.set()
        assert (await slow, handled.get_nowait(), handled.get_nowait()) == (1, "slow", "behind")


async def test_a_caller_goes_on_before_the_update_behind_its_answer_is_handled():
    events, done = [], asyncio.Event()

    async def handle(session_id, text, agent):
        events.append(text)
        if text == "after":
            done.set()

    async with scripted(on_text(handle), V1, "client") as (peer, agent):
        agent.say_raw(update_line(chunk("before")))
        agent.say(id=0, result="answer")
        agent.say_raw(update_line(chunk("after")))
        events.append(await peer.request({}, "_a"))
        await done.wait()

    assert events == ["before", "answer", "after"]


async def test_requests_may_nest_to_any_depth_under_a_notification():
    results = asyncio.Queue()

    async def handle(session_id, text, agent):
        results.put_nowait(await agent.request({"sessionId": session_id, "depth": 4}, "_ask"))

    async def ask(params, peer):
        return params["depth"] and 1 + await peer.request(params | {"depth": params["depth"] - 1}, "_ask")

    client, agent = on_text(handle), agent_handlers(v1)
    client.on("_ask")(agent.on("_ask")(ask))
    agent.on("_start")(lambda params, peer: peer.text_stream("s")("t"))
    async with aio.pair(agent, client, V1) as peer:
        await peer.request(offer(v1))
        await peer.request({}, "_start")

        assert results.get_nowait() == 4


async def test_a_cancellation_does_not_wait_behind_its_sessions_notifications():
    handlers, cancelled = agent_handlers(v1), asyncio.Event()
    handlers.on("_stuck")(lambda params, peer: cancelled.wait())

    @handlers.on(v1.CancelNotification)
    async def cancel(params, client):
        cancelled.set()

    async with scripted(handlers, V1, "agent") as (_, client):
        await client.initialize(1)
        for method in ("_stuck", "_stuck", "session/cancel"):
            client.say(method=method, params={"sessionId": "s"})

        assert await cancelled.wait()


@pytest.mark.parametrize("error", [ValueError, asyncio.CancelledError])
@pytest.mark.parametrize("waits", [False, True])
async def test_a_notifications_handler_may_fail_and_the_next_is_handled(caplog, error, waits):
    handled = asyncio.Queue()

    async def handle(session_id, text, agent):
        if waits:
            await asyncio.sleep(0)
        handled.put_nowait(text)
        raise error

    async with scripted(on_text(handle), V1, "client") as (_, agent):
        agent.say_raw(update_line(chunk("a")))
        agent.say_raw(update_line(chunk("b")))
        assert [await handled.get(), await handled.get()] == ["a", "b"]

    assert [record.exc_info[0] for record in caplog.records] == [error] * 2


@pytest.mark.parametrize(("count", "outcome"), [(300, "answer"), (3000, -32004)])
async def test_a_full_queue_neither_drops_nor_deadlocks_a_handler_that_asks(monkeypatch, count, outcome):
    monkeypatch.setattr(_endpoint, "MOST_QUEUED_BYTES", 100 * 1024)
    handled, outcomes = [], []

    async def handle(session_id, text, agent):
        if text == "0":
            try:
                outcomes.append(await agent.request({}, "_a"))
            except RpcError as error:
                outcomes.append(error.code)
        handled.append(int(text))

    async with scripted(on_text(handle), V1, "client") as (peer, agent):
        last = asyncio.create_task(peer.request({}, "_last"))
        for number in range(count):
            agent.say_raw(update_line(chunk(str(number))))
        agent.say(id=1, result="answer")
        agent.say(id=0, result=None)
        await last

    assert (handled, outcomes) == (list(range(count)), [outcome])


async def test_when_the_peer_goes_what_it_sent_is_still_handled_and_the_rest_fails_at_once():
    may_go_on, handled = asyncio.Event(), []

    async def handle(session_id, text, agent):
        await may_go_on.wait()
        handled.append(text)

    async with scripted(on_text(handle), V1, "client") as (peer, agent):
        answered, unanswered = (asyncio.create_task(peer.request({}, "_a")) for _ in range(2))
        agent.say_raw(update_line(chunk("t")))
        await answer(agent, "result")
        agent.leave()

        with pytest.raises(aio.ConnectionClosed):
            await unanswered
        may_go_on.set()
        assert (await answered, handled, peer.pending) == ("result", ["t"], {})


async def test_a_handler_that_never_ends_is_cancelled_on_leaving():
    started, cleaned_up = asyncio.Event(), []

    async def handle(session_id, text, agent):
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            cleaned_up.append(text)

    async with scripted(on_text(handle), V1, "client", grace=0) as (_, agent):
        agent.say_raw(update_line(chunk("t")))
        await started.wait()

    assert cleaned_up == ["t"]


async def test_leaving_does_not_wait_for_ever_on_a_stuck_handler_while_another_session_streams():
    streaming = asyncio.Event()

    async def handle(session_id, text, peer):
        await (asyncio.Event().wait() if session_id == "stuck" else asyncio.sleep(0))
        streaming.set()
        agent.say_raw(update_line(chunk("t"), "busy"))

    async with scripted(on_text(handle), V1, "client", grace=0.05) as (peer, agent):
        for session in ("stuck", "busy"):
            agent.say_raw(update_line(chunk("t"), session))
        await streaming.wait()

    with pytest.raises(aio.ConnectionClosed):
        await peer.notify({}, "_a")


async def test_params_that_a_users_hook_has_ruined_cost_only_their_own_message(caplog):
    codec, handled = Codec(v1), asyncio.Queue()
    stock = codec.converter.get_structure_hook(v1.SessionNotification)
    codec.converter.register_structure_hook(
        v1.SessionNotification, lambda it, cls: it["sessionId"] and stock(it, cls)
    )

    async with scripted(on_text(lambda _, text, peer: handled.put(text)), codec, "client") as (_, agent):
        for session, text in [("", "ruined"), ("s", "a"), ("", "ruined"), ("s", "b")]:
            agent.say_raw(update_line(chunk(text), session))
        assert [await handled.get(), await handled.get()] == ["a", "b"]

    assert caplog.messages == ["A message could not be dealt with"] * 2
