"""Generates unstructure hooks: `hook(value, notes)` returns plain JSON data or raises `Fault`."""

from acp_schema._faults import class_name, gated, mismatch
from acp_schema._hooks import checks, unions
from acp_schema._hooks.emitter import Emitter, default_expression
from acp_schema._hooks.extra_keys import write_extra_keys, write_unknown
from acp_schema._hooks.source import Hook, Source
from acp_schema._json.writing import LONGEST, WIDEST
from acp_schema._model import shapes
from acp_schema._model.build import Layout
from acp_schema._model.markers import UNSET, Implied
from acp_schema._model.shapes import Field
from acp_schema._model.tagging import Tags
from acp_schema._model.wire import UNKNOWN_SLOT


def is_set_expression(source: Source, field: Field, attribute: str) -> str:
    """Source text that tells whether an optional field holds something other than its default."""
    if field.factory in (list, dict):
        return f"{attribute} or type({attribute}) is not {field.factory.__name__}"
    if isinstance(field.default, Implied):
        return f"type({attribute}) is not {source.bind(Implied)}"
    return f"{attribute} {'!=' if field.factory else 'is not'} {default_expression(source, field)}"


class Unstructure(Emitter):
    prefix = "unstructure"
    parameter = "value"

    def integer_check(self) -> Hook:
        return checks.as_integer

    def number_check(self, name: str) -> str:
        return f"{self.source.bind(checks.as_number)}({name})"

    def note_whole(self, result: str) -> None:
        self.source.line(f"notes[:] = [{result}]")

    def is_no_ordinary_string(self, name: str) -> str:
        return f"type({name}) is not str or len({name}) > {LONGEST}"

    def string(self, name: str) -> None:
        with self.source.block(f"if {self.is_no_ordinary_string(name)}"):
            self.source.line(f"notes.append({name} := {self.source.bind(checks.as_string)}({name}))")

    def choice(self, shape: shapes.Choice, name: str) -> None:
        if shape.enum:
            self.source.when(f"type({name}) is {self.source.bind(shape.enum)}", f"{name} = {name}.value")
        super().choice(shape, name)

    def free(self, shape: shapes.Free, name: str) -> None:
        source, bind = self.source, self.source.bind
        if shape.known:
            with source.block(f"if type({name}) in {bind(shape.known, 'KNOWN_FORMS')}"):
                self.variants(shape.known, name)
        if not shape.object_only:
            source.when(f"{name} is {bind(UNSET, 'UNSET')}", f"raise {bind(mismatch)}('plain JSON', {name})")
        super().free(shape, name)

    def array(self, shape: shapes.Array, name: str) -> None:
        super().array(shape, name)
        item = shape.item
        while isinstance(item, shapes.Marked):
            item = item.inner
        # An array that may hold numbers, or is very long, is as hard to write as free-form JSON.
        if item == shapes.Scalar(str) or isinstance(item, shapes.Choice | shapes.Object | shapes.Variants):
            self.source.when(f"len({name}) > {WIDEST}", f"notes.append({name})")
        else:
            self.source.line(f"notes.append({name})")

    def map(self, shape: shapes.Map, name: str) -> None:
        super().map(shape, name)
        self.source.line(f"notes.append({name})")  # Its keys are not the protocol's.

    def variants(self, classes: tuple[type, ...], name: str) -> None:
        writer, bind = unions.VariantWriter(self.finder, classes), self.source.bind
        self.dispatch(
            bind(writer.hooks, "HOOKS"), f"type({name})", bind(writer.convert, "choose_variant"), name
        )

    def fields(self, cls: type, tags: Tags) -> str:
        source, layout = self.source, self.build.layout(cls)
        if not tags:  # A tagged hook is found by the value's class.
            wrong = f"raise {source.bind(mismatch)}({class_name(cls)!r}, value)"
            source.when(f"type(value) is not {source.bind(cls)}", wrong)
        entries = [f"{key!r}: {tag!r}" for key, tag in tags]
        for field in layout.fields:
            if field.omission == "never":
                entries.append(f"{field.key!r}: {self._convert(field, field.shape)}")
        source.line(f"data = {{{', '.join(entries)}}}")
        for field in layout.fields:
            if field.omission != "never":
                self._optional(field)
        for field, gate in layout.gated:
            attribute = f"value.{field.name}"
            is_set = is_set_expression(source, field, attribute)
            fault = f"{source.bind(gated)}('this field', {gate.flags!r}).under({field.key!r})"
            source.when(f"{attribute} not in ([], ())" if field.factory is list else is_set, f"raise {fault}")
        self._extra_keys(layout, tags)
        return "data"

    def _convert(self, field: Field, shape: shapes.Shape) -> str:
        """Emit the statements for one field's value, and return the local that holds the result."""
        name = f"{field.name}_"
        with self.under(repr(field.key)):
            self.source.line(f"{name} = value.{field.name}")
            self.value(shape, name)
        return name

    def _optional(self, field: Field) -> None:
        source, shape = self.source, field.shape
        if (
            field.omission == "none"
            and isinstance(shape, shapes.Nullable)
            and not self.finder.in_place_of(shape)
        ):
            shape = shape.inner
        with source.block(f"if {is_set_expression(source, field, f'value.{field.name}')}"):
            source.line(f"data[{field.key!r}] = {self._convert(field, shape)}")

    def _extra_keys(self, layout: Layout, tags: Tags) -> None:
        source = self.source
        if layout.extra or layout.rule:
            extra = f"value.{layout.extra.name}" if layout.extra else "{}"
            declared = source.bind(layout.declared_keys(tags), "DECLARED")
            rule = source.bind(layout.rule, "RULE")
            source.line(f"data = {source.bind(write_extra_keys)}(data, {extra}, {declared}, {rule}, notes)")
        if layout.keeps_unknown:
            unknown = f"value.{UNKNOWN_SLOT}"
            source.when(f"{unknown} is not None", f"{source.bind(write_unknown)}(data, {unknown}, notes)")
