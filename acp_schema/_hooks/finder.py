"""What a generator asks of the hooks around it."""

from typing import Protocol

from acp_schema._hooks.source import Hook
from acp_schema._model.build import Build
from acp_schema._model.shapes import Shape
from acp_schema._model.tagging import Tags


class Finder(Protocol):
    """Finds the hooks of one direction."""

    @property
    def build(self) -> Build: ...

    def for_class(self, cls: type, tags: Tags) -> Hook:
        """The hook of a class inside another value, where it has `tags` beside its fields."""
        ...

    def in_place_of(self, shape: Shape) -> Hook | None:
        """The hook that a user or cattrs has for this shape, if ours is not to be generated."""
        ...

    def may_take_anything(self, shape: Shape) -> bool:
        """Whether a user's hook may have given this member of a union a form other than an object."""
        ...

    def for_member(self, shape: Shape) -> Hook:
        """The hook of one member of an untagged union."""
        ...
