"""Many sessions at once, with cancels and timeouts, and an agent that is killed at some point."""

import asyncio
import os
import random
import signal
from collections import Counter

import pytest
from pipes_support import CODEC, OFFER, OUR_AGENT, on_text, open_descriptors, posix_only, prompt

from acp_schema import aio, v1

pytestmark = posix_only

SESSIONS, STEPS = 200, 3


@pytest.mark.parametrize(("seed", "is_killed"), [(0, False), (1, True), (2, True)])
async def test_every_request_ends_and_nothing_is_left(seed, is_killed, capfd):
    choose, outcomes, before = random.Random(seed), Counter(), open_descriptors()
    kill_at = choose.randrange(1, SESSIONS * (STEPS - 1)) if is_killed else None

    async def dawdle(*_):
        for _ in range(choose.choice([0, 0, 1, 5])):
            await asyncio.sleep(0)

    handlers = on_text(dawdle)

    @handlers.on("_question")
    async def question(params, agent):
        await (asyncio.Event().wait() if params["hangs"] else dawdle())
        return params

    async def step(name, choose):
        kind = choose.choice(["turn", "cancelled turn", "question", "timeout", "cancelled task"])
        if kind == "turn":
            assert (await agent.request(prompt("5", name))).stop_reason == "end_turn"
        elif kind == "cancelled turn":
            turn = agent.request(prompt(str(10**12), name))
            cancel = agent.notify(v1.CancelNotification(session_id=name))
            for outcome in (both := await asyncio.gather(turn, cancel, return_exceptions=True)):
                if isinstance(outcome, Exception):
                    raise outcome
            assert both[0].stop_reason == "cancelled"
        elif kind == "question":
            params = {"sessionId": name, "hangs": False}
            assert await agent.request(params, "_ask") == params
        elif kind == "timeout":
            with pytest.raises(TimeoutError):
                async with asyncio.timeout(choose.random() / 20):
                    await agent.request({"sessionId": name, "hangs": True}, "_ask")
        else:
            task = asyncio.create_task(agent.request(prompt("20", name)))
            await dawdle()
            task.cancel()
            await asyncio.wait([task])
            if not task.cancelled():
                task.result()
        return kind

    async def session(number):
        choose = random.Random(f"{seed} {number}")
        for turn in range(STEPS):
            try:
                outcomes[await step(f"{number}.{turn}", choose)] += 1
            except aio.ConnectionClosed as closed:
                outcomes[closed.returncode] += 1
            if outcomes.total() == kill_at:
                os.kill(pid, signal.SIGKILL)

    async with aio.spawn(OUR_AGENT, handlers, CODEC) as agent:
        await agent.request(OFFER)
        pid = await agent.request({}, "_pid")
        await asyncio.gather(*map(session, range(SESSIONS)))

        assert agent.pending == {}
        if not is_killed:
            assert await agent.request({}, "_settle") == {"pending": 0}

    assert (-signal.SIGKILL in outcomes, None in outcomes) == (is_killed, False)
    assert open_descriptors() == before
    assert capfd.readouterr().err == ""
