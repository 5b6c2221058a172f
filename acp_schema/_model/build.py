"""One protocol version under one feature set: which classes, fields and methods it has."""

from types import ModuleType
from typing import Any, NamedTuple

from acp_schema._errors import UsageError
from acp_schema._faults import Fault, class_name, gated, version_of
from acp_schema._model import shapes
from acp_schema._model.markers import ExtraKeys, Requires
from acp_schema._model.methods import Method
from acp_schema._model.rules import Rule
from acp_schema._model.shapes import Field, Shape
from acp_schema._model.tagging import Tagging, Tags
from acp_schema._model.wire import WireObject, markers_of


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

    def has(self, cls: type) -> bool:
        """Whether the flags that the class needs are on."""
        return shapes.unmet_gate(cls, self.features) is None

    def has_method(self, method: Method) -> bool:
        return any(map(self.has, self.params_classes(method)))

    def params_classes(self, method: Method) -> list[type]:
        return shapes.classes_of(self.declared(method.params))

    def declared(self, name: str) -> Any:
        """A type that the table of methods names."""
        if not hasattr(self.types, name):
            raise UsageError(f"the table of v{self.version}'s methods names {name}, which no topic exports")
        return getattr(self.types, name)

    def is_of_this_version(self, cls: type) -> bool:
        return version_of(cls) in (None, self.version)

    def enabled_owners(self, tagging: Tagging) -> dict[str, tuple[type, ...]]:
        return {tag: classes for tag, classes in tagging.owners.items() if any(map(self.has, classes))}

    def require(self, cls: type) -> None:
        """Raise `Fault` unless the class is part of this build."""
        if not self.is_of_this_version(cls):
            raise Fault(f"{class_name(cls)} is not a type of protocol version {self.version}")
        if gate := shapes.unmet_gate(cls, self.features):
            raise gated(cls.__name__, gate.flags)

    def shape_of(self, annotation: Any) -> Shape:
        """The shape of a type that a caller names. Raises `UsageError` if the build does not have it."""
        return self.checked(shapes.shape_of(annotation))

    def checked(self, shape: Shape) -> Shape:
        classes = list(shapes.classes_in(shape))
        try:
            # A union may have some variants that are off, but not all.
            for cls in [cls for cls in classes if self.has(cls)] or classes:
                self.require(cls)
        except Fault as fault:
            raise (fault.for_writer("") if fault.flags else UsageError(fault.reason)) from None
        return shape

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
