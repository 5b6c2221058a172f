"""Emits the statements that check one value and convert it in place.

Most checks are the same in both directions, and are written here. `structure` and `unstructure`
add what differs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from acp_schema._faults import Fault, mismatch
from acp_schema._hooks import checks, unions
from acp_schema._hooks.finder import Finder
from acp_schema._hooks.source import Hook, Source
from acp_schema._json.reading import FIRST_ROUNDED
from acp_schema._model import shapes
from acp_schema._model.markers import UNSET, Length
from acp_schema._model.shapes import Shape
from acp_schema._model.tagging import Tags
from acp_schema._model.wire import is_ours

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


def is_protocols_own(shape: Shape) -> bool:
    """Whether this is one of the protocol's classes or unions, whose depth and keys are known."""
    shape = shapes.bare(shape)
    return isinstance(shape, shapes.Object | shapes.Variants) and all(map(is_ours, shapes.classes_in(shape)))


class Emitter(ABC):
    """Generates one hook. A root's value is a whole payload, and is inside no other hook's."""

    prefix: str
    """What the names of this direction's hooks start with."""
    parameter: str

    def __init__(self, finder: Finder, subject: str, *, is_root: bool) -> None:
        self.finder = finder
        self.build = finder.build
        self.is_root = is_root
        self.source = Source(f"{self.prefix}_{subject}", f"{self.parameter}, notes")
        self.source.bind(Fault)

    def value_hook(self, shape: Shape) -> Hook:
        self.source.line(f"item = {self.parameter}")
        self.value(shape, "item")
        return self._finish(shape, "item")

    def class_hook(self, cls: type, tags: Tags) -> Hook:
        """`tags` are the keys that stand beside the fields."""
        return self._finish(shapes.Object(cls), self.fields(cls, tags))

    def _finish(self, shape: Shape, result: str) -> Hook:
        if self.is_root and not is_protocols_own(shape):
            self.note_whole(result)
        self.source.line(f"return {result}")
        return self.source.compile(self.build.label)

    def value(self, shape: Shape, name: str) -> None:
        source, bind = self.source, self.source.bind
        if registered := self.finder.in_place_of(shape):
            self.call(bind(registered, "registered_hook"), name)
            return
        match shape:
            case shapes.Scalar(kind) if kind is bool:
                source.when(f"type({name}) is not bool", f"raise {bind(mismatch)}('a boolean', {name})")
            case shapes.Scalar(kind) if kind is float:
                unusual = f"type({name}) is not float or not {-FIRST_ROUNDED} < {name} < {FIRST_ROUNDED}"
                source.when(unusual, f"{name} = {self.number_check(name)}")
            case shapes.Scalar() | shapes.Choice(open=True):
                self.string(name)
            case shapes.Integer(bounds):
                low, high = max(bounds.low, 0), min(bounds.high, _LARGEST_SMALL_INTEGER)
                check = f"{bind(self.integer_check())}({name}, {bind(bounds, bounds.width.upper())})"
                source.when(f"type({name}) is not int or not {low} <= {name} <= {high}", f"{name} = {check}")
            case shapes.Choice():
                self.choice(shape, name)
            case shapes.Free():
                self.free(shape, name)
            case shapes.Array():
                self.array(shape, name)
            case shapes.Map():
                self.map(shape, name)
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
            case shapes.Object(cls):
                make = partial(self.finder.for_class, cls, ())
                self.call(source.bind_lazily(make, f"{self.prefix}_{cls.__name__}"), name)
            case shapes.Variants(classes):
                self.variants(classes, name)
            case shapes.Alternatives():
                self.call(bind(unions.FirstFit(self.finder, shape).convert, "first_fit"), name)

    def call(self, hook: str, name: str) -> None:
        self.source.line(f"{name} = {hook}({name}, notes)")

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

    def free(self, shape: shapes.Free, name: str) -> None:
        if shape.object_only:
            self.require_object(name)
            self.source.line(f"notes.append({name})")
        else:
            self.source.when(self.is_no_ordinary_string(name), f"notes.append({name})")

    def is_no_ordinary_string(self, name: str) -> str:
        return f"type({name}) is not str"

    def string(self, name: str) -> None:
        self.source.when(f"type({name}) is not str", f"{name} = {self.source.bind(checks.as_string)}({name})")

    def choice(self, shape: shapes.Choice, name: str) -> None:
        bind = self.source.bind
        members = bind(frozenset(shape.values), "MEMBERS")
        check = f"{name} = {bind(checks.as_member)}({name}, {bind(shape, 'CHOICE')})"
        self.source.when(f"type({name}) is not str or {name} not in {members}", check)

    def array(self, shape: shapes.Array, name: str) -> None:
        self.source.when(f"type({name}) is not list", f"{name} = {self.source.bind(checks.as_array)}({name})")
        self.source.line(f"{name}items = []")
        self.items(shape, name, f"{name}item", f"{name}items")
        self.source.line(f"{name} = {name}items")

    def items(self, shape: shapes.Array, name: str, item: str, items: str) -> None:
        with self.under(f"len({items})"), self.source.block(f"for {item} in {name}"):
            self.value(shape.item, item)
            self.source.line(f"{items}.append({item})")

    def map(self, shape: shapes.Map, name: str) -> None:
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
    def number_check(self, name: str) -> str: ...
    @abstractmethod
    def variants(self, classes: tuple[type, ...], name: str) -> None: ...
    @abstractmethod
    def fields(self, cls: type, tags: Tags) -> str:
        """Emit the body of a class's hook, and return the local that holds the result."""

    @abstractmethod
    def note_whole(self, result: str) -> None:
        """Note all of a user's payload as free-form, since nothing bounds its depth or its keys."""
