"""The three objects of a text chunk, and which of their fields the shortcuts handle."""

from typing import NamedTuple

from acp_schema._codec.routes import Routes
from acp_schema._hooks.cache import HookCache
from acp_schema._hooks.source import Source
from acp_schema._hooks.unstructure import is_set_expression
from acp_schema._model import shapes
from acp_schema._model.methods import UPDATE
from acp_schema._model.shapes import Field
from acp_schema._model.wire import UNKNOWN_SLOT

TEXT_KEY = b'"text":'


class Level(NamedTuple):
    variable: str
    classes: tuple[type, ...]
    handled: set[str]

    @property
    def other_fields(self) -> list[Field]:
        return [field for field in shapes.fields_of(self.classes[0]) if field.name not in self.handled]


class Levels(NamedTuple):
    params: Level
    update: Level
    content: Level


def levels_of(routes: Routes, hooks: HookCache) -> Levels | None:
    """`None` if every chunk needs the general path in the direction of these hooks."""
    types = routes.build.types
    common = [field.name for field in shapes.fields_of(types.ContentChunk)]
    chunks = tuple(
        cls
        for cls in shapes.classes_of(types.SessionUpdate)
        if issubclass(cls, types.ContentChunk)
        and [field.name for field in shapes.fields_of(cls)] == common
        and not hooks.override(cls)
    )
    levels = Levels(
        Level("params", (routes.require(UPDATE, False).params.annotation,), {"session_id", "update"}),
        Level("update", chunks, {"content", "message_id", "meta"}),
        Level("content", (types.TextContent,), {"text"}),
    )
    return levels if chunks and all(_is_ordinary(level, hooks) for level in levels) else None


def _is_ordinary(level: Level, hooks: HookCache) -> bool:
    """Whether the other fields can be left out, and no user's hook would be passed over."""
    handled = [field.shape for field in shapes.fields_of(level.classes[0]) if field.name in level.handled]
    return not (
        any(field.omission == "never" for field in level.other_fields)
        or hooks.override(level.classes[0])
        or any(hooks.in_place_of(part) for shape in handled for part in shapes.parts_of(shape))
    )


def is_plain_expression(source: Source, routes: Routes, levels: Levels) -> str:
    """Source text that tells whether nothing is set but what the shortcuts handle."""
    are_set = [
        is_set_expression(source, field, f"{level.variable}.{field.name}")
        for level in levels
        for field in level.other_fields
    ]
    if routes.build.keep_unknown:
        are_set += [f"{level.variable}.{UNKNOWN_SLOT} is not None" for level in levels]
    return f"type(content) is {source.bind(levels.content.classes[0])} and not ({' or '.join(are_set)})"
