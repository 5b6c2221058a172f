"""Writes a text chunk by putting its text into a frame.

Frames are cut from what the general path writes, so the two cannot differ.
"""

import marshal
from collections.abc import Callable
from functools import partial
from typing import Any

from acp_schema._codec.routes import Route, Routes
from acp_schema._connection.outgoing import notification_frame, notification_line
from acp_schema._connection.text_chunks.levels import TEXT_KEY, Levels, is_plain_expression, levels_of
from acp_schema._hooks.payloads import write_payload
from acp_schema._hooks.source import Hook, Source
from acp_schema._json.writing import LONGEST, write_string
from acp_schema._model.methods import UPDATE

_MOST_FRAMES = 1024
_LONGEST_FRAME = 1024


def _frame_of(line: bytes, text: str) -> tuple[bytes, bytes]:
    """The first such key is the block's: only `meta` could hold another, and that is written last."""
    head, key, rest = line.partition(TEXT_KEY)
    return head + key, rest[len(write_string(text)) :]


def _levels(routes: Routes) -> Levels | None:
    return levels_of(routes, routes.writers)


def token_writer(
    routes: Routes, kind: type, session_id: str, message_id: Any, meta: Any
) -> Callable[[str], bytes]:
    route, text_block = routes.require(UPDATE, False), routes.build.types.TextContent

    def general(token: str) -> bytes:
        update = kind(text_block(token), message_id=message_id, meta=meta)
        return notification_line(route, UPDATE, route.params.annotation(session_id=session_id, update=update))

    levels = routes.writers.once(_levels, routes)
    if levels is None or kind not in levels.update.classes:
        return general
    frame, revision = _frame_of(general(""), ""), routes.revision

    def say(token: str) -> bytes:
        """One whole `session/update` line that carries `token`."""
        if type(token) is str and len(token) <= LONGEST and routes.revision is revision:
            try:
                return write_string(token).join(frame)
            except TypeError:
                pass
        return general(token)

    return say


def update_writer(routes: Routes) -> Hook:
    """Generate the function from the params of any `session/update` to its line."""
    route, levels = routes.require(UPDATE, False), routes.writers.once(_levels, routes)
    if levels is None:
        return partial(notification_line, route, UPDATE)
    source = Source("write_update", "params")
    is_chunk = f"type(update := params.update) in {source.bind(frozenset(levels.update.classes), 'CHUNKS')}"
    with source.block(f"if type(params) is {source.bind(route.params.annotation)} and {is_chunk}"):
        source.line("content = update.content")
        with source.block(f"if {is_plain_expression(source, routes, levels)}"):
            _emit_plain_chunk(source, route)
    general = f"{source.bind(write_payload)}({source.bind(route.params, 'PARAMS')}.write, params, '$.params')"
    source.line(f"return {general}.join({notification_frame(route)!r})")
    return source.compile(routes.build.label)


def _emit_plain_chunk(source: Source, route: Route) -> None:
    frames: dict[Any, tuple[bytes, bytes]] = {}
    source.line("text, meta = content.text, update.meta")
    source.line("session_id, message_id = params.session_id, update.message_id")
    are_strings = "type(text) is type(session_id) is str and (message_id is None or type(message_id) is str)"
    with source.block(f"if {are_strings} and len(text) <= {LONGEST}"):
        with source.block("try"):
            # Unlike `==`, marshal tells 1 from 1.0 and True, and it refuses any type that is not built in.
            fingerprint = f"None if meta is None else {source.bind(marshal.dumps, 'fingerprint')}(meta)"
            source.line(f"key = type(update), session_id, message_id, {fingerprint}")
            source.line(f"written = {source.bind(write_string, 'write_string')}(text)")
        with source.block("except (TypeError, ValueError)"):
            source.line("pass")
        with source.block("else"):
            source.when(f"frame := {source.bind(frames, 'FRAMES')}.get(key)", "return written.join(frame)")
            source.line(f"return {source.bind(partial(_learn, frames, route), 'learn')}(key, params)")


def _learn(frames: dict[Any, tuple[bytes, bytes]], route: Route, key: Any, params: Any) -> bytes:
    line, text = notification_line(route, UPDATE, params), params.update.content.text
    if len(line) - len(text) <= _LONGEST_FRAME:
        if len(frames) >= _MOST_FRAMES:
            frames.clear()
        frames[key] = _frame_of(line, text)
    return line
