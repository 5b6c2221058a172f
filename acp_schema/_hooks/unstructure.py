"""Generates unstructure hooks: `hook(value)` returns plain JSON data or raises `Fault`."""

from __future__ import annotations

from functools import partial
from gc import is_tracked
from typing import TYPE_CHECKING

from acp_schema._codec.depth import check_depth, is_deep
from acp_schema._faults import class_name, gated, mismatch
from acp_schema._hooks import checks, unions
from acp_schema._hooks.emitter import Emitter, default_expression
from acp_schema._hooks.extra_keys import write_leftovers, write_unknown
from acp_schema._hooks.source import Hook
from acp_schema._model import shapes
from acp_schema._model.markers import UNSET, Implied
from acp_schema._model.shapes import Field
from acp_schema._model.tagging import Tags
from acp_schema._model.wire import UNKNOWN_SLOT

if TYPE_CHECKING:
    from acp_schema._codec.build import Build


class Unstructure(Emitter):
    prefix = "unstructure"
    other_parameters = ""

    def integer_check(self) -> Hook:
        return checks.as_integer

    def choice(self, shape: shapes.Choice, name: str) -> None:
        if shape.enum:
            self.source.when(f"type({name}) is {self.source.bind(shape.enum)}", f"{name} = {name}.value")
        super().choice(shape, name)

    def free(self, shape: shapes.Free, name: str) -> None:
        # The rest is checked as it is written.
        source, bind = self.source, self.source.bind
        if shape.known:
            with source.block(f"if type({name}) in {bind(shape.known, 'KNOWN_FORMS')}"):
                self.variants(shape.known, name)
        elif not shape.object_only:
            source.when(f"{name} is {bind(UNSET, 'UNSET')}", f"raise {bind(mismatch)}('plain JSON', {name})")
        source.when(f"{bind(is_tracked)}({name}) and {bind(is_deep)}({name})", f"{bind(check_depth)}({name})")

    def inline(self, cls: type, name: str) -> None:
        result = ObjectUnstructure(self.build, cls, (), name, self).emit()
        self.source.line(f"{name} = {result}")

    def object(self, cls: type, name: str) -> None:
        make = partial(self.build.object_writer, cls, ())
        self.call(self.source.bind_lazily(make, f"unstructure_{cls.__name__}"), name)

    def variants(self, classes: tuple[type, ...], name: str) -> None:
        writer, bind = self.build.variant_writer(classes), self.source.bind
        self.dispatch(
            bind(writer.hooks, "HOOKS"), f"type({name})", bind(writer.write, "choose_variant"), name
        )

    def first_fit(self, shape: shapes.Alternatives) -> Hook:
        return unions.FirstFit(shape, self.build.shape_writer).write


class ObjectUnstructure(Unstructure):
    """The hook of one class, which writes `tags` beside the fields."""

    def __init__(
        self, build: Build, cls: type, tags: Tags, typed: str = "value", host: Emitter | None = None
    ) -> None:
        super().__init__(build, cls.__name__, typed, host)
        self.cls = cls
        self.tags = tags
        self.layout = build.layout(cls)
        self.typed, self.data = typed, f"{self.local}data"

    def emit(self) -> str:
        """Emit the statements, and return the expression of the plain data."""
        source = self.source
        if not self.tags:  # A tagged hook is found by the value's class.
            wrong = f"raise {source.bind(mismatch)}({class_name(self.cls)!r}, {self.typed})"
            source.when(f"type({self.typed}) is not {source.bind(self.cls)}", wrong)
        entries = [f"{key!r}: {tag!r}" for key, tag in self.tags]
        for field in self.layout.fields:
            if field.omission == "never":
                entries.append(f"{field.key!r}: {self._convert(field, field.shape)}")
        source.line(f"{self.data} = {{{', '.join(entries)}}}")
        for field in self.layout.fields:
            if field.omission != "never":
                self._optional(field)
        for field, gate in self.layout.gated:
            default = default_expression(source, field)
            is_set = "not in ([], ())" if default == "[]" else f"is not {default}"
            fault = f"{source.bind(gated)}('this field', {gate.flags!r}).under({field.key!r})"
            source.when(f"{self.typed}.{field.name} {is_set}", f"raise {fault}")
        self._leftovers()
        return self.data

    def _convert(self, field: Field, shape: shapes.Shape) -> str:
        """Emit the statements for one field's value, and return the local that holds the result."""
        name = f"{self.local}{field.name}_"
        with self.under(repr(field.key)):
            self.source.line(f"{name} = {self.typed}.{field.name}")
            self.value(shape, name)
        return name

    def _optional(self, field: Field) -> None:
        source, shape, attribute = self.source, field.shape, f"{self.typed}.{field.name}"
        match field.omission:
            case "empty":
                is_set = f"{attribute} or type({attribute}) is not {field.factory.__name__}"
            case "implied":
                is_set = f"type({attribute}) is not {source.bind(Implied)}"
            case _:
                is_set = f"{attribute} is not {default_expression(source, field)}"
        if field.omission == "none" and isinstance(shape, shapes.Nullable):
            shape = shape.inner
        with source.block(f"if {is_set}"):
            source.line(f"{self.data}[{field.key!r}] = {self._convert(field, shape)}")

    def _leftovers(self) -> None:
        source, layout, data = self.source, self.layout, self.data
        if layout.extra or layout.rule:
            extra = f"{self.typed}.{layout.extra.name}" if layout.extra else "{}"
            declared = source.bind(layout.declared_keys(self.tags), "DECLARED")
            rule = source.bind(layout.rule, "RULE")
            source.line(f"{data} = {source.bind(write_leftovers)}({data}, {extra}, {declared}, {rule})")
        if layout.keeps_unknown:
            unknown = f"{self.typed}.{UNKNOWN_SLOT}"
            source.when(f"{unknown} is not None", f"{source.bind(write_unknown)}({data}, {unknown})")
