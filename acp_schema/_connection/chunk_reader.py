"""Reads a text chunk by recognizing the bytes around its text.

Consecutive chunks usually differ in nothing but their text. Once the general path has decoded the
same frame twice, only the string inside it needs parsing, and the rest is rebuilt from that value.
"""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import orjson

from acp_schema._codec.build import Build
from acp_schema._codec.source import Hook, Source
from acp_schema._connection.chunks import UPDATE, is_json_object, is_string, levels_of
from acp_schema._messages import Notification
from acp_schema._wire import UNKNOWN_SLOT

Recall: TypeAlias = Callable[[bytes], Notification | None]

LONGEST_LINE = 2048
_MOST_FRAMES = 256
_TEXT_KEY = b'"text":'
# Any other way for a frame to spell that key. Without one, the gap in the frame is the block's text.
_RIVAL_KEY = re.compile(rb'"text"\s*:|\\u')


def recall_nothing(line: bytes) -> None:
    return None


class ChunkMemory:
    """The frames that one connection has seen, by the bytes ahead of their text."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self.latest: Recall = recall_nothing
        self.frames: dict[bytes, Recall] = {}
        self._seen_once: set[tuple[bytes, bytes]] = set()

    def search(self, line: bytes) -> Notification | None:
        """Try the frames other than the latest, as interleaved sessions need."""
        recall = self.frames.get(line.partition(_TEXT_KEY)[0])
        if recall is None or recall is self.latest:
            return None
        self.latest = recall
        return recall(line)

    def learn(self, line: bytes, params: Any) -> None:
        """Take note of a `session/update` line that the general path decoded to `params`."""
        update, types = params.update, self._build.types
        if not isinstance(update, types.ContentChunk) or type(update.content) is not types.TextContent:
            return
        head, key, rest = line.partition(_TEXT_KEY)
        try:
            rest, token = rest.lstrip(), orjson.dumps(update.content.text)
            if not rest.startswith(token):
                return
            tail = rest[len(token) :]
            if (head, tail) not in self._seen_once:
                if len(self._seen_once) >= _MOST_FRAMES:
                    self._seen_once.clear()
                self._seen_once.add((head, tail))
                return
            if _RIVAL_KEY.search(head + tail):
                return
            recall = self._build.once(_rememberer, type(params), type(update))(params, head + key, tail)
        except orjson.JSONEncodeError:
            return
        if recall is not None:
            if len(self.frames) >= _MOST_FRAMES:
                self.frames.clear()
            self.latest = self.frames[head] = recall


def _rememberer(build: Build, notification: type, chunk: type) -> Hook:
    """Generate `remember(params, head, tail)`, which returns a `Recall`, or `None` for an unusual chunk."""
    source = Source(f"remember_{chunk.__name__}", "params, head, tail")
    loads, dumps = source.bind(orjson.loads), source.bind(orjson.dumps)
    new = source.bind(object.__new__, "new")
    source.line("update = params.update")
    source.line("content = update.content")
    rebuild = []
    for level in reversed(levels_of(build, notification, chunk)):
        rebuild.append(f"{level.variable} = {new}({source.bind(level.cls)})")
        rebuild.append(f"{level.variable}.{level.child} = {level.child}")
        objects = [field.name for field in level.other_fields if is_json_object(field)]
        strings = [field.name for field in level.other_fields if is_string(field)]
        objects += [UNKNOWN_SLOT] * build.keep_unknown
        for name in [*(field.name for field in level.other_fields), UNKNOWN_SLOT]:
            attribute, kept = f"{level.variable}.{name}", f"{level.variable}_{name}"
            if name in strings:
                source.line(f"{kept} = {attribute}")
                rebuild.append(f"{attribute} = {kept}")
            elif name in objects:  # Kept as JSON, so that no two messages share a dict.
                source.line(f"{kept} = None if {attribute} is None else {dumps}({attribute})")
                rebuild.append(f"{attribute} = {kept} and {loads}({kept})")
            else:
                source.when(f"{attribute} is not None", "return None")
                rebuild.append(f"{attribute} = None")
    source.line("frame_size = len(head) + len(tail)")
    with source.block("def recall(line)"):
        source.line("token = line.removeprefix(head).removesuffix(tail)")
        source.when("len(line) - len(token) != frame_size or 0x0A in token", "return None")
        with source.block("try"):
            source.line(f"text = {loads}(token)")
        with source.block(f"except {source.bind(orjson.JSONDecodeError)}"):
            source.line("return None")
        source.when("type(text) is not str", "return None")
        for statement in rebuild:
            source.line(statement)
        source.line(f"message = {new}({source.bind(Notification)})")
        source.line(f"message.method = {UPDATE!r}")
        source.line("message.params = params")
        source.line("return message")
    source.line("return recall")
    return source.compile(build.label)
