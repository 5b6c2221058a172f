"""The one reading of the declarations, which the hooks and the schema export share.

Shapes know nothing of feature sets: gates are recorded here and applied by each build.
"""

from __future__ import annotations

from collections import abc
from enum import Enum, EnumType
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NewType,
    TypeAlias,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import attrs

from acp_schema._errors import UsageError
from acp_schema._model import markers
from acp_schema._model.markers import Marker, Requires
from acp_schema._model.wire import UNKNOWN_SLOT, markers_of


@attrs.frozen
class _Spelt:
    spellings: tuple[Any, ...] = attrs.field(default=(), eq=False, kw_only=True)
    """The annotations that stand for this shape, outermost first. A user may register a hook for any."""


@attrs.frozen
class Scalar(_Spelt):
    """A string, a boolean or a double."""

    kind: type


@attrs.frozen
class Integer(_Spelt):
    range: markers.Range


@attrs.frozen
class Choice(_Spelt):
    """An enum of strings. `enum` is the class of its members, if they are not plain strings."""

    values: tuple[str, ...]
    open: bool = False
    unknown_as: str | None = None
    enum: type[Enum] | None = None


@attrs.frozen
class Free(_Spelt):
    """Any JSON, or with `object_only` any JSON object. The schema lists the classes in `known`."""

    object_only: bool = False
    known: tuple[type, ...] = ()


@attrs.frozen
class Array(_Spelt):
    item: Shape
    skips_invalid: bool = False


@attrs.frozen
class Map(_Spelt):
    value: Shape


@attrs.frozen
class Object(_Spelt):
    cls: type


@attrs.frozen
class Variants(_Spelt):
    """A union of classes."""

    classes: tuple[type, ...]


@attrs.frozen
class Alternatives(_Spelt):
    """Any other union. The first member that fits wins."""

    members: tuple[Shape, ...]


@attrs.frozen
class Nullable(_Spelt):
    inner: Shape


@attrs.frozen
class Marked(_Spelt):
    """A shape with a name, a length or something else that the schema says of it."""

    inner: Shape
    marker: Marker


@attrs.frozen
class Foreign(_Spelt):
    """A type that we do not know, which is left to cattrs."""


Shape: TypeAlias = (
    Scalar
    | Integer
    | Choice
    | Free
    | Array
    | Map
    | Object
    | Variants
    | Alternatives
    | Nullable
    | Marked
    | Foreign
)


@attrs.frozen(eq=False)
class Field:
    name: str
    key: str
    shape: Shape
    default: Any
    """As attrs has it: `attrs.NOTHING`, a `Factory` or a value."""
    argument: str
    """The name of the constructor's parameter."""
    markers: tuple[Any, ...]

    def has(self, switch: Marker) -> bool:
        return switch in self.markers

    @property
    def required(self) -> bool:
        return self.default is attrs.NOTHING or self.has(markers.Required)

    @property
    def gate(self) -> Requires | None:
        return next((marker for marker in self.markers if isinstance(marker, Requires)), None)

    @property
    def factory(self) -> Any:
        return getattr(self.default, "factory", None)

    @property
    def omission(self) -> Literal["never", "unset", "none", "empty", "implied"]:
        """When the key is left off the wire."""
        if self.required or self.has(markers.AlwaysWritten):
            return "never"
        if self.default is markers.UNSET:
            return "unset"
        if self.default is None:
            return "none"
        if isinstance(self.default, markers.Implied):
            return "implied"
        return "empty" if self.factory in (list, dict) else "never"


def bare(shape: Shape) -> Shape:
    """A shape without its markers and its nullability."""
    while isinstance(shape, Marked | Nullable):
        shape = shape.inner
    return shape


def shape_of(annotation: Any) -> Shape:
    if get_origin(annotation) is Annotated:
        base, *found = get_args(annotation)
        shape = shape_of(base)
        is_users = False
        for count, marker in enumerate(found, 1):
            shape = _mark(shape, marker)
            is_users = is_users or not isinstance(marker, Marker)
            if is_users or isinstance(marker, markers.Named):  # `Annotated` flattens: an alias may end here.
                shape = _spelt(shape, Annotated[(base, *found[:count])])
        return shape
    if isinstance(annotation, type) and attrs.has(annotation):
        return Object(annotation)
    return _spelt(_plain_shape(annotation), annotation)


