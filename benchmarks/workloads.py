"""The messages to time: seeded synthetic ones, and the `session/update` lines of recordings."""

import base64
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

UPDATE = "session/update"
PLAIN_WORDS = ["the", "a", "of", "in", "test", "parser", "`value`", "fails,", "function", "src/main.py"]
WORDS = [*PLAIN_WORDS, '"quoted"', "returns\n", "naïve", "→"]


@dataclass
class Workload:
    name: str
    version: int
    method: str
    messages: list[dict[str, Any]]
    """All of one kind: notifications, requests or responses."""
    lines: list[bytes]

    @property
    def key(self) -> str:
        """Where the payload stands in each message."""
        return "result" if "result" in self.messages[0] else "params"

    @property
    def is_request(self) -> bool:
        return self.key == "params" and "id" in self.messages[0]


class Author:
    """Makes up payloads. The same seed gives like messages in both versions."""

    def __init__(self, version: int, seed: int = 1) -> None:
        self.version = version
        self.random = random.Random(seed)

    def id(self) -> str:
        return self.random.randbytes(16).hex()

    def words(self, low: int, high: int) -> str:
        return " ".join(self.random.choices(WORDS, k=self.random.randint(low, high)))

    def tokens(self, count: int) -> list[str]:
        """Pieces of one to three words, as a model streams them. Some need escapes, or are not ASCII."""
        return [f" {self.words(1, 3)}" for _ in range(count)]

    def text(self, size: int) -> dict[str, Any]:
        return {"type": "text", "text": self.words(size, size)[:size]}

    def chunks(self, sessions: int, count: int) -> Iterator[dict[str, Any]]:
        """Messages of about 100 tokens each, from sessions that take turns at random."""
        session_ids = [self.id() for _ in range(sessions)]
        messages: dict[str, dict[str, str]] = {}
        for _ in range(count):
            session_id = self.random.choice(session_ids)
            if session_id not in messages or self.random.random() < 0.01:
                kind = self.random.choice(["agent_message_chunk", "agent_thought_chunk"])
                messages[session_id] = {"sessionUpdate": kind, "messageId": self.id()}
            content = {"type": "text", "text": self.words(1, 4)}
            yield {"sessionId": session_id, "update": messages[session_id] | {"content": content}}

    def tool_calls(self, count: int) -> Iterator[dict[str, Any]]:
        session_id = self.id()
        for _ in range(count // 3):
            path = f"/repo/src/{self.id()[:8]}.py"
            call = {"sessionUpdate": "tool_call_update", "toolCallId": self.id()}
            start = {
                "sessionUpdate": "tool_call" if self.version == 1 else "tool_call_update",
                "title": self.words(2, 6),
                "kind": self.random.choice(["read", "edit", "execute", "search"]),
                "locations": [{"path": path, "line": self.random.randint(1, 900)}],
                "rawInput": {"path": path, "limit": 200, "flags": ["-n", "-i"]},
            }
            output = [{"type": "content", "content": self.text(self.random.randint(20, 1500))}]
            end = {"status": "completed", "content": output, "rawOutput": {"exitCode": 0}}
            for update in (start, {"status": "in_progress"}, end):
                yield {"sessionId": session_id, "update": call | update}

    def offer(self) -> dict[str, Any]:
        info = {"name": "editor", "version": "1.2.3", "title": "An Editor"}
        if self.version == 2:
            return {"protocolVersion": 2, "info": info, "capabilities": {"auth": {"terminal": {}}}}
        files = {"readTextFile": True, "writeTextFile": True}
        capabilities = {"fs": files, "terminal": True, "auth": {"terminal": True}}
        return {"protocolVersion": 1, "clientInfo": info, "clientCapabilities": capabilities}

    def new_session(self, size: int) -> dict[str, Any]:
        prompt = {"mode": "append", "content": [self.text(size)]}
        return {"cwd": "/repo", "systemPrompt": prompt} | ({"mcpServers": []} if self.version == 1 else {})

    def image(self, size: int) -> dict[str, Any]:
        data = base64.b64encode(self.random.randbytes(size * 3 // 4)).decode()
        return {"sessionId": self.id(), "prompt": [{"type": "image", "data": data, "mimeType": "image/png"}]}

    def session_list(self, count: int) -> dict[str, Any]:
        return {
            "sessions": [
                {"sessionId": self.id(), "cwd": "/repo", "title": self.words(2, 8)} for _ in range(count)
            ]
        }


def line_of(message: object) -> bytes:
    return orjson.dumps(message) + b"\n"


def workload(name: str, version: int, method: str, payloads: list[Any], key: str = "params") -> Workload:
    messages = []
    for id, payload in enumerate(payloads):
        envelope = {"jsonrpc": "2.0", "id": id, "method": method, key: payload}
        if key == "result":
            del envelope["method"]
        if method == UPDATE:
            del envelope["id"]
        messages.append(envelope)
    return Workload(name, version, method, messages, list(map(line_of, messages)))


def synthetic(version: int, seed: int) -> list[Workload]:
    def make(name: str, method: str, payloads: Callable[[Author], Any], key: str = "params") -> Workload:
        return workload(name, version, method, list(payloads(Author(version, seed))), key)

    return [
        make("text chunks", UPDATE, lambda author: author.chunks(1, 2000)),
        make("8 sessions", UPDATE, lambda author: author.chunks(8, 2000)),
        make("tool calls", UPDATE, lambda author: author.tool_calls(600)),
        make("handshake", "initialize", lambda author: [author.offer()] * 100),
        make("prompt, 100 B", "session/new", lambda author: [author.new_session(100) for _ in range(200)]),
        make("prompt, 100 KB", "session/new", lambda author: [author.new_session(100_000) for _ in range(5)]),
        make("image, 5 MB", "session/prompt", lambda author: [author.image(5_000_000)]),
        make("10,000 items", "session/list", lambda author: [author.session_list(10_000)], "result"),
    ]


def malformed(version: int, seed: int) -> list[Workload]:
    """Lines that must be refused, by kind. Their messages only say which method they were meant for."""
    author = Author(version, seed)

    def bad(name: str, block: object, spoil: Callable[[bytes], bytes] = bytes, count: int = 200) -> Workload:
        payloads = [{"sessionId": author.id(), "prompt": block} for _ in range(count)]
        found = workload(name, version, "session/prompt", payloads)
        found.lines = list(map(spoil, found.lines))
        return found

    return [
        bad("a log line", [], lambda line: f"INFO {author.words(5, 9)!r}\n".encode()),
        bad("a line cut short", [author.text(100)], lambda line: line[:-9] + b"\n"),
        bad("a null text", [{"type": "text", "text": None}]),
        bad("10,000 bad blocks", [{"type": "text"}] * 10_000, count=1),
    ]


def recorded(folder: Path) -> Iterator[Workload]:
    for path in sorted(folder.glob("*.jsonl")):
        messages, lines, version = [], [], 1
        with path.open("rb") as file:
            for line in file:
                try:
                    message = orjson.loads(line)
                except orjson.JSONDecodeError:
                    continue
                match message:
                    case {"result": {"protocolVersion": 1 | 2 as version}}:
                        pass
                    case {"method": "session/update", "params": dict()}:
                        messages.append(message)
                        lines.append(line if line.endswith(b"\n") else line + b"\n")
        if lines:
            yield Workload(path.stem, version, UPDATE, messages, lines)
