"""Writes a text chunk by putting its text into a frame.

Frames are cut from what the general path writes, so the two cannot differ.
"""

from collections.abc import Callable
from typing import Any

from acp_schema._codec.routes import Routes
from acp_schema._connection.outgoing import notification_frame, notification_line
from acp_schema._connection.text_chunks.levels import Levels, is_plain_expression, levels_of
from acp_schema._hooks.payloads import write_payload
from acp_schema._hooks.source import Hook, Source
from acp_schema._json.writing import LONGEST, suits_orjson, write_quickly
from acp_schema._model.methods import UPDATE

_MOST_FRAMES = 1024
_LONGEST_FRAME = 512
_META_KEY = b',"_meta":'  # It is written last in any object.
_UPDATE_END = b"}}}\n"


def _cut_frame(write: Callable[[str], bytes]) -> tuple[bytes, bytes]:
    """The bytes around the string, for a function whose lines differ in nothing else."""
    one, other = write("0"), write("1")
    position = next(index for index, pair in enumerate(zip(one, other, strict=True)) if pair[0] != pair[1])
    return one[: position - 1], one[position + 2 :]


def _levels(routes: Routes) -> Levels | None:
    return levels_of(routes, routes.writers)


def chunk_line(routes: Routes, kind: type, session_id: str, message_id: Any, meta: Any, text: str) -> bytes:
    """By the general path."""
    route = routes.require(UPDATE, False)
    update = kind(routes.build.types.TextContent(text), message_id=message_id, meta=meta)
    return notification_line(route, UPDATE, route.params.annotation(session_id=session_id, update=update))


def token_writer(
    routes: Routes, kind: type, session_id: str, message_id: Any, meta: Any
) -> Callable[[str], bytes]:
    def general(token: str) -> bytes:
        return chunk_line(routes, kind, session_id, message_id, meta, token)

    levels = routes.writers.once(_levels, routes)
    if levels is None or kind not in levels.update.classes:
        return general
    frame, revision = _cut_frame(general), routes.revision

    def say(token: str) -> bytes:
        """One whole `session/update` line that carries `token`."""
        if type(token) is str and len(token) <= LONGEST and routes.revision is revision:
            try:
                return write_quickly(token).join(frame)
            except TypeError:
                pass
        return general(token)

    return say


class _Frames(dict[tuple[type, str, str | None], tuple[bytes, bytes]]):
    """The frames of chunks without `meta`, by their class, session id and message id."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes

    def __missing__(self, key: tuple[type, str, str | None]) -> tuple[bytes, bytes]:
        # No id can hold this spelling of the text's key, since its quotes would be escaped.
        head, key_of_text, tail = chunk_line(self._routes, *key, None, "").partition(b'"text":""')
        frame = head + key_of_text[:-2], tail
        if len(self) >= _MOST_FRAMES:
            self.clear()
        if len(head) + len(tail) <= _LONGEST_FRAME:
            self[key] = frame
        return frame


def update_writer(routes: Routes) -> Hook:
    """Generate the function from the params of any `session/update` to its line."""
    route, levels = routes.require(UPDATE, False), levels_of(routes, routes.writers)
    source = Source("write_update", "params")
    if levels is not None:
        is_chunk = (
            f"type(update := params.update) in {source.bind(frozenset(levels.update.classes), 'CHUNKS')}"
        )
        with source.block(f"if type(params) is {source.bind(route.params.annotation)} and {is_chunk}"):
            source.line("content = update.content")
            with source.block(f"if {is_plain_expression(source, routes, levels)}"):
                _emit_plain_chunk(source, routes)
    general = f"{source.bind(write_payload)}({source.bind(route.params, 'PARAMS')}.write, params, '$.params')"
    source.line(f"return {general}.join({notification_frame(route)!r})")
    return source.compile(routes.build.label)


def _emit_plain_chunk(source: Source, routes: Routes) -> None:
    source.bind(write_quickly, "write")
    source.line("text, meta = content.text, update.meta")
    source.line("session_id, message_id = params.session_id, update.message_id")
    are_strings = "type(text) is type(session_id) is str and (message_id is None or type(message_id) is str)"
    with source.block(f"if {are_strings} and len(text) <= {LONGEST}"):
        source.line(f"frame = {source.bind(_Frames(routes), 'FRAMES')}[type(update), session_id, message_id]")
        with source.block("try"):
            source.when("meta is None", "return write(text).join(frame)")
            with source.block(f"if type(meta) is dict and {source.bind(suits_orjson)}([meta])"):
                parts = f"frame[0], write(text), frame[1][:-{len(_UPDATE_END)}], {_META_KEY!r}, write(meta)"
                source.line(f"return b''.join(({parts}, {_UPDATE_END!r}))")
        with source.block("except TypeError"):
            source.line("pass")
