"""Real processes for testing `aio`: agents that follow a script, and our own agent."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import line, started

from acp_schema import Codec, aio, v1

CODEC = Codec(v1, features=())
PYTHON = [sys.executable, "-X", "dev", "-W", "error"]
OUR_AGENT = [*PYTHON, str(Path(__file__).with_name("pipes_agent.py"))]
OFFER = v1.InitializeRequest(protocol_version=1)
HELLO = line(id="hello", method="initialize", params={"protocolVersion": 1})

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, terminals and /dev/fd")

_PRELUDE = """
import json, os, signal, sys, time
def hear(): return json.loads(sys.stdin.readline())
def say(**members): print(json.dumps({"jsonrpc": "2.0", **members}), flush=True)
def update(text):
    update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
    say(method="session/update", params={"sessionId": "s", "update": update})
def linger():
    time.sleep(60)
    os._exit(0)
"""


def spawn_script(script, handlers=None, **options):
    """Our client, with an agent that is these few lines of Python."""
    command = [*PYTHON, "-S", "-c", _PRELUDE + script]
    return aio.spawn(command, handlers or aio.Handlers(), CODEC, **options)


def on_text(handle):
    """A client whose update handler calls `handle(text, agent)`."""
    handlers = aio.Handlers()
    handlers.on(v1.SessionNotification)(lambda it, agent: handle(it.update.content.text, agent))
    return handlers


def prompt(text, session="s"):
    return v1.PromptRequest(session_id=session, prompt=[v1.TextContent(text=text)])


def open_descriptors():
    return sorted(os.listdir("/dev/fd"))


def our_agent(*arguments, **streams):
    return started([*OUR_AGENT, *arguments], **{"stderr": subprocess.PIPE} | streams)


def send(stream, data):
    stream.write(data)
    stream.flush()


def hear(stream):
    return json.loads(stream.readline())


async def read_to_end(descriptor):
    """Return when every process that holds the other end of this pipe has gone."""
    stream = asyncio.StreamReader()
    with open(descriptor, "rb", buffering=0) as pipe:
        transport, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(stream), pipe
        )
        try:
            return await stream.read()
        finally:
            transport.close()
