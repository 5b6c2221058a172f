"""Generates structure hooks: `hook(plain, notes)` returns a typed value or raises `Fault`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from acp_schema._codec.reading import UNBOUNDED
from acp_schema._faults import Fault, missing, quote
from acp_schema._hooks import checks, unions
from acp_schema._hooks.emitter import Emitter, default_expression
from acp_schema._hooks.extra_keys import read_leftovers
from acp_schema._hooks.recovery import recover
from acp_schema._hooks.source import Hook
from acp_schema._model import markers, shapes
from acp_schema._model.shapes import Field
from acp_schema._model.tagging import Tags
from acp_schema._model.wire import UNKNOWN_SLOT, WireObject, is_ours

if TYPE_CHECKING:
    from acp_schema._codec.build import Build


class Structure(Emitter):
    prefix = "structure"
    other_parameters = ", notes"

    def integer_check(self) -> Hook:
        return checks.read_integer

    def choice(self, shape: shapes.Choice, name: str) -> None:
        super().choice(shape, name)
        if shape.enum:
            self.source.line(f"{name} = {self.source.bind(shape.enum)}({name})")

    def free(self, shape: shapes.Free, name: str) -> None:
        note = f"notes.append({name})"
        if shape.object_only:
            self.source.line(note)
        else:
            self.source.when(f"type({name}) is not str", note)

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

    def inline(self, cls: type, name: str) -> None:
        result = ObjectStructure(self.build, cls, (), name, self).emit()
        self.source.line(f"{name} = {result}")

    def object(self, cls: type, name: str) -> None:
        make = partial(self.build.object_reader, cls, ())
        self.call(self.source.bind_lazily(make, f"structure_{cls.__name__}"), name)

    def variants(self, classes: tuple[type, ...], name: str) -> None:
        reader = self.build.variant_reader(classes, ())
        choose = self.source.bind(reader.read, "choose_variant")
        if isinstance(reader, unions.TaggedReader):
            self.dispatch(self.source.bind(reader.hooks, "HOOKS"), f"{name}[{reader.key!r}]", choose, name)
        else:
            self.call(choose, name)

    def first_fit(self, shape: shapes.Alternatives) -> Hook:
        return unions.FirstFit(shape, self.build.shape_reader).read


class ObjectStructure(Structure):
    """The hook of one class, where `tags` are the keys that its union has already read."""

    def __init__(
        self, build: Build, cls: type, tags: Tags, data: str = "data", host: Emitter | None = None
    ) -> None:
        super().__init__(build, cls.__name__, data, host)
        self.cls = cls
        self.tags = tags
        self.layout = build.layout(cls)
        self.direct = _can_skip_constructor(cls)
        self.data, self.result, self.idle = data, f"{self.local}value", f"{self.local}idle"

    def emit(self) -> str:
        """Emit the statements, and return the expression of the typed value."""
        source, layout, data = self.source, self.layout, self.data
        if not self.tags:
            self.require_object(data)
        if not is_ours(self.cls) and self.cls in shapes.reachable_from(self.cls):
            source.line(f"notes.append({source.bind(UNBOUNDED, 'UNBOUNDED')})")
        if layout.rule:
            source.line(f"{self.idle} = {source.bind(layout.rule, 'RULE')}.idle_keys({data})")
        self._start_value()
        required = [field for field in layout.fields if field.required]
        optional = [field for field in layout.fields if not field.required]
        for field in required:
            self._required(field)
        if optional or layout.extra or layout.keeps_unknown:
            # Most objects have no optional key, and one comparison proves it.
            with source.block(f"if len({data}) > {len(required) + len(self.tags)}"):
                for field in optional:
                    self._optional(field)
                self._leftovers()
        return (
            self.result if self.direct else f"{source.bind(_construct)}({source.bind(self.cls)}, arguments)"
        )

    def _start_value(self) -> None:
        source = self.source
        if not self.direct:
            source.line("arguments = {}")
            return
        source.line(f"{self.result} = {source.blank(self.cls)}")
        for field in shapes.fields_of(self.cls):
            if not field.required or field not in self.layout.fields:
                source.line(f"{self.result}.{field.name} = {default_expression(source, field)}")
        if issubclass(self.cls, WireObject):
            source.line(f"{self.result}.{UNKNOWN_SLOT} = None")

    def _target(self, name: str, argument: str) -> str:
        return f"{self.result}.{name}" if self.direct else f"arguments[{argument!r}]"

    def _required(self, field: Field) -> None:
        source = self.source
        with source.block("try"):
            source.line(f"{self.local}{field.name}_ = {self.data}[{field.key!r}]")
        with source.block("except KeyError"):
            expected = shapes.expectation(field.shape)
            source.line(f"raise {source.bind(missing)}({expected!r}, {field.key!r}) from None")
        self._field(field)

    def _optional(self, field: Field) -> None:
        applies = f" and {field.key!r} not in {self.idle}" if self.layout.rule else ""
        with self.source.block(f"if {field.key!r} in {self.data}{applies}"):
            self.source.line(f"{self.local}{field.name}_ = {self.data}[{field.key!r}]")
            self._field(field)

    def _field(self, field: Field) -> None:
        source, name = self.source, f"{self.local}{field.name}_"
        target = self._target(field.name, field.argument)
        shape = shapes.bare(field.shape)
        empty = "[]" if isinstance(shape, shapes.Array) else "{}"
        if field.has(markers.DefaultOnNull):
            source.when(f"{name} is None", f"{name} = {empty}")
        if not field.has(markers.DefaultOnError):
            with self.under(repr(field.key)):
                self.value(field.shape, name)
                source.line(f"{target} = {name}")
            return
        with source.block("try"):
            self.value(field.shape, name)
            source.line(f"{target} = {name}")
        with source.block("except Fault as fault"):
            source.line(f"{source.bind(recover)}(notes, {self.data}, {field.key!r}, fault)")
            if field.required:
                source.line(f"{target} = {empty}")
            elif isinstance(shape, shapes.Choice) and shape.unknown_as:
                source.when(f"type({name}) is str", f"{target} = {shape.unknown_as!r}")

    def _leftovers(self) -> None:
        source, layout, data = self.source, self.layout, self.data
        if not (layout.extra or layout.keeps_unknown):
            return
        declared = source.bind(layout.declared_keys(self.tags), "DECLARED")
        if layout.rule:
            declared += f".difference({self.idle})"
        source.line(f"leftovers = {source.bind(read_leftovers)}({data}, {declared}, notes)")
        unknown = f"{self._target(UNKNOWN_SLOT, UNKNOWN_SLOT)} = leftovers"
        if not layout.extra:
            source.when("leftovers", unknown)
            return
        condition = (
            f"{source.bind(layout.rule, 'RULE')}.takes_extra_keys({data})" if layout.rule else "leftovers"
        )
        source.when(condition, f"{self._target(layout.extra.name, layout.extra.argument)} = leftovers")
        if layout.rule and layout.keeps_unknown:
            with source.block("elif leftovers"):
                source.line(unknown)


def _can_skip_constructor(cls: Any) -> bool:
    """Whether storing to the attributes is all that the constructor would do."""
    return (
        cls.__setattr__ is object.__setattr__
        and not any(hasattr(cls, f"__attrs_{step}__") for step in ("pre_init", "post_init", "init"))
        and all(
            field.init
            and not (field.validator or field.converter or getattr(field.default, "takes_self", False))
            for field in attrs.fields(cls)
        )
    )


def _construct(cls: type, arguments: dict[str, Any]) -> Any:
    try:
        return cls(**arguments)
    except Exception as error:  # A user's validator may raise anything, and `receive` must not.
        reason = error.args[0] if error.args else type(error).__name__
        raise Fault(f"refused by {cls.__name__}: {quote(str(reason), 200)}") from None
