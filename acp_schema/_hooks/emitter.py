"""Emits the statements that check one value and convert it in place.

Most checks are the same in both directions, and are written here. `structure` and `unstructure`
add what differs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from acp_schema._faults import Fault, mismatch
from acp_schema._hooks import checks
from acp_schema._hooks.source import Hook, Source
from acp_schema._model import shapes
from acp_schema._model.markers import UNSET, Length
from acp_schema._model.shapes import Shape
from acp_schema._model.wire import is_ours

if TYPE_CHECKING:
    from acp_schema._codec.build import Build

# CPython compares small integers faster, and nearly all are small.
_LARGEST_SMALL_INTEGER = 2**30 - 1


def default_expression(source: Source, field: shapes.Field) -> str:
    """Source text that gives a field's default, a fresh one where it comes from a factory."""
    if field.factory in (list, dict):
        return repr(field.factory())
    if field.factory:
        return f"{source.bind(field.factory, f'new_{field.name}')}()"
    if field.default is None or type(field.default) is bool:
        return repr(field.default)
    return source.bind(field.default, "UNSET" if field.default is UNSET else f"DEFAULT_{field.name.upper()}")


class Emitter(ABC):
    prefix: str
    """What the names of this direction's hooks start with."""
    other_parameters: str
    """What follows the value in a hook's signature."""

    def __init__(self, build: Build, subject: str, parameter: str, host: Emitter | None = None) -> None:
        """With a `host`, the statements go into its hook, where the value is in the local `parameter`."""
        self.build = build
        self.source: Source = (
            host.source if host else Source(f"{self.prefix}_{subject}", parameter + self.other_parameters)
        )
        self.source.bind(Fault)
        self.local = f"{parameter}_" if host else ""
        """What the names of this emitter's own locals start with."""

    def finish(self, result: str) -> Hook:
        self.source.line(f"return {result}")
        return self.source.compile(self.build.label)

    def value(self, shape: Shape, name: str) -> None:
        source, bind = self.source, self.source.bind
        match shape:
            case shapes.Scalar(kind) if kind is bool:
                source.when(f"type({name}) is not bool", f"raise {bind(mismatch)}('a boolean', {name})")
            case shapes.Scalar(kind) if kind is float:
                limit = checks.LARGEST_DOUBLE
                unusual = f"type({name}) is not float or not {-limit} <= {name} <= {limit}"
                source.when(unusual, f"{name} = {bind(checks.as_number)}({name})")
            case shapes.Scalar() | shapes.Choice(open=True):
                source.when(f"type({name}) is not str", f"{name} = {bind(checks.as_string)}({name})")
            case shapes.Integer(bounds):
                low, high = max(bounds.low, 0), min(bounds.high, _LARGEST_SMALL_INTEGER)
                check = f"{bind(self.integer_check())}({name}, {bind(bounds, bounds.width.upper())})"
                source.when(f"type({name}) is not int or not {low} <= {name} <= {high}", f"{name} = {check}")
            case shapes.Choice():
                self.choice(shape, name)
            case shapes.Free():
                if shape.object_only:
                    self.require_object(name)
                self.free(shape, name)
            case shapes.Array():
                self._array(shape, name)
            case shapes.Map():
                self._map(shape, name)
            case shapes.Nullable(inner):
                if inner == shapes.Free():
                    self.value(inner, name)
                else:
                    with source.block(f"if {name} is not None"):
                        self.value(inner, name)
            case shapes.Marked(inner, marker):
                self.value(inner, name)
                if isinstance(marker, Length):
                    source.line(f"{bind(checks.check_length)}({name}, {bind(marker, 'LENGTH')})")
            case shapes.Object(cls) if not self.local and is_ours(cls) and self.build.has(cls):
                self.inline(cls, name)
            case shapes.Object(cls):
                self.object(cls, name)
            case shapes.Variants(classes):
                self.variants(classes, name)
            case shapes.Alternatives():
                self.call(bind(self.first_fit(shape), "first_fit"), name)

    def call(self, hook: str, name: str) -> None:
        self.source.line(f"{name} = {hook}({name}{self.other_parameters})")

    def dispatch(self, table: str, selector: str, otherwise: str, name: str) -> None:
        """Call the hook that `table` has for the value. `otherwise` fills the table, or refuses."""
        with self.source.block("try"):
            self.source.line(f"hook = {table}[{selector}]")
        with self.source.block("except (LookupError, TypeError)"):
            self.source.line(f"hook = {otherwise}")
        self.call("hook", name)

    @contextmanager
    def under(self, step: str) -> Iterator[None]:
        """Add `step` to the path of any fault in the statements that are emitted inside."""
        with self.source.block("try"):
            yield
        with self.source.block("except Fault as fault"):
            self.source.line(f"fault.under({step})")
            self.source.line("raise")

    def require_object(self, name: str) -> None:
        self.source.when(
            f"type({name}) is not dict", f"{name} = {self.source.bind(checks.as_object)}({name})"
        )

    def choice(self, shape: shapes.Choice, name: str) -> None:
        bind = self.source.bind
        members = bind(frozenset(shape.values), "MEMBERS")
        check = f"{name} = {bind(checks.as_member)}({name}, {bind(shape, 'CHOICE')})"
        self.source.when(f"type({name}) is not str or {name} not in {members}", check)

    def _array(self, shape: shapes.Array, name: str) -> None:
        self.source.when(f"type({name}) is not list", f"{name} = {self.source.bind(checks.as_array)}({name})")
        self.source.line(f"{name}items = []")
        self.items(shape, name, f"{name}item", f"{name}items")
        self.source.line(f"{name} = {name}items")

    def items(self, shape: shapes.Array, name: str, item: str, items: str) -> None:
        with self.under(f"len({items})"), self.source.block(f"for {item} in {name}"):
            self.value(shape.item, item)
            self.source.line(f"{items}.append({item})")

    def _map(self, shape: shapes.Map, name: str) -> None:
        source = self.source
        key, item, items = f"{name}key", f"{name}item", f"{name}items"
        self.require_object(name)
        source.line(f"{items} = {{}}")
        with source.block(f"for {key}, {item} in {name}.items()"):
            source.when(f"type({key}) is not str", f"{key} = {source.bind(checks.as_key)}({key})")
            with self.under(key):
                self.value(shape.value, item)
            source.line(f"{items}[{key}] = {item}")
        source.line(f"{name} = {items}")

    @abstractmethod
    def integer_check(self) -> Hook: ...
    @abstractmethod
    def free(self, shape: shapes.Free, name: str) -> None: ...
    @abstractmethod
    def inline(self, cls: type, name: str) -> None: ...
    @abstractmethod
    def object(self, cls: type, name: str) -> None: ...
    @abstractmethod
    def variants(self, classes: tuple[type, ...], name: str) -> None: ...
    @abstractmethod
    def first_fit(self, shape: shapes.Alternatives) -> Hook: ...
