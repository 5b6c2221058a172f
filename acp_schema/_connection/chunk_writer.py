"""Writes a text chunk by filling in a template.

Templates are cut from what the general path writes for a sample, so the two cannot differ.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import orjson

from acp_schema._codec import json_text
from acp_schema._codec.build import Build
from acp_schema._codec.depth import is_deep
from acp_schema._codec.routes import Route
from acp_schema._codec.writing import write_payload
from acp_schema._connection.chunks import Level, chunk_classes, is_json_object, is_string, levels_of
from acp_schema._connection.outgoing import notification_frame
from acp_schema._hooks.checks import as_string
from acp_schema._hooks.source import Hook, Source
from acp_schema._model.shapes import Field
from acp_schema._model.wire import UNKNOWN_SLOT

_MOST_FRAMES = 1024
_LONGEST_FRAME = 512
_TEXT = "content.text"


def update_writer(build: Build, route: Route) -> Hook:
    """Generate `write(params)` for `session/update`, with a template for each plain chunk."""
    source = Source("write_update", "params")
    frame = notification_frame(route.name)
    source.bind(orjson.dumps)
    source.bind(b"".join)
    source.bind(json_text.STRICT, "STRICT")

    def general(params: Any) -> bytes:
        return write_payload(route.write_params, params, "$.params").join(frame)

    with source.block(f"if type(params) is {source.bind(route.params)}"):
        source.line("update = params.update")
        source.line("kind = type(update)")
        with source.block("try"):
            for index, chunk in enumerate(sorted(chunk_classes(build), key=lambda cls: cls.__name__)):
                with source.block(f"{'elif' if index else 'if'} kind is {source.bind(chunk)}"):
                    _emit_chunk(source, build, levels_of(build, route.params, chunk), general)
        with source.block(f"except {source.bind(orjson.JSONEncodeError)}"):
            source.line("pass")
    hook = source.bind(route.write_params, "unstructure")
    source.line(f"return {source.bind(write_payload)}({hook}, params, '$.params').join({frame!r})")
    return source.compile(build.label)


def _emit_chunk(source: Source, build: Build, levels: tuple[Level, Level, Level], general: Hook) -> None:
    _, update, content = levels
    optional = [f for f in update.other_fields if not f.required and (is_string(f) or is_json_object(f))]
    always: dict[str, Any] = {_TEXT: "\0text"}
    guards = [f"type(content) is {source.bind(content.cls)}", f"type({_TEXT}) is str"]
    for level in levels:
        for field in level.other_fields:
            attribute = f"{level.variable}.{field.name}"
            if field.required and is_string(field):
                always[attribute] = _probe(field)
                guards.append(f"type({attribute}) is str")
            elif not (level is update and field in optional):
                guards.append(f"{attribute} is None")
        if build.keep_unknown:
            guards.append(f"{level.variable}.{UNKNOWN_SLOT} is None")
    source.line("content = update.content")
    with source.block(f"if {' and '.join(guards)}"):
        for chosen in _subsets(optional):
            probes = always | {f"update.{field.name}": _probe(field) for field in chosen}
            guards = [
                f"type(update.{field.name}) is {type(_probe(field)).__name__}"
                if field in chosen
                else f"update.{field.name} is None"
                for field in optional
            ]
            guards += [
                f"not {source.bind(is_deep)}(update.{field.name})"
                for field in chosen
                if is_json_object(field)
            ]
            with source.block(f"if {' and '.join(guards) or True}"):
                parts = _cut(general(_sample(levels, probes)), probes)
                if any(map(is_json_object, chosen)):
                    source.line(f"return join(({', '.join(map(_expression, parts))}))")
                else:
                    frames = _FramesByIds(parts)
                    frame = f"{source.bind(frames, 'FRAMES')}[{', '.join(frames.ids)}]"
                    source.line(f"return dumps({_TEXT}).join({frame})")


class _FramesByIds(dict[Any, tuple[bytes, bytes]]):
    """The bytes around a chunk's text. The key is its one id, or the tuple of its ids."""

    def __init__(self, parts: list[bytes | str]) -> None:
        self._parts = parts
        self._gap = parts.index(_TEXT)
        self.ids = [part for part in parts if isinstance(part, str) and part != _TEXT]

    def __missing__(self, ids: str | tuple[str, ...]) -> tuple[bytes, bytes]:
        written = map(orjson.dumps, (ids,) if isinstance(ids, str) else ids)
        head, tail = (
            b"".join([part if isinstance(part, bytes) else next(written) for part in half])
            for half in (self._parts[: self._gap], self._parts[self._gap + 1 :])
        )
        if len(self) >= _MOST_FRAMES:
            self.clear()
        if len(head) + len(tail) <= _LONGEST_FRAME:
            self[ids] = head, tail
        return head, tail


def _subsets(fields: list[Field]) -> Iterator[tuple[Field, ...]]:
    for size in range(len(fields) + 1):
        yield from combinations(fields, size)


def _probe(field: Field) -> Any:
    return f"\0{field.name}" if is_string(field) else {f"\0{field.name}": 0}


def _sample(levels: tuple[Level, Level, Level], probes: dict[str, Any]) -> Any:
    value = probes[_TEXT]
    for level in reversed(levels):
        prefix = f"{level.variable}."
        own = {name.removeprefix(prefix): probe for name, probe in probes.items() if name.startswith(prefix)}
        value = level.cls(**own | {level.child: value})
    return value


def _cut(line: bytes, probes: dict[str, Any]) -> list[bytes | str]:
    """The pieces of `line`, with the name of its attribute in place of each probe."""
    parts: list[bytes | str] = []
    for attribute, probe in sorted(probes.items(), key=lambda item: line.index(orjson.dumps(item[1]))):
        before, _, line = line.partition(orjson.dumps(probe))
        parts += [before, attribute]
    return [*parts, line]


def _expression(part: bytes | str) -> str:
    return repr(part) if isinstance(part, bytes) else f"dumps({part}, None, STRICT)"


def token_writer(write: Callable[[str], bytes]) -> Callable[[str], bytes]:
    """A faster `write`, for a function whose lines differ only in the token."""
    one, other = write("0"), write("1")
    position = next(index for index, pair in enumerate(zip(one, other, strict=True)) if pair[0] != pair[1])
    frame = (one[: position - 1], one[position + 2 :])
    dumps = orjson.dumps

    def say(token: str) -> bytes:
        """One whole `session/update` line that carries `token`."""
        if type(token) is str:
            try:
                return dumps(token).join(frame)
            except orjson.JSONEncodeError:
                pass
        return write_payload(as_string, token, "$.params.update.content.text").join(frame)

    return say
