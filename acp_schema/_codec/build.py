"""One protocol version compiled for one feature set: the store of its hooks.

Hooks are made on first use and without a lock. Making one changes nothing else, so the worst
that two threads can do is to make the same hook twice.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import attrs

from acp_schema._errors import UsageError
from acp_schema._faults import Fault, class_name, gated, mismatch
from acp_schema._hooks import unions
from acp_schema._hooks.checks import as_key
from acp_schema._hooks.emitter import Emitter
from acp_schema._hooks.source import Hook
from acp_schema._hooks.structure import ObjectStructure, Structure
from acp_schema._hooks.unstructure import ObjectUnstructure, Unstructure
from acp_schema._model import shapes
from acp_schema._model.markers import ExtraKeys, Requires
from acp_schema._model.rules import Rule
from acp_schema._model.shapes import Field, Shape
from acp_schema._model.tagging import Tagging, Tags, tagging_of, tags_of
from acp_schema._model.wire import WireObject, is_ours, markers_of


class Layout(NamedTuple):
    """A class as one build sees it."""

    fields: list[Field]
    gated: list[tuple[Field, Requires]]
    """The fields that the build leaves out."""
    extra: Field | None
    rule: Rule | None
    keeps_unknown: bool

    def declared_keys(self, tags: Tags) -> frozenset[str]:
        return frozenset([*dict(tags), *(field.key for field in self.fields)])


class Build:
    def __init__(self, types: ModuleType, features: frozenset[str], keep_unknown: bool) -> None:
        self.types = types
        self.version: int = types.PROTOCOL_VERSION
        self.features = features
        self.keep_unknown = keep_unknown
        self.label = f"v{self.version} [{','.join(sorted(features))}]"
        self.object_reader = cache(self._object_reader)
        self.object_writer = cache(self._object_writer)
        self.variant_reader = cache(self._variant_reader)
        self.variant_writer = cache(self._variant_writer)
        self.shape_reader = cache(self._shape_reader)
        self.shape_writer = cache(self._shape_writer)
        self.once: Callable[..., Any] = cache(lambda generate, *arguments: generate(self, *arguments))
        """Runs another layer's generator for this build, and keeps the result."""
        self.value_writers: dict[type, Hook] = {}

    def has(self, cls: type) -> bool:
        return shapes.unmet_gate(cls, self.features) is None

    def enabled_owners(self, tagging: Tagging) -> dict[str, tuple[type, ...]]:
        return {tag: classes for tag, classes in tagging.owners.items() if any(map(self.has, classes))}

    def require(self, cls: type) -> None:
        """Raise `Fault` unless the class is part of this build."""
        version, dot, _ = class_name(cls).partition(".")
        if dot and version != f"v{self.version}":
            raise Fault(f"{class_name(cls)} is not a type of protocol version {self.version}")
        if gate := shapes.unmet_gate(cls, self.features):
            raise gated(cls.__name__, gate.flags)

    def layout(self, cls: type) -> Layout:
        self.require(cls)
        fields, left_out, extra = [], [], None
        for field in shapes.fields_of(cls):
            if field.gate and not field.gate.met_by(self.features):
                left_out.append((field, field.gate))
            elif field.has(ExtraKeys):
                extra = field
            else:
                fields.append(field)
        rule = next(iter(markers_of(cls, Rule)), None)
        return Layout(fields, left_out, extra, rule, self.keep_unknown and issubclass(cls, WireObject))

    def reader(self, annotation: Any) -> Hook:
        """The structure hook of a type. Raises `UsageError` if the build does not have the type."""
        shape = self._checked(shapes.shape_of(annotation))
        self._compile_users_classes(shape)
        return self.shape_reader(shape)

    def writer(self, annotation: Any) -> Hook:
        """The unstructure hook of a type. Raises `UsageError` if the build does not have the type."""
        return self.shape_writer(self._checked(shapes.shape_of(annotation)))

    def write_value(self, value: Any) -> Any:
        """Unstructure a value by its own class. A variant gets its tags, so its union can read it back."""
        cls = type(value)
        if attrs.has(cls):
            hook = self.value_writers[cls] = self.object_writer(cls, tags_of(cls))
            return hook(value)
        if isinstance(value, list | tuple):
            return [self._write_item(index, item) for index, item in enumerate(value)]
        if isinstance(value, dict):
            return {as_key(key): self._write_item(key, item) for key, item in value.items()}
        if value is None or isinstance(value, str | int | float):
            return value
        raise mismatch("a wire type or plain JSON", value)

    def _write_item(self, step: str | int, item: Any) -> Any:
        try:
            return self.value_writers.get(type(item), self.write_value)(item)
        except Fault as fault:
            fault.under(step)
            raise

    def _compile_users_classes(self, shape: Shape) -> None:
        """A user's type that cannot be compiled must fail now, and not in the middle of `receive`."""
        roots = {cls for cls in shapes.classes_in(shape) if not is_ours(cls)}
        for cls in roots.union(*map(shapes.reachable_from, roots)):
            if not is_ours(cls):
                for field in shapes.fields_of(cls):
                    unions.check_retries(field.shape, cls)
                    self.shape_reader(self._checked(field.shape))

    def _checked(self, shape: Shape) -> Shape:
        classes = list(shapes.classes_in(shape))
        try:
            # A union may have some variants that are off, but not all.
            for cls in [cls for cls in classes if self.has(cls)] or classes:
                self.require(cls)
        except Fault as fault:
            raise (fault.for_writer("") if fault.flags else UsageError(fault.reason)) from None
        return shape

    def _object_reader(self, cls: type, tags: Tags) -> Hook:
        emitter = ObjectStructure(self, cls, tags)
        return emitter.finish(emitter.emit())

    def _object_writer(self, cls: type, tags: Tags) -> Hook:
        emitter = ObjectUnstructure(self, cls, tags)
        return emitter.finish(emitter.emit())

    def _variant_reader(
        self, classes: tuple[type, ...], outer: Tags
    ) -> unions.TaggedReader | unions.FirstFit:
        if tagging := tagging_of(classes):
            return unions.TaggedReader(self, tagging, outer)
        return unions.BestFit(classes, self.shape_reader)

    def _variant_writer(self, classes: tuple[type, ...]) -> unions.VariantWriter:
        return unions.VariantWriter(self, classes)

    def _shape_reader(self, shape: Shape) -> Hook:
        if isinstance(shape, shapes.Object):
            return self.object_reader(shape.cls, ())
        return _value_hook(Structure(self, "value", "value"), shape)

    def _shape_writer(self, shape: Shape) -> Hook:
        if isinstance(shape, shapes.Object):
            return self.object_writer(shape.cls, ())
        return _value_hook(Unstructure(self, "value", "value"), shape)


def _value_hook(emitter: Emitter, shape: Shape) -> Hook:
    emitter.value(shape, "value")
    return emitter.finish("value")
