"""What the Python clients share. Each reads jobs from its input, and answers each with a list of seconds.

A job fails unless every token came, and in order.
"""

import asyncio
import json
import sys
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path
from time import perf_counter

from orders import tokens_of

VERSION, TRANSPORT = int(sys.argv[1]), sys.argv[2]
SESSIONS = 64
heard = defaultdict(list)
"""By session, where the update handler puts each token, and `None` for any other update."""
files = {"content": ""}


class Arrivals(list):
    """Notes when each token came."""

    def append(self, token):
        super().append((time.monotonic_ns(), token))


class Checker:
    """Checks tokens as they come, and keeps none."""

    def __init__(self, expected):
        self.expected, self.right, self.wrong = expected, 0, 0

    def append(self, token):
        if token is not None:
            is_right = token == next(self.expected, None)
            self.right += is_right
            self.wrong += not is_right


def check(found, expected):
    if found != expected:
        raise SystemExit(f"expected {expected!r:.200}, found {found!r:.200}")


def tokens_heard(session):
    return [token for token in heard.pop(session, ()) if token is not None]


def agent_command(name):
    return [sys.executable, str(Path(__file__).with_name(f"{name}_agent.py")), str(VERSION), TRANSPORT]


@asynccontextmanager
async def server(command):
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        yield f"ws://127.0.0.1:{int(await process.stdout.readline())}/acp"
    finally:
        process.terminate()
        await process.wait()


class Jobs:
    """A subclass gives `connect`, `new_session`, `prompt` and `cancel`."""

    async def serve(self):
        async with self.connect() as self.agent:
            self.sessions = [await self.new_session(self.agent) for _ in range(SESSIONS + 1)]
            while line := await asyncio.to_thread(sys.stdin.readline):
                job = json.loads(line)
                print(json.dumps(await getattr(self, job.pop("do"))(**job)), flush=True)

    async def order(self, session, do, ends="end_turn", agent=None, **details):
        check(await self.prompt(agent or self.agent, session, json.dumps({"do": do, **details})), ends)

    async def stream(self, tokens, sessions, turns, count):
        async def play(start, session):
            for _ in range(turns):
                await self.order(session, "say", tokens=tokens, start=start, count=count)

        began = perf_counter()
        await asyncio.gather(*(play(*it) for it in enumerate(self.sessions[:sessions])))
        seconds = perf_counter() - began
        for start, session in enumerate(self.sessions[:sessions]):
            check(tokens_heard(session), [*tokens_of(tokens, start, count)] * turns)
        return [seconds / (sessions * turns * count)]

    async def soak(self, tokens, sessions, turns, count):
        async def play(start, session):
            for _ in range(turns):
                checker = heard[session] = Checker(tokens_of(tokens, start, count))
                await self.order(session, "say", tokens=tokens, start=start, count=count)
                check((checker.right, checker.wrong), (count, 0))
            del heard[session]

        await asyncio.gather(*(play(*it) for it in enumerate(self.sessions[:sessions])))
        return []

    async def replay(self, path):
        expected = defaultdict(list)
        for line in Path(path).read_bytes().splitlines():
            params = json.loads(line)["params"]
            is_chunk = params["update"]["sessionUpdate"] == "agent_message_chunk"
            expected[params["sessionId"]].append(params["update"]["content"]["text"] if is_chunk else None)
        total = sum(map(len, expected.values()))
        await self.order(self.sessions[0], "load", path=path)
        began = perf_counter()
        await self.order(self.sessions[0], "replay")
        seconds = perf_counter() - began
        check({session: heard.pop(session, None) for session in expected}, dict(expected))
        return [seconds / total]

    async def requests(self, count, in_flight, size):
        files["content"] = ('    print("a line of the file")\n' * size)[:size]
        began = perf_counter()
        await self.order(self.sessions[0], "ask", count=count, in_flight=in_flight)
        seconds = perf_counter() - began
        check(tokens_heard(self.sessions[0]), [str(count)])
        return [seconds / count]

    async def start(self, tokens):
        began = time.monotonic_ns()
        async with self.connect() as agent:
            answered = time.monotonic_ns()
            session = await self.new_session(agent)
            heard[session] = Arrivals()
            await self.order(session, "say", agent=agent, tokens=tokens, start=0, count=1)
        [(spoke, token)] = heard.pop(session)
        check([token], [*tokens_of(tokens, 0, 1)])
        return [(answered - began) / 1e9, (spoke - began) / 1e9]

    async def lone(self, count):
        session = self.sessions[SESSIONS]
        heard[session] = Arrivals()
        await self.order(session, "tick", count=count)
        arrivals = heard.pop(session)
        check((len(arrivals), arrivals), (count, sorted(arrivals, key=lambda it: int(it[1]))))
        return [(came - int(sent)) / 1e9 for came, sent in arrivals]

    async def cancels(self, tokens, count):
        """Cancel each flat-out session in turn and start it again. The time is to the end of its turn."""

        def flood(start):
            order = self.order(self.sessions[start], "flood", "cancelled", tokens=tokens, start=start)
            return asyncio.create_task(order)

        async def stop(start):
            session = self.sessions[start]
            while not heard[session]:
                await asyncio.sleep(0.001)
            began = perf_counter()
            await self.cancel(self.agent, session)
            await turns[start]
            seconds = perf_counter() - began
            said = tokens_heard(session)
            check(said, [*tokens_of(tokens, start, len(said))])
            return seconds

        turns, samples = [*map(flood, range(SESSIONS))], []
        while not all(heard[session] for session in self.sessions[:SESSIONS]):
            await asyncio.sleep(0.001)
        for number in range(count):
            await asyncio.sleep(0.002)
            samples.append(await stop(number % SESSIONS))
            turns[number % SESSIONS] = flood(number % SESSIONS)
        await asyncio.gather(*map(stop, range(SESSIONS)))
        return samples
