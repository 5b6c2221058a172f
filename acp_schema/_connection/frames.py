"""Reads a `session/update` line by recognizing its frame: the bytes around the part that changes.

A session's frame surrounds the update, and a chunk's surrounds just the text. If what stands in a known
frame is one JSON value, only that needs parsing. A frame is learnt from a line that has been decoded
already, when it comes a second time. Anything unusual gives `None`, and is left to the general path.
"""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import orjson

from acp_schema._connection.chunks import UPDATE
from acp_schema._connection.outgoing import notification_frame
from acp_schema._connection.recall import chunk_rememberer, session_rememberer
from acp_schema._connection.tables import Tables
from acp_schema._model.messages import Notification

Recall: TypeAlias = Callable[[bytes], Notification | None]

# Longer lines gain little. This also bounds memory, and keeps lines within orjson's limit on depth.
_LONGEST_LINE = 2048
_MOST_FRAMES = 256
_SESSION_HEAD = notification_frame(UPDATE)[0] + b'{"sessionId":%b,"update":'
_TEXT_KEY = b'"text":'
_ANY_TEXT_KEY = re.compile(rb'"text"\s*:')


def _recall_nothing(line: bytes) -> None:
    return None


class Frames:
    """The frames that one connection has seen. With `listening`, recoveries are left to the general path."""

    def __init__(self, tables: Tables, *, listening: bool) -> None:
        self._tables = tables
        self._build = tables.build
        self._listening = listening
        self.latest_chunk: Recall = _recall_nothing
        self._chunks_by_head: dict[bytes, Recall] = {}
        self._chunks_seen_once: set[tuple[bytes, bytes]] = set()
        self._session: Recall = _recall_nothing
        self._session_seen_once: str | None = None

    def read(self, line: bytes) -> Notification | None:
        """Try the frames other than the latest chunk's."""
        if len(line) > _LONGEST_LINE:
            return None
        message = self._session(line)
        if message is not None:
            if type(message.params.update) in self._tables.chunk_classes:
                self._learn_chunk(line, message.params)
            return message
        if not self._chunks_by_head:
            return None
        recall = self._chunks_by_head.get(line.rpartition(_TEXT_KEY)[0])
        if recall is None or recall is self.latest_chunk:
            return None
        self.latest_chunk = recall
        return recall(line)

    def learn(self, line: bytes, params: Any) -> None:
        """Take note of a line that the general path has decoded to `params`."""
        if len(line) > _LONGEST_LINE:
            return
        if params.session_id == self._session_seen_once:
            self._learn_session(line, params)
        self._session_seen_once = params.session_id
        if type(params.update) in self._tables.chunk_classes:
            self._learn_chunk(line, params)

    def _learn_session(self, line: bytes, params: Any) -> None:
        if params.meta is None and params._unknown is None and params.session_id.isascii():
            head = _SESSION_HEAD % orjson.dumps(params.session_id)
            if line.startswith(head):
                tail = b"}}\r\n" if line.endswith(b"\r\n") else b"}}\n"
                remember = self._build.once(session_rememberer, type(params))
                self._session = remember(params, head, tail, self._listening)

    def _learn_chunk(self, line: bytes, params: Any) -> None:
        if type(params.update.content) is not self._build.types.TextContent:
            return
        head, key, rest = line.rpartition(_TEXT_KEY)
        known = self._chunks_by_head.get(head, self.latest_chunk)
        if known is not self.latest_chunk:
            self.latest_chunk = known
            return
        try:
            rest, token = rest.lstrip(), orjson.dumps(params.update.content.text)
            if not (key and rest.startswith(token)):
                return
            tail = rest[len(token) :]
            if (head, tail) not in self._chunks_seen_once:
                if len(self._chunks_seen_once) >= _MOST_FRAMES:
                    self._chunks_seen_once.clear()
                self._chunks_seen_once.add((head, tail))
                return
            # Unless the frame spells that key in some other place or way, the gap is the block's text.
            frame = head + tail
            if b"\\u" in frame or _ANY_TEXT_KEY.search(frame):
                return
            remember = self._build.once(chunk_rememberer, type(params), type(params.update))
            recall = remember(params, head + key, tail, self._listening)
        except orjson.JSONEncodeError:
            return
        if recall is not None:
            if len(self._chunks_by_head) >= _MOST_FRAMES:
                self._chunks_by_head.clear()
            self.latest_chunk = self._chunks_by_head[head] = recall
