"""What the Python agents share. A prompt's text is an order, as JSON, and its `do` names a function here.

Each takes the agent's turn, which has `say`, and whatever else the order needs.
"""

import asyncio
import json
import time
from functools import cache
from itertools import cycle, islice

recording = []


@cache
def vocabulary(path):
    with open(path, "rb") as file:
        return json.load(file)


def tokens_of(tokens, start, count=None):
    """The tokens in a file, round and round. Sessions start at different places, so that a mix-up shows."""
    return islice(cycle(vocabulary(tokens)), start, count and start + count)


async def say(turn, agent, **which):
    for token in tokens_of(**which):
        await turn.say(token)


async def flood(turn, agent, **which):
    await agent.flood(turn, tokens_of(**which))


async def tick(turn, agent, count):
    for _ in range(count):
        await asyncio.sleep(0.002)
        await turn.say(str(time.monotonic_ns()))


async def ask(turn, agent, count, in_flight):
    """Read files from the client, and say how many of the answers were to the right question."""

    async def read_some():
        right = 0
        for path in paths:
            right += (await agent.read(turn, path)).startswith(path)
        return right

    paths = (f"/repo/src/module_{number}.py" for number in range(count))
    await turn.say(str(sum(await asyncio.gather(*(read_some() for _ in range(in_flight))))))


async def load(turn, agent, path):
    with open(path, "rb") as file:
        recording[:] = [agent.structure(json.loads(line)["params"]) for line in file]


async def replay(turn, agent):
    await agent.replay(turn, recording)


def obey(text, turn, agent):
    order = json.loads(text)
    return globals()[order.pop("do")](turn, agent, **order)


def serve_websocket(app):
    """Print a free port on loopback, and serve there. Compression would only slow both contenders."""
    import socket

    import uvicorn

    # asyncio turns Nagle's algorithm off only if the socket names its protocol.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws_per_message_deflate=False)).run([listener])