def _spelt(shape: Shape, annotation: Any) -> Shape:
    try:
        hash(annotation)
    except TypeError:  # `Annotated` may hold anything, and cattrs looks hooks up by hash.
        return shape
    if annotation in shape.spellings:
        return shape
    return attrs.evolve(shape, spellings=(annotation, *shape.spellings))


def _plain_shape(annotation: Any) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any or annotation is object:
        return Free()
    if annotation in (str, bool, float):
        return Scalar(annotation)
    if annotation is int:
        return Integer(markers.INT64)
    if isinstance(annotation, NewType):
        return shape_of(annotation.__supertype__)
    if _is_type_statement(annotation) and not _refers_to_itself(annotation):
        return shape_of(annotation.__value__)
    if origin in (Union, UnionType):
        return _union([member for member in arguments if member is not markers.Unset])
    if origin is Literal and all(type(value) is str for value in arguments):
        return Choice(arguments)
    if (origin or annotation) in (list, abc.Sequence):
        return Array(shape_of(arguments[0] if arguments else Any))
    if (origin or annotation) in (dict, abc.Mapping) and (not arguments or arguments[0] is str):
        value = shape_of(arguments[1] if arguments else Any)
        return Free(object_only=True) if value == Free() else Map(value)
    if isinstance(annotation, EnumType):
        enum = cast(type[Enum], annotation)
        values = tuple(member.value for member in enum)
        if all(type(value) is str for value in values):
            return Choice(values, enum=enum)
    return Foreign(spellings=(annotation,))


def _is_type_statement(annotation: Any) -> bool:
    """From Python 3.12."""
    return get_origin(annotation) is None and hasattr(annotation, "__value__")


def _refers_to_itself(alias: Any) -> bool:
    """Such an alias has no finite shape, so it is left to cattrs, which unfolds it a level at a time."""
    seen, waiting = set(), [alias.__value__]
    while waiting:
        part = waiting.pop()
        if not _is_type_statement(part):
            waiting += get_args(part)
        elif part not in seen:
            seen.add(part)
            waiting.append(part.__value__)
    return alias in seen


def _union_of(members: abc.Iterable[Any]) -> Any:
    return Union[tuple(members)]  # noqa: UP007 - `|` does not take every annotation.


def _union(members: list[Any]) -> Shape:
    if len(members) == 1:
        return shape_of(members[0])
    if NoneType in members:
        return Nullable(shape_of(_union_of(member for member in members if member is not NoneType)))
    classes = [member for member in members if isinstance(member, type) and attrs.has(member)]
    if len(classes) > 1:  # They stay together, since their tags tell them apart.
        others = tuple(shape_of(member) for member in members if member not in classes)
        variants = Variants(tuple(classes), spellings=(_union_of(classes),))
        return Alternatives((variants, *others)) if others else variants
    shapes = tuple(map(shape_of, members))
    if members[1:] == [markers.Custom] and isinstance(shapes[0], Choice):
        return attrs.evolve(shapes[0], open=True)
    return Alternatives(shapes)


def _mark(shape: Shape, marker: Any) -> Shape:
    match shape, marker:
        case Nullable(inner) | Marked(inner), markers.SkipInvalidItems:
            return attrs.evolve(shape, inner=_mark(inner, marker))
        case Array(), markers.SkipInvalidItems:
            return attrs.evolve(shape, skips_invalid=True)
        case Integer(), markers.Range():
            return attrs.evolve(shape, range=marker)
        case Choice(), markers.UnknownAs():
            return attrs.evolve(shape, unknown_as=marker.value)
        case Free(), markers.KnownForms():
            return Marked(Free(known=tuple(filter(attrs.has, marker.forms))), marker)
        case _, markers.Named() | markers.Length() | markers.SchemaOnly() | markers.KnownForms():
            return Marked(shape, marker)
    return shape


