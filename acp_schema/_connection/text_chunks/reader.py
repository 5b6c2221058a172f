"""Reads a text chunk by recognizing its frame: the bytes around the text.

If what stands in a known frame is one JSON string, only that needs parsing. A frame is learnt from a line
that the general path has decoded, when it comes a second time.
"""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from acp_schema._codec.routes import Routes
from acp_schema._connection.negotiation import Versions
from acp_schema._connection.text_chunks.levels import TEXT_KEY, is_plain_expression, levels_of
from acp_schema._hooks.source import Hook, Source
from acp_schema._hooks.structure import emit_defaults
from acp_schema._json.reading import parse, parse_string
from acp_schema._model.messages import Notification
from acp_schema._model.methods import UPDATE
from acp_schema._model.tagging import tags_of

FrameReader: TypeAlias = Callable[[bytes], Notification | None]

_LONGEST_LINE = 2048  # Longer ones gain little, and this bounds memory.
_MOST_FRAMES = 512
_MOST_CONTAINERS = 32  # With more, copying `meta` would be no quicker than parsing it.
_ANY_TEXT_KEY = re.compile(rb'"text"\s*:')
_STRING = re.compile(rb'\s*+"(?:[^"\\]++|\\.)*+"')


def _read_nothing(line: bytes) -> None:
    return None


class ChunkReader:
    """The frames that one connection has seen."""

    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._revision: object = None
        self._chunk_classes: tuple[type, ...] = ()
        self._by_head: dict[bytes, FrameReader] = {}
        self._seen_once: set[tuple[bytes, bytes]] = set()
        self.latest: FrameReader = _read_nothing
        self.takes_turns = False
        """Whether the frames alternate, as with several sessions, so that `read` is worth a try."""

    def read(self, line: bytes) -> Notification | None:
        """Try the frames other than the latest."""
        reader = self._by_head.get(line.rpartition(TEXT_KEY)[0]) if len(line) <= _LONGEST_LINE else None
        if reader is None:
            self.takes_turns = False
            return None
        self.latest = reader
        return reader(line)

    def learn(self, line: bytes, params: Any) -> None:
        """Take note of a line that the general path has decoded to `params`."""
        if self._revision is not self._versions.routes.revision:
            self._start_again(self._versions.routes)
        if (
            not self._chunk_classes
            or type(params.update) not in self._chunk_classes
            or len(line) > _LONGEST_LINE
        ):
            return
        head, key, rest = line.rpartition(TEXT_KEY)
        known = self._by_head.get(head, self.latest)
        if known is not self.latest:
            self.latest, self.takes_turns = known, True
            return
        text = _STRING.match(rest)
        if not (key and text):
            return
        tail = rest[text.end() :]
        if (head, tail) not in self._seen_once:
            if len(self._seen_once) >= _MOST_FRAMES:
                self._seen_once.clear()
            self._seen_once.add((head, tail))
            return
        # Unless the frame spells that key in some other place or way, the gap is the block's text.
        frame = head + tail
        if b"\\u" in frame or _ANY_TEXT_KEY.search(frame):
            return
        if frame.count(b"{") + frame.count(b"[") > _MOST_CONTAINERS:
            return
        reader = self._reader_for_frame(params, head + key, tail, self._versions)
        is_customized = self._versions.routes.readers.is_customized
        if reader and (not is_customized or _is_of_its_own_kind(line, params.update)):
            if len(self._by_head) >= _MOST_FRAMES:
                self._by_head.clear()
            self.latest = self._by_head[head] = reader

    def _start_again(self, routes: Routes) -> None:
        self._revision = routes.revision
        self._chunk_classes, self._reader_for_frame = routes.readers.once(_generate, routes)
        self._by_head.clear()
        self.latest = _read_nothing


def _is_of_its_own_kind(line: bytes, update: Any) -> bool:
    """A user's hook for another kind of update or block may have made this chunk, with a text of its own."""
    plain = parse(line)[0]["params"]["update"]
    return _has_tags_of(update, plain) and _has_tags_of(update.content, plain["content"])


def _has_tags_of(value: object, plain: dict[str, Any]) -> bool:
    return all(plain.get(key) == tag for key, tag in tags_of(type(value)))


def _generate(routes: Routes) -> tuple[tuple[type, ...], Hook]:
    """The chunks' classes, and a function from a decoded line and its frame to a `FrameReader` or `None`."""
    levels = levels_of(routes, routes.readers)
    if levels is None:
        return (), _read_nothing
    source = Source("reader_for_frame", "params, head, tail, versions")
    source.line("update = params.update")
    source.line("content = update.content")
    source.when(f"not ({is_plain_expression(source, routes, levels)})", "return None")
    source.line("session_id, message_id = params.session_id, update.message_id")
    source.line("kind, revision = (type(update),), versions.routes.revision")
    source.line(f"copy_meta = None if update.meta is None else {source.bind(_copier)}(update.meta)")
    with source.block("def read_chunk(line)"):
        source.line("rest = line.removeprefix(head)")
        source.when("rest == line", "return None")
        source.line("gap = rest.removesuffix(tail)")
        source.when("gap == rest or 0x0A in gap or versions.routes.revision is not revision", "return None")
        with source.block("try"):
            source.line(f"text = {source.bind(parse_string, 'parse_string')}(gap)")
        with source.block("except ValueError"):
            source.line("return None")
        source.when("type(text) is not str", "return None")
        for level in levels:
            instance = "new(*kind)" if level is levels.update else source.blank(level.classes[0])
            source.line(f"{level.variable} = {instance}")
            emit_defaults(source, level.variable, level.classes[0], level.handled)
        source.line(f"message = {source.blank(Notification)}")
        for statement in (
            "content.text = text",
            "update.content = content",
            "update.message_id = message_id",
            "update.meta = copy_meta and copy_meta()",
            "params.session_id = session_id",
            "params.update = update",
            f"message.method = {UPDATE!r}",
            "message.params = params",
            "return message",
        ):
            source.line(statement)
    source.line("return read_chunk")
    return levels.update.classes, source.compile(routes.build.label)


def _copier(value: Any) -> Callable[[], Any]:
    """A function that gives a deep copy of plain data as it is now, so that no two messages share a dict."""
    members = value.items() if type(value) is dict else enumerate(value)
    nested = [(step, _copier(item)) for step, item in members if type(item) in (dict, list)]
    shallow: Callable[[], Any] = value.copy().copy

    def deep() -> Any:
        copy = shallow()
        for step, copy_item in nested:
            copy[step] = copy_item()
        return copy

    return deep if nested else shallow
