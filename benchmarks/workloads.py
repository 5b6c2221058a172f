"""The messages to time, and an author of seeded ones."""

import base64
import random
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

UPDATE = "session/update"
PLAIN_WORDS = ["the", "a", "of", "in", "test", "parser", "`value`", "fails,", "function", "src/main.py"]
WORDS = [*PLAIN_WORDS, '"quoted"', "returns\n", "naïve", "→"]


_ID = re.compile(rb'("(?:sessionId|messageId|toolCallId)": ?"[^"\\]*)"')


class Workload(NamedTuple):
    """Calls of one method, in v1."""

    name: str
    method: str
    lines: list[bytes]

    def renamed(self, number: int) -> list[bytes]:
        """The lines under ids of this number's own, so that nothing remembered from other lines helps."""
        return [_ID.sub(rb'\1-%d"' % number, line) for line in self.lines]


class Author:
    """Makes up payloads, the same in every run."""

    def __init__(self) -> None:
        self.random = random.Random(1)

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
                "sessionUpdate": "tool_call",
                "title": self.words(2, 6),
                "kind": self.random.choice(["read", "edit", "execute", "search"]),
                "locations": [{"path": path, "line": self.random.randint(1, 900)}],
                "rawInput": {"path": path, "limit": 200, "flags": ["-n", "-i"]},
            }
            output = [{"type": "content", "content": self.text(self.random.randint(20, 1500))}]
            end = {"status": "completed", "content": output, "rawOutput": {"exitCode": 0}}
            for update in (start, {"status": "in_progress"}, end):
                yield {"sessionId": session_id, "update": call | update}

    def prompt(self, size: int) -> dict[str, Any]:
        return {"sessionId": self.id(), "prompt": [self.text(size)]}

    def file_to_read(self) -> dict[str, Any]:
        path = f"/repo/src/{self.id()[:8]}.py"
        return {"sessionId": self.id(), "path": path, "line": self.random.randint(1, 900), "limit": 200}

    def image(self, size: int) -> dict[str, Any]:
        data = base64.b64encode(self.random.randbytes(size * 3 // 4)).decode()
        return {"sessionId": self.id(), "prompt": [{"type": "image", "data": data, "mimeType": "image/png"}]}


def workload(name: str, method: str, payloads: Iterable[Any]) -> Workload:
    lines = [
        orjson.dumps(
            {"jsonrpc": "2.0", **({} if method == UPDATE else {"id": id}), "method": method, "params": it}
        )
        + b"\n"
        for id, it in enumerate(payloads)
    ]
    return Workload(name, method, lines)
