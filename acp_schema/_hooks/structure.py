"""Generates structure hooks: `hook(plain, notes)` returns a typed value or raises `Fault`."""

from typing import Any

from acp_schema._faults import gated, missing
from acp_schema._hooks import checks, unions
from acp_schema._hooks.emitter import Emitter, default_expression
from acp_schema._hooks.extra_keys import read_extra_keys
from acp_schema._hooks.overrides import fault_of
from acp_schema._hooks.recovery import recover
from acp_schema._hooks.source import Hook, Source
from acp_schema._model import markers, shapes
from acp_schema._model.shapes import Field
from acp_schema._model.tagging import Tags, tags_of
from acp_schema._model.wire import UNKNOWN_SLOT, WireObject, is_ours


class Structure(Emitter):
    prefix = "structure"
    parameter = "data"

    def integer_check(self) -> Hook:
        return checks.read_integer

    def number_check(self, name: str) -> str:
        return f"{self.source.bind(checks.read_number)}({name}, notes)"

    def note_whole(self, result: str) -> None:
        self.source.when("data", "notes.append(data)")

    def fields(self, cls: type, tags: Tags) -> str:
        return _Fields(self, cls, tags).emit()

    def choice(self, shape: shapes.Choice, name: str) -> None:
        super().choice(shape, name)
        if shape.enum:
            self.source.line(f"{name} = {self.source.bind(shape.enum)}({name})")

    def items(self, shape: shapes.Array, name: str, item: str, items: str) -> None:
        if not shape.skips_invalid:
            super().items(shape, name, item, items)
            return
        source = self.source
        source.line(f"{name}skipped = 0")
        with source.block(f"for {item} in {name}"):
            with source.block("try"):
                self.value(shape.item, item)
                source.line(f"{items}.append({item})")
            with source.block("except Fault as fault"):
                source.line(f"{source.bind(recover)}(notes, {name}, len({items}) + {name}skipped, fault)")
                source.line(f"{name}skipped += 1")

    def variants(self, classes: tuple[type, ...], name: str) -> None:
        reader = unions.variant_reader(self.finder, classes, ())
        choose = self.source.bind(reader.convert, "choose_variant")
        if isinstance(reader, unions.TaggedReader):
            self.dispatch(self.source.bind(reader.hooks, "HOOKS"), f"{name}[{reader.key!r}]", choose, name)
        else:
            self.call(choose, name)


def emit_defaults(source: Source, name: str, cls: type, without: set[str]) -> None:
    """Emit the statements that give a blank instance its defaults, but for the fields in `without`."""
    for field in shapes.fields_of(cls):
        if field.name not in without:
            source.line(f"{name}.{field.name} = {default_expression(source, field)}")
    if issubclass(cls, WireObject):
        source.line(f"{name}.{UNKNOWN_SLOT} = None")


class _Fields:
    """The body of one class's hook, where `tags` are the keys that its union has already read."""

    def __init__(self, emitter: Structure, cls: type, tags: Tags) -> None:
        self.emitter = emitter
        self.source = emitter.source
        self.cls = cls
        self.tags = tags
        self.layout = emitter.build.layout(cls)
        self.is_ours = is_ours(cls)

    def emit(self) -> str:
        source, layout = self.source, self.layout
        required = [field for field in layout.fields if field.required]
        optional = [field for field in layout.fields if not field.required]
        if not self.tags:
            self.emitter.require_object("data")
        if layout.rule:
            source.line(f"idle = {source.bind(layout.rule, 'RULE')}.idle_keys(data)")
        if self.is_ours:  # Our constructors only store their arguments, and storing them here is quicker.
            source.line(f"value = {source.blank(self.cls)}")
            emit_defaults(source, "value", self.cls, {field.name for field in required})
        else:
            source.line("arguments = {}")
        for field in required:
            self._required(field)
        if optional or layout.gated or layout.extra or layout.keeps_unknown:
            # Most objects have no optional key, and one comparison proves it.
            with source.block(f"if len(data) > {len(required) + len(self.tags)}"):
                for field in optional:
                    self._optional(field)
                self._gated()
                self._extra_keys()
        if not self.is_ours:
            source.line(f"value = {source.bind(_construct)}({source.bind(self.cls)}, arguments)")
        return "value"

    def _target(self, name: str, argument: str) -> str:
        return f"value.{name}" if self.is_ours else f"arguments[{argument!r}]"

    def _required(self, field: Field) -> None:
        source = self.source
        with source.block("try"):
            source.line(f"{field.name}_ = data[{field.key!r}]")
        with source.block("except KeyError"):
            expected = shapes.expectation(field.shape)
            source.line(f"raise {source.bind(missing)}({expected!r}, {field.key!r}) from None")
        self._field(field)

    def _optional(self, field: Field) -> None:
        applies = f" and {field.key!r} not in idle" if self.layout.rule else ""
        with self.source.block(f"if {field.key!r} in data{applies}"):
            self.source.line(f"{field.name}_ = data[{field.key!r}]")
            self._field(field)

    def _field(self, field: Field) -> None:
        source, name = self.source, f"{field.name}_"
        target = self._target(field.name, field.argument)
        shape = shapes.bare(field.shape)
        empty = "[]" if isinstance(shape, shapes.Array) else "{}"
        if field.has(markers.DefaultOnNull):
            source.when(f"{name} is None", f"{name} = {empty}")
        if not field.has(markers.DefaultOnError):
            with self.emitter.under(repr(field.key)):
                self.emitter.value(field.shape, name)
                source.line(f"{target} = {name}")
            return
        with source.block("try"):
            self.emitter.value(field.shape, name)
            source.line(f"{target} = {name}")
        with source.block("except Fault as fault"):
            source.line(f"{source.bind(recover)}(notes, data, {field.key!r}, fault)")
            if field.required:
                source.line(f"{target} = {empty}")
            elif isinstance(shape, shapes.Choice) and shape.unknown_as:
                source.when(f"type({name}) is str", f"{target} = {shape.unknown_as!r}")

    def _gated(self) -> None:
        """Report a field whose flag is off, unless it is kept among the unknown keys."""
        source = self.source
        for field, gate in () if self.layout.keeps_unknown else self.layout.gated:
            fault = f"{source.bind(gated)}('this field', {gate.flags!r})"
            report = f"{source.bind(recover)}(notes, data, {field.key!r}, {fault})"
            source.when(f"data.get({field.key!r}) is not None", report)

    def _extra_keys(self) -> None:
        source, layout = self.source, self.layout
        if not (layout.extra or layout.keeps_unknown):
            return
        # A root's own tags may be there or not, and are not unknown.
        tags = tags_of(self.cls) if self.emitter.is_root else self.tags
        declared = source.bind(layout.declared_keys(tags), "DECLARED")
        if layout.rule:
            declared += ".difference(idle)"
        source.line(f"extra = {source.bind(read_extra_keys)}(data, {declared}, notes)")
        unknown = f"{self._target(UNKNOWN_SLOT, UNKNOWN_SLOT)} = extra"
        if not layout.extra:
            source.when("extra", unknown)
            return
        condition = f"{source.bind(layout.rule, 'RULE')}.takes_extra_keys(data)" if layout.rule else "extra"
        source.when(condition, f"{self._target(layout.extra.name, layout.extra.argument)} = extra")
        if layout.rule and layout.keeps_unknown:
            with source.block("elif extra"):
                source.line(unknown)


def _construct(cls: type, arguments: dict[str, Any]) -> Any:
    try:
        return cls(**arguments)
    except Exception as error:  # A user's validator or factory may raise anything, and `receive` must not.
        raise fault_of(error, cls.__name__) from None
