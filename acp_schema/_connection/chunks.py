"""The declarations behind a text chunk, which is most of all traffic and has a shortcut each way."""

from typing import NamedTuple, get_args

from acp_schema._codec.build import Build
from acp_schema._model import shapes
from acp_schema._model.markers import Length
from acp_schema._model.shapes import Field

UPDATE = "session/update"


class Level(NamedTuple):
    """One of the three objects of a chunk."""

    variable: str
    cls: type
    child: str
    """The field that holds the next object or, in the last, the text."""

    @property
    def other_fields(self) -> list[Field]:
        return [field for field in shapes.fields_of(self.cls) if field.name != self.child]


def update_classes(build: Build) -> tuple[type, ...]:
    return get_args(build.types.SessionUpdate)


def chunk_classes(build: Build) -> tuple[type, ...]:
    return tuple(cls for cls in update_classes(build) if issubclass(cls, build.types.ContentChunk))


def levels_of(build: Build, notification: type, chunk: type) -> tuple[Level, Level, Level]:
    return (
        Level("params", notification, "update"),
        Level("update", chunk, "content"),
        Level("content", build.types.TextContent, "text"),
    )


def is_string(field: Field) -> bool:
    """Whether the field takes any string at all, so that its type is the only thing to check."""
    shape = field.shape
    while isinstance(shape, shapes.Nullable | shapes.Marked):
        if isinstance(shape, shapes.Marked) and isinstance(shape.marker, Length):
            return False
        shape = shape.inner
    return shape == shapes.Scalar(str) and field.gate is None


def is_json_object(field: Field) -> bool:
    return shapes.bare(field.shape) == shapes.Free(object_only=True) and field.gate is None
