"""The hooks of one build. The converter says whose hook a type has, and ours are generated on first use.

There is no lock. Making a hook changes nothing else, so the worst that two threads can do is to make the
same one twice.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, cast

import attrs

from acp_schema._faults import Fault
from acp_schema._hooks import by_value, overrides, unions
from acp_schema._hooks.converter import Converter, has_no_json_form, refuse_bytes
from acp_schema._hooks.emitter import Emitter
from acp_schema._hooks.source import Hook
from acp_schema._hooks.stock import Declared, StockHook
from acp_schema._hooks.structure import Structure
from acp_schema._hooks.unstructure import Unstructure
from acp_schema._model import shapes
from acp_schema._model.build import Build
from acp_schema._model.shapes import Shape
from acp_schema._model.tagging import Tags, check_tags, tags_of
from acp_schema._model.wire import is_ours

T = TypeVar("T")


class HookCache(dict[Any, Any], ABC):
    """One direction's hooks. Indexed with a type, it gives the hook for a whole payload of that type."""

    emitter: ClassVar[type[Emitter]]

    def __init__(self, build: Build, converter: Converter, *, takes_overrides: bool = True) -> None:
        self.build = build
        self._converter = converter
        self._takes_overrides = takes_overrides

    @property
    def is_customized(self) -> bool:
        """Whether a user has registered any hook."""
        return self._converter.is_customized

    def without_overrides(self) -> Self:
        """Hooks for scalars and their unions that pay no heed to a user's."""
        return type(self)(self.build, self._converter, takes_overrides=False)

    def __missing__(self, key: Any) -> Hook:
        hook = self[key] = self._for_payload(key)
        return hook

    def once(self, make: Callable[..., T], *arguments: Any) -> T:
        """What `make` derives from these hooks, kept for as long as they are."""
        key = (make, *arguments)
        return cast(T, self[key] if key in self else self.setdefault(key, make(*arguments)))

    def generated(self, key: Any) -> Hook:
        """Our own hook for a whole payload, even if another is registered for its type."""
        return self.once(self._generate, key)

    def for_class(self, cls: type, tags: Tags) -> Hook:
        return self.once(self._for_class, cls, tags)

    def for_member(self, shape: Shape) -> Hook:
        if isinstance(shape, shapes.Object) and not shape.spellings:
            return self.for_class(shape.cls, ())
        return self.emitter(self, "value", is_root=False).value_hook(shape)

    def may_take_anything(self, shape: Shape) -> bool:
        return False

    def in_place_of(self, shape: Shape) -> Hook | None:
        if isinstance(shape, shapes.Foreign):
            return self._for_foreign(shape)
        if not (self.is_customized and self._takes_overrides):
            return None
        # cattrs gives an enum of strings the hook of `str`, which would not check it.
        is_enum = isinstance(shape, shapes.Choice) and shape.enum is not None
        spellings = (it for it in shape.spellings if not (is_enum and self._found(it) is self._found(str)))
        return next(filter(None, map(self.override, spellings)), None)

    def override(self, annotation: Any, tags: Tags = ()) -> Hook | None:
        """The hook that is registered for a type, unless that is ours."""
        hook = self._found(annotation)
        return None if isinstance(hook, StockHook) else self._calling(hook, annotation, tags)

    def _found(self, annotation: Any) -> Hook:
        try:
            return self._registered(annotation)
        except Exception:  # A user's factory. It is asked again for each value, and is then that one's fault.
            return lambda *arguments: self._registered(annotation)(*arguments)

    def _for_foreign(self, shape: shapes.Foreign) -> Hook:
        return self._calling(self._registered(shape.spellings[0]), shape.spellings[0], ())

    def _for_class(self, cls: type, tags: Tags) -> Hook:
        self.build.require(cls)
        return self.override(cls, tags) or self.emitter(self, cls.__name__, is_root=False).class_hook(
            cls, tags
        )

    def _override_of_payload(self, annotation: Any) -> Hook | None:
        shape = self.build.shape_of(annotation)
        return self.override(annotation) if _is_class(annotation) else self.in_place_of(shape)

    def _generate_type(self, annotation: Any, shape: Shape) -> Hook:
        if _is_class(annotation):
            return self.emitter(self, annotation.__name__, is_root=True).class_hook(annotation, ())
        if shape.spellings[:1] == (annotation,) and not isinstance(shape, shapes.Foreign):
            shape = attrs.evolve(shape, spellings=shape.spellings[1:])
        return self.emitter(self, "value", is_root=True).value_hook(shape)

    @abstractmethod
    def _for_payload(self, key: Any) -> Hook: ...
    @abstractmethod
    def _generate(self, key: Any) -> Hook: ...
    @abstractmethod
    def _registered(self, annotation: Any) -> Hook: ...
    @abstractmethod
    def _calling(self, hook: Hook, annotation: Any, tags: Tags) -> Hook: ...