@cache
def fields_of(cls: type) -> tuple[Field, ...]:
    """A class's fields in the order that they are written: the required first, and `_meta` last."""
    try:
        hints = get_type_hints(cls, include_extras=True)
    except NameError as error:
        if any(isinstance(attribute.type, str) for attribute in attrs.fields(cls)):
            raise UsageError(f"in {cls.__name__}, {error}; call attrs.resolve_types on it first") from None
        hints = {}
    fields = [
        _field(attribute, hints.get(attribute.name, attribute.type or Any))
        for attribute in attrs.fields(cls)
        if attribute.init and attribute.name != UNKNOWN_SLOT
    ]
    if len({field.key for field in fields}) < len(fields):
        raise UsageError(f"two fields of {cls.__name__} have the same JSON key")
    return tuple(sorted(fields, key=lambda field: (not field.required, field.key == "_meta")))


def _field(attribute: attrs.Attribute[Any], annotation: Any) -> Field:
    found = _field_markers(annotation)
    keys = (marker.key for marker in found if isinstance(marker, markers.WireName))
    key = next(keys, None) or _camel_case(attribute.name)
    shape = shape_of(annotation)
    if markers.NotNull in found and isinstance(shape, Nullable):
        shape = shape.inner
    field = Field(attribute.name, key, shape, attribute.default, attribute.alias or attribute.name, found)
    can_be_empty = isinstance(bare(shape), Array | Map) or bare(shape) == Free(object_only=True)
    if field.has(markers.DefaultOnNull) and not can_be_empty:
        raise UsageError(f"the field {field.name!r} is marked DefaultOnNull, but is no list or dict")
    if field.has(markers.DefaultOnError) and field.required and not can_be_empty:
        raise UsageError(f"the field {field.name!r} is marked DefaultOnError, but has no default")
    return field


def _field_markers(annotation: Any) -> tuple[Any, ...]:
    """The markers of `Annotated[X | None, ...]` and of `Annotated[X, ...] | None` alike."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return (*arguments[1:], *_field_markers(arguments[0]))
    if origin in (Union, UnionType):
        return tuple(marker for member in arguments for marker in _field_markers(member))
    return ()


def _camel_case(name: str) -> str:
    first, *others = name.strip("_").split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


def unmet_gate(cls: type, features: frozenset[str]) -> Requires | None:
    return next((gate for gate in markers_of(cls, Requires) if not gate.met_by(features)), None)


def parts_of(shape: Shape, skip: abc.Callable[[Shape], object] | None = None) -> abc.Iterator[Shape]:
    """A shape and all that it is made of, down to its classes. `skip` leaves out a part with its own."""
    if skip and skip(shape):
        return
    yield shape
    match shape:
        case Variants(classes):
            yield from map(Object, classes)
        case Array(inner) | Map(inner) | Nullable(inner) | Marked(inner):
            yield from parts_of(inner, skip)
        case Alternatives(members):
            for member in members:
                yield from parts_of(member, skip)


def classes_in(shape: Shape) -> abc.Iterator[type]:
    """The classes that a shape holds directly."""
    return (part.cls for part in parts_of(shape) if isinstance(part, Object))


def classes_of(annotation: Any) -> list[type]:
    """The class that a type is, or those of its union. Any other type has none."""
    shape = bare(shape_of(annotation))
    return list(classes_in(shape)) if isinstance(shape, Object | Variants) else []


def reachable_from(cls: type) -> set[type]:
    """The classes that can occur at any depth inside a value of `cls`."""
    found: set[type] = set()
    waiting = [cls]
    while waiting:
        held = {child for field in fields_of(waiting.pop()) for child in classes_in(field.shape)}
        waiting += held - found
        found |= held
    return found


def expectation(shape: Shape) -> str:
    """What a shape accepts, in the words of an error message."""
    match shape:
        case Scalar(kind):
            return {str: "a string", bool: "a boolean", float: "a number"}[kind]
        case Integer():
            return "an integer"
        case Choice(open=True):
            return "a string"
        case Choice(values):
            return one_of(values)
        case Free(object_only=False) | Foreign():
            return "a value"
        case Array():
            return "an array"
        case Alternatives(members):
            return " or ".join(dict.fromkeys(map(expectation, members)))
        case Nullable(inner) | Marked(inner):
            return expectation(inner)
    return "an object"


def one_of(values: abc.Iterable[str]) -> str:
    return f"one of {', '.join(map(repr, values))}"
