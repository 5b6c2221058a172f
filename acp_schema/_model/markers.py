"""The vocabulary that wire types are declared in.

Markers only describe. The codec reads them to generate its hooks and its JSON Schema.
"""

from collections.abc import Collection
from enum import Enum
from typing import Annotated, Any, Final, Literal, NewType, TypeAlias, TypeVar

T = TypeVar("T")


class Unset(Enum):
    """The type of `UNSET`."""

    # orjson writes an enum as its value, so this one has a value that cannot be written.
    UNSET = object()

    def __repr__(self) -> str:
        return "UNSET"

    def __bool__(self) -> Literal[False]:
        return False

    def __reduce_ex__(self, protocol: object) -> Any:
        return "UNSET"


UNSET: Final = Unset.UNSET
"""A patch field that was left out, as opposed to `None`, which clears the stored value."""

Custom = NewType("Custom", str)
"""Marks a string as a deliberate value of an open enum, such as `Custom("_acme/prepend")`."""


class Implied(str):
    """A default that the protocol implies. It reads as its string, and is never written."""

    __slots__ = ()


class Marker:
    """The base of everything that can annotate a field or a class."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"


class Switch(Marker):
    """A marker that takes no arguments."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


# On fields.

DefaultOnError: Final = Switch("DefaultOnError")
"""A malformed value gives way to the field's default."""

SkipInvalidItems: Final = Switch("SkipInvalidItems")
"""A malformed item is left out of the list."""

DefaultOnNull: Final = Switch("DefaultOnNull")
"""`null` is read as an empty list or map."""

Required: Final = Switch("Required")
"""The key must be on the wire, although the constructor has a default for it."""

AlwaysWritten: Final = Switch("AlwaysWritten")
"""An optional list or map is written even when it is empty."""

NotNull: Final = Switch("NotNull")
"""`None` stands for a missing key, and `null` is not a legal value."""

ExtraKeys: Final = Switch("ExtraKeys")
"""The field holds all the keys of the object that no other field declares."""


class WireName(Marker):
    """The JSON key of a field, where it is not the field's name in camelCase."""

    def __init__(self, key: str) -> None:
        self.key = key


class Requires(Marker):
    """The field or class exists only in builds that have at least one of these flags."""

    def __init__(self, *flags: str) -> None:
        self.flags = flags

    def met_by(self, features: frozenset[str]) -> bool:
        return not features.isdisjoint(self.flags)


# On values.


class Named(Marker):
    """The name under which a type alias appears in the schema's `$defs`."""

    def __init__(self, name: str) -> None:
        self.name = name


class Range(Marker):
    """The enforced bounds of an integer, with the schema's name for its width."""

    def __init__(self, width: str, low: int, high: int) -> None:
        self.width = width
        self.low = low
        self.high = high


class Length(Marker):
    """The enforced length of a string or a list."""

    def __init__(self, low: int, high: int | None = None) -> None:
        self.low = low
        self.high = high


class UnknownAs(Marker):
    """The member that an unknown string is read as, in an enum that is otherwise closed."""

    def __init__(self, value: str) -> None:
        self.value = value


class SchemaOnly(Marker):
    """JSON Schema keywords that are exported and not enforced."""

    def __init__(self, **keywords: Any) -> None:
        self.keywords = keywords


class KnownForms(Marker):
    """The values or types that the schema lists for something that accepts others too.

    A form is a type, or a constant paired with its gate.
    """

    def __init__(self, *forms: Any) -> None:
        self.forms = forms


# On classes.

Inline: Final = Switch("Inline")
"""The variant has no entry in `$defs`. The schema spells it out inside its union."""

Shared: Final = Switch("Shared")
"""The base of a union's variants. The schema puts its fields on the union."""


class Tag(Marker):
    """The key and the value that select this class within a union."""

    def __init__(self, key: str, value: str) -> None:
        self.key = key
        self.value = value


class OtherTag(Marker):
    """The class is its union's catch-all: it takes any string at `key` that no other variant owns."""

    def __init__(self, key: str) -> None:
        self.key = key


class NoTag(Marker):
    """The class is the variant that is chosen when `key` is missing, and is written without it.

    It also takes the tags in `also`, or with `any_tag` every value that no other variant owns.
    With `rescues`, it is tried when the variant that owns the tag fails.
    """

    def __init__(
        self, key: str, *, also: Collection[str] = (), any_tag: bool = False, rescues: bool = False
    ) -> None:
        self.key = key
        self.also = also
        self.any_tag = any_tag
        self.rescues = rescues


# Shorthands.

Lenient: TypeAlias = Annotated[T, DefaultOnError]
Sifted: TypeAlias = Annotated[T, SkipInvalidItems]
NullAsEmpty: TypeAlias = Annotated[T, DefaultOnNull]
Patch: TypeAlias = T | Unset | None

JsonObject: TypeAlias = dict[str, Any]
"""An object of free-form JSON."""
Extra: TypeAlias = Annotated[JsonObject, ExtraKeys]

INT64: Final = Range("int64", -(2**63), 2**63 - 1)
Int32: TypeAlias = Annotated[int, Range("int32", -(2**31), 2**31 - 1)]
Int64: TypeAlias = Annotated[int, INT64]
UInt32: TypeAlias = Annotated[int, Range("uint32", 0, 2**32 - 1)]
UInt64: TypeAlias = Annotated[int, Range("uint64", 0, 2**64 - 1)]

Uri: TypeAlias = Annotated[str, SchemaOnly(format="uri")]
DateTime: TypeAlias = Annotated[str, SchemaOnly(format="date-time")]
Base64: TypeAlias = Annotated[str, SchemaOnly(contentEncoding="base64")]
ShouldHaveItems: TypeAlias = Annotated[T, SchemaOnly(minItems=1)]