def _is_class(annotation: Any) -> bool:
    return isinstance(annotation, type) and attrs.has(annotation)


class Readers(HookCache):
    emitter = Structure

    def may_take_anything(self, shape: Shape) -> bool:
        own = shapes.bare(shape)
        is_class = isinstance(own, shapes.Object | shapes.Variants)
        return is_class and bool(self.in_place_of(shape) or any(map(self.override, shapes.classes_in(own))))

    def _for_payload(self, key: Any) -> Hook:
        return self._override_of_payload(key) or self.generated(key)

    def _generate(self, key: Any) -> Hook:
        shape = self.build.shape_of(key)
        self._compile_users_classes(shape)
        return self._generate_type(key, shape)

    def _registered(self, annotation: Any) -> Hook:
        return self._converter.get_structure_hook(annotation)

    def _calling(self, hook: Hook, annotation: Any, tags: Tags) -> Hook:
        if hook is refuse_bytes:
            has_no_json_form(annotation)
        return overrides.reader_calling(hook, annotation)

    def _compile_users_classes(self, shape: Shape) -> None:
        """A user's type that cannot be compiled must fail now, and not in the middle of `receive`."""
        seen: set[type] = set()
        waiting: list[tuple[Shape, type | None]] = [(shape, None)]
        while waiting:
            shape, owner = waiting.pop()
            # Asking for the hook of a foreign type is what refuses one that has none.
            for part in shapes.parts_of(shape, skip=self.in_place_of):
                if isinstance(part, shapes.Variants):
                    check_tags(part.classes)
                if owner:
                    unions.check_retries(part, owner)
                if isinstance(part, shapes.Object) and not (is_ours(part.cls) or part.cls in seen):
                    seen.add(part.cls)
                    for field in () if self.override(part.cls) else shapes.fields_of(part.cls):
                        self.for_member(self.build.checked(field.shape))
                        waiting.append((field.shape, part.cls))


class Writers(HookCache):
    """A class as the key writes a value as it is, a variant with its tags. The other key is `Declared`."""

    emitter = Unstructure

    def _for_payload(self, key: Any) -> Hook:
        if isinstance(key, Declared):
            return self._override_of_payload(key.annotation) or self.generated(key)
        return self.override(key, tags_of(key)) or self.generated(key)

    def _generate(self, key: Any) -> Hook:
        if isinstance(key, Declared):
            return self._generate_type(key.annotation, self.build.shape_of(key.annotation))
        if not _is_class(key):
            return by_value.hook_for(self, key)
        try:
            return Unstructure(self, key.__name__, is_root=True).class_hook(key, tags_of(key))
        except Fault as fault:  # The build lacks the class, which is a fault of the value at its place.
            return partial(by_value.fail, fault.reason, fault.flags)

    def _for_foreign(self, shape: shapes.Foreign) -> Hook:
        return overrides.only_for(shape.spellings[-1], super()._for_foreign(shape))

    def _registered(self, annotation: Any) -> Hook:
        return self._converter.get_unstructure_hook(annotation)

    def _calling(self, hook: Hook, annotation: Any, tags: Tags) -> Hook:
        if isinstance(hook, StockHook):  # cattrs has no hook for the type, so the value's class decides.
            return partial(by_value.write, self)
        return overrides.writer_calling(hook, tags_of(annotation) if _is_class(annotation) else (), tags)
