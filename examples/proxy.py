"""A proxy on stdio that adds a system prompt to each session, if the agent advertises one.

Its arguments are the agent's command; with none it starts the example agent. Every line that it
has no reason to change, even one that it cannot decode, goes through byte for byte.
"""

import json
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import attrs

from acp_schema import (
    Codec,
    Connection,
    DecodeError,
    ErrorResponse,
    Invalid,
    Request,
    Response,
    system_prompt,
    v1,
    v2,
)

FEATURES = ["unstable", "unstable_protocol_v2"]
HOUSE_RULE = "Never push to the main branch."
EXAMPLE_AGENT = [sys.executable, str(Path(__file__).with_name("agent.py"))]
SESSION_SETUP = ("session/new", "session/load", "session/resume", "session/fork")
LINE_LIMIT = 32 * 1024 * 1024


def pieces(stream: IO[bytes]) -> Iterator[bytes]:
    """One line at a time, or one part of a line that is too long to decode."""
    return iter(lambda: stream.readline(LINE_LIMIT + len(b"\r\n")), b"")


def is_answer(line: bytes) -> bool:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return line.endswith(b"\n") and isinstance(message, dict) and "id" in message and "method" not in message


class Proxy:
    def __init__(self, agent_input: IO[bytes]) -> None:
        # With `keep_unknown`, the requests that we rewrite keep the keys that we do not know.
        codecs = [Codec(types, features=FEATURES, keep_unknown=True) for types in (v1, v2)]
        self.facing_client = Connection(codecs, side="agent", max_line_bytes=LINE_LIMIT)
        self.facing_agent = Connection(codecs, side="client", max_line_bytes=LINE_LIMIT)
        self.agent_input = agent_input
        self.capability: v1.SessionSystemPromptCapabilities | None = None
        self.in_handshake = False
        self.client_ended = False
        self.answers_owed = 0
        self.held: deque[bytes] = deque()
        # Two locks, so that the agent's output is still read while a write to its input blocks.
        self.lock = threading.Lock()
        self.writing = threading.Lock()

    def relay_client(self, source: IO[bytes]) -> None:
        for line in pieces(source):
            with self.writing:
                # A client may run ahead of the answer that tells us what the agent supports, so its
                # lines wait for that. Its own answers cannot: the agent may need one first.
                answers = is_answer(line)
                with self.lock:
                    self.answers_owed -= answers
                if answers and self.in_handshake:
                    self.write(line)
                else:
                    self.held.append(line)
            self.release()
        self.client_ended = True
        self.release()

    def relay_agent(self, source: IO[bytes], target: IO[bytes]) -> None:
        for line in pieces(source):
            with self.lock:
                was_in_handshake = self.in_handshake
                self.from_agent(line)
            target.write(line)
            target.flush()
            if was_in_handshake:
                threading.Thread(target=self.release, daemon=True).start()
        with self.lock:
            self.in_handshake = False
        threading.Thread(target=self.release, daemon=True).start()

    def release(self) -> None:
        """Pass on the lines that need wait no longer, and after the last of them the end of input."""
        with self.writing:
            while self.held:
                with self.lock:
                    is_hopeless = self.client_ended and self.answers_owed > 0
                    if self.in_handshake and not is_hopeless:
                        return
                    line = self.from_client(self.held.popleft())
                self.write(line)
            if self.client_ended:
                with suppress(OSError):
                    self.agent_input.close()

    def write(self, line: bytes) -> None:
        with suppress(OSError):  # The agent has gone, and `main` is about to return its status.
            self.agent_input.write(line)
            self.agent_input.flush()

    def from_client(self, line: bytes) -> bytes:
        is_last = not line.endswith(b"\n") and len(line) < LINE_LIMIT
        match self.facing_client.receive(line + b"\n" if is_last else line):
            case [Request(method="initialize") as request]:
                self.track(request)  # Only so that the answer comes back typed.
                self.in_handshake = True
            case [Request(id, method, params)] if method in SESSION_SETUP and self.can_add_to(params):
                return self.track(Request(id, method, self.with_house_rule(params)))
        return line

    def track(self, request: Request) -> bytes:
        self.facing_agent.forget(request.id)  # It is for the agent to object to an id that is still in use.
        return self.facing_agent.send(request)

    def from_agent(self, line: bytes) -> None:
        match self.facing_agent.receive(line):
            case [Response(method="initialize", result=result) as response]:
                self.facing_client.send(response)  # Only so that both ends use the version that was chosen.
                if self.facing_agent.codec.types is v2:
                    sessions = result.capabilities.session
                else:
                    sessions = result.agent_capabilities.session_capabilities
                self.capability = sessions and sessions.system_prompt
                self.in_handshake = False
            case [ErrorResponse(method="initialize") as failure]:
                self.facing_client.send(failure)
                self.in_handshake = False
            case [Invalid(method="initialize", is_response=True)]:
                self.capability = None
                self.in_handshake = False
            case [Request() | Invalid(id=int() | str(), is_response=False)]:
                self.answers_owed += 1

    def can_add_to(self, params: Any) -> bool:
        """A prompt that the agent must refuse stays as it is: ours must not make an empty override pass."""
        try:
            system_prompt.resolve(params.system_prompt, self.capability, "")
        except DecodeError:
            return False
        return system_prompt.supports(self.capability, "append")

    def with_house_rule(self, params: Any) -> Any:
        types: Any = self.facing_client.codec.types
        prompt = params.system_prompt or types.SystemPrompt([])
        content = [*prompt.content, types.TextContent(HOUSE_RULE)]
        return params.with_system_prompt(attrs.evolve(prompt, content=content))


def main(command: list[str]) -> int:
    agent = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert agent.stdin is not None
    assert agent.stdout is not None
    proxy = Proxy(agent.stdin)
    # A reader of its own, since Python cannot exit while a thread is blocked on `sys.stdin`.
    client = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    threading.Thread(target=proxy.relay_client, args=(client,), daemon=True).start()
    proxy.relay_agent(agent.stdout, sys.stdout.buffer)
    return agent.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or EXAMPLE_AGENT))
