"""Generates the code that rebuilds a `session/update` message around the part that changes.

`remember(params, head, tail, listening)` takes a decoded line and its frame. It returns `recall(line)`,
or `None` if it could not make independent copies of what the frame holds.
"""

from collections.abc import Callable, Sequence

import orjson

from acp_schema._codec.build import Build
from acp_schema._codec.doubts import is_doubtful, is_harmless
from acp_schema._connection.chunks import UPDATE, Level, is_json_object, is_string, levels_of, update_classes
from acp_schema._faults import Fault
from acp_schema._hooks.recovery import Journal
from acp_schema._hooks.source import Hook, Source
from acp_schema._hooks.unions import TaggedReader
from acp_schema._model.messages import Notification
from acp_schema._model.wire import UNKNOWN_SLOT


def chunk_rememberer(build: Build, notification: type, chunk: type) -> Hook:
    def read_text(source: Source) -> None:
        with source.block("try"):
            source.line("text = loads(gap)")
        with source.block("except JSONDecodeError"):
            source.line("return None")
        source.when("type(text) is not str", "return None")

    return _rememberer(build, levels_of(build, notification, chunk), read_text)


def session_rememberer(build: Build, notification: type) -> Hook:
    reader = build.variant_reader(update_classes(build), ())
    assert isinstance(reader, TaggedReader)

    def read_update(source: Source) -> None:
        source.line(f"notes = {source.bind(Journal)}() if listening else []")
        with source.block("try"):
            source.line("data = loads(gap)")
            source.line(f"update = {source.bind(reader.hooks, 'HOOKS')}[data[{reader.key!r}]](data, notes)")
        with source.block(f"except (JSONDecodeError, LookupError, TypeError, {source.bind(Fault)})"):
            source.line("return None")
        with source.block(f"if notes and not {source.bind(is_harmless)}(notes)"):
            source.when(f"listening or {source.bind(is_doubtful)}(notes)", "return None")

    return _rememberer(build, [Level("params", notification, "update")], read_update)


def _rememberer(build: Build, levels: Sequence[Level], read_gap: Callable[[Source], None]) -> Hook:
    source = Source(
        f"remember_{'_'.join(level.cls.__name__ for level in levels)}", "params, head, tail, listening"
    )
    for function in (orjson.loads, orjson.dumps, orjson.JSONDecodeError):
        source.bind(function)
    for level in levels[:-1]:
        source.line(f"{level.child} = {level.variable}.{level.child}")
    rebuild = [statement for level in reversed(levels) for statement in _keep(source, build, level)]
    with source.block("def recall(line)"):
        source.line("rest = line.removeprefix(head)")
        source.when("rest == line", "return None")
        source.line("gap = rest.removesuffix(tail)")
        source.when("gap == rest or 0x0A in gap", "return None")
        read_gap(source)
        for statement in rebuild:
            source.line(statement)
        source.line(f"message = {source.blank(Notification)}")
        source.line(f"message.method = {UPDATE!r}")
        source.line("message.params = params")
        source.line("return message")
    source.line("return recall")
    return source.compile(build.label)


def _keep(source: Source, build: Build, level: Level) -> list[str]:
    """Emit the statements that keep one object's fields, and return those that rebuild it."""
    rebuild = [
        f"{level.variable} = {source.blank(level.cls)}",
        f"{level.variable}.{level.child} = {level.child}",
    ]
    objects = [field.name for field in level.other_fields if is_json_object(field)]
    objects += [UNKNOWN_SLOT] * build.keep_unknown
    strings = [field.name for field in level.other_fields if is_string(field)]
    for name in [*(field.name for field in level.other_fields), UNKNOWN_SLOT]:
        attribute, kept = f"{level.variable}.{name}", f"{level.variable}_{name}"
        if name in strings:
            source.line(f"{kept} = {attribute}")
            rebuild.append(f"{attribute} = {kept}")
        elif name in objects:  # Kept as JSON, so that no two messages share a dict.
            source.line(f"{kept} = None if {attribute} is None else dumps({attribute})")
            rebuild.append(f"{attribute} = {kept} and loads({kept})")
        else:
            source.when(f"{attribute} is not None", "return None")
            rebuild.append(f"{attribute} = None")
    return rebuild
