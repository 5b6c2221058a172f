"""An asyncio client that starts an agent, gives it a system prompt and prints the exchange.

With no arguments it starts the example agent.
"""

import argparse
import asyncio
import re
import sys
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from acp_schema import (
    Code,
    Codec,
    Connection,
    DecodeError,
    ErrorResponse,
    Invalid,
    Message,
    Notification,
    Request,
    Response,
    system_prompt,
    v1,
    v2,
)

FEATURES = ["unstable_session_system_prompt", "unstable_protocol_v2"]
INFO = v1.Implementation(name="example-client", version="1.0")
EXAMPLE_AGENT = [sys.executable, str(Path(__file__).with_name("agent.py"))]


class AgentError(Exception):
    """A request failed, or the agent went away."""


def show(text: str, end: str = "\n") -> None:
    """Print the agent's text without letting it control the terminal."""
    print(re.sub(r"[^\n\t -~]", _escaped, text), end=end, flush=True)


def _escaped(character: re.Match[str]) -> str:
    return character[0] if character[0].isprintable() else ascii(character[0])[1:-1]


class Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, offer: int) -> None:
        self.reader, self.writer, self.offer = reader, writer, offer
        codecs = [Codec(types, features=FEATURES) for types in (v1, v2)[:offer]]
        self.connection = Connection(codecs, side="client")
        self.unread: deque[Message] = deque()
        self.stop_reason: str | None = None

    @property
    def types(self) -> Any:
        """`v1` or `v2`, whichever `initialize` settled on."""
        return self.connection.codec.types

    async def initialize(self) -> v1.SessionSystemPromptCapabilities | None:
        """Settle the version, and return the agent's system prompt capability."""
        if self.offer == 2:
            result = await self.call(v2.InitializeRequest(protocol_version=2, info=INFO))
        else:
            result = await self.call(v1.InitializeRequest(protocol_version=1, client_info=INFO))
        if result.protocol_version != self.connection.codec.version:
            raise AgentError(f"the agent chose version {result.protocol_version}, which we do not speak")
        if self.types is v2:
            return result.capabilities.session and result.capabilities.session.system_prompt
        return result.agent_capabilities.session_capabilities.system_prompt

    async def turn(self, session_id: str, text: str) -> str:
        """Send a prompt, and return the reason for which the turn ended."""
        self.stop_reason = None
        types = self.types
        result = await self.call(types.PromptRequest(session_id=session_id, prompt=[types.TextContent(text)]))
        if types is v1:
            return result.stop_reason
        while self.stop_reason is None:  # In v2 the turn goes on until the session is idle.
            self.handle(await self.next_message())
        return self.stop_reason

    async def call(self, params: object) -> Any:
        id, line = self.connection.request(params)
        self.writer.write(line)
        while True:
            match message := await self.next_message():
                case Response() if message.id == id:
                    return message.result
                case ErrorResponse() if message.id == id:
                    raise AgentError(f"{message.method}: error {message.error.code}: {message.error.message}")
                case Invalid(is_response=True) if message.id == id:
                    raise AgentError(f"{message.method}: {message.error}")
            self.handle(message)

    async def next_message(self) -> Message:
        # `readline` gives up at 64 KiB. The connection finds the lines, of any allowed size.
        while not self.unread:
            chunk = await self.reader.read(65536)
            self.unread += self.connection.receive(chunk)
            if not chunk and not self.unread:
                raise AgentError(f"the agent went away; unanswered: {self.connection.pending}")
        return self.unread.popleft()

    def handle(self, message: Message) -> None:
        match message:
            case Notification(method="session/update", params=params):
                self.on_update(params.update)
            case Request(method="session/request_permission"):
                result = self.types.RequestPermissionResponse(outcome=self.decide(message.params))
                self.writer.write(self.connection.respond(message, result))
            case Request():
                error = DecodeError(
                    "this client does not serve the method", "$.method", Code.METHOD_NOT_FOUND
                )
                self.writer.write(self.connection.fail(message, error))
            case Invalid(error=error, reply=reply):
                show(f"[bad line: {error}]")
                self.writer.write(reply or b"")

    def on_update(self, update: object) -> None:
        match update:
            case v1.AgentMessageChunk(v1.TextContent(text)) | v2.AgentMessageChunk(v2.TextContent(text)):
                show(text, end="")
            case v2.IdleStateUpdate(stop_reason=reason):
                self.stop_reason = reason or "idle"

    def decide(self, question: Any) -> object:
        """An editor would ask the user. With nobody to ask, the safe answer is no."""
        for option in question.options:
            if option.kind == "reject_once":
                show(f"[permission asked; answered {option.name}]")
                return self.types.SelectedPermissionOutcome(option_id=option.option_id)
        return self.types.CancelledPermissionOutcome()


@asynccontextmanager
async def started(command: list[str]) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
    pipe = asyncio.subprocess.PIPE
    agent = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    assert agent.stdout is not None
    assert agent.stdin is not None
    try:
        yield agent.stdout, agent.stdin
    finally:
        agent.stdin.close()  # This tells an agent to exit.
        await agent.communicate()


async def main(command: list[str], offer: int) -> None:
    async with started(command) as (reader, writer):
        client = Client(reader, writer, offer)
        capability = await client.initialize()
        types = client.types
        show(f"[protocol version {client.connection.codec.version}]")
        request = types.NewSessionRequest(cwd=str(Path.cwd()))
        if system_prompt.supports(capability, "append"):
            show("[system prompt: Answer in French.]")
            request = request.with_system_prompt(types.SystemPrompt([types.TextContent("Answer in French.")]))
        session = await client.call(request)
        for text in ("Hello!", "Remember that I like tea."):
            show(f"\n> {text}")
            show(f"\n[{await client.turn(session.session_id, text)}]")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocol", type=int, choices=(1, 2), default=2, help="the version to offer")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the agent to start")
    arguments = parser.parse_args()
    try:
        asyncio.run(main(arguments.command or EXAMPLE_AGENT, arguments.protocol))
    except (AgentError, OSError) as error:
        show(f"[failed: {error}]")
        sys.exit(1)
