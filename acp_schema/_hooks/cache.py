"""The hooks of one build, each generated on first use.

There is no lock. Making a hook changes nothing else, so the worst that two threads can do is to make the
same one twice.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, TypeVar

import attrs

from acp_schema._faults import Fault
from acp_schema._hooks import by_value, unions
from acp_schema._hooks.emitter import Emitter
from acp_schema._hooks.source import Hook
from acp_schema._hooks.structure import Structure
from acp_schema._hooks.unstructure import Unstructure
from acp_schema._model import shapes
from acp_schema._model.build import Build
from acp_schema._model.shapes import Shape
from acp_schema._model.tagging import Tags, tags_of
from acp_schema._model.wire import is_ours

T = TypeVar("T")


class HookCache(dict[Any, Any], ABC):
    """One direction's hooks. Indexing it with a type gives the hook for a whole payload of that type."""

    emitter: ClassVar[type[Emitter]]

    def __init__(self, build: Build) -> None:
        self.build = build

    def __missing__(self, annotation: Any) -> Hook:
        hook = self[annotation] = self.generate(annotation)
        return hook

    def once(self, make: Callable[..., T], *arguments: Any) -> T:
        """What `make` derives from these hooks, kept for as long as they are."""
        key = (make, *arguments)
        made: T = self.get(key) if key in self else self.setdefault(key, make(*arguments))  # type: ignore[assignment]
        return made

    @abstractmethod
    def generate(self, annotation: Any) -> Hook: ...

    def for_class(self, cls: type, tags: Tags) -> Hook:
        return self.once(self._generate_class, cls, tags)

    def for_member(self, shape: Shape) -> Hook:
        if isinstance(shape, shapes.Object):
            return self.for_class(shape.cls, ())
        return self.emitter(self, "value", is_root=False).value_hook(shape)

    def _generate_class(self, cls: type, tags: Tags) -> Hook:
        return self.emitter(self, cls.__name__, is_root=False).class_hook(cls, tags)

    # A dict has no hash, and bound methods of this one are keys.
    __hash__ = object.__hash__  # type: ignore[assignment]


class Readers(HookCache):
    emitter = Structure

    def generate(self, annotation: Any) -> Hook:
        shape = self.build.shape_of(annotation)
        self._compile_users_classes(shape)
        if isinstance(shape, shapes.Object):
            return Structure(self, shape.cls.__name__, is_root=True).class_hook(shape.cls, ())
        return Structure(self, "value", is_root=True).value_hook(shape)

    def _compile_users_classes(self, shape: Shape) -> None:
        """A user's type that cannot be compiled must fail now, and not in the middle of `receive`."""
        roots = {cls for cls in shapes.classes_in(shape) if not is_ours(cls)}
        for cls in roots.union(*map(shapes.reachable_from, roots)):
            if not is_ours(cls):
                for field in shapes.fields_of(cls):
                    unions.check_retries(field.shape, cls)
                    self.for_member(self.build.checked(field.shape))


class Writers(HookCache):
    """Indexed with a class, it gives the hook that writes a value as it stands: a variant has its tags."""

    emitter = Unstructure

    def generate(self, annotation: Any) -> Hook:
        if not attrs.has(annotation):
            return by_value.hook_for(self, annotation)
        try:
            return Unstructure(self, annotation.__name__, is_root=True).class_hook(
                annotation, tags_of(annotation)
            )
        except Fault as fault:  # The build lacks the class, which is a fault of the value at its place.
            return partial(by_value.fail, fault.reason, fault.flags)

    def declared_as(self, annotation: Any) -> Hook:
        """The hook for a payload that is declared to be of this type."""
        return self.once(self._generate_declared, annotation)

    def _generate_declared(self, annotation: Any) -> Hook:
        shape = self.build.shape_of(annotation)
        if isinstance(shape, shapes.Object):
            return Unstructure(self, shape.cls.__name__, is_root=True).class_hook(shape.cls, ())
        return Unstructure(self, "value", is_root=True).value_hook(shape)
