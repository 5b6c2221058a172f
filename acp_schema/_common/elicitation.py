"""The parts of elicitation, in which the agent asks the user for input, that both versions share."""

from typing import Annotated, Literal, TypeAlias

from attrs import field

from acp_schema._common.ids import ElicitationId
from acp_schema._model.markers import (
    Extra,
    Inline,
    Int64,
    Lenient,
    Named,
    OtherTag,
    Shared,
    Sifted,
    Tag,
    UInt32,
    UInt64,
)
from acp_schema._model.wire import Extensible, OtherType, wire

__all__ = [
    "BooleanPropertySchema",
    "CancelElicitationResponse",
    "CompleteElicitationNotification",
    "DeclineElicitationResponse",
    "ElicitationSchemaType",
    "EnumOption",
    "IntegerPropertySchema",
    "NumberPropertySchema",
    "OtherElicitationPropertySchema",
    "OtherElicitationResponse",
    "OtherMultiSelectItems",
]

ElicitationSchemaType: TypeAlias = Annotated[Literal["object"], Named("ElicitationSchemaType")]
"""The JSON type of a form's answer."""


@wire
class Captioned(Extensible):
    title: Lenient[str | None] = None
    description: Lenient[str | None] = None


@wire
class EnumOption(Extensible):
    """A choice in a form, with its label."""

    const: str
    """The value that the answer holds if this is chosen."""
    title: str
    description: Lenient[str | None] = None


@wire(Tag("type", "number"))
class NumberPropertySchema(Captioned):
    """A form field for a number."""

    minimum: float | None = None
    maximum: float | None = None
    default: Lenient[float | None] = None


@wire(Tag("type", "integer"))
class IntegerPropertySchema(Captioned):
    """A form field for a whole number."""

    minimum: Int64 | None = None
    maximum: Int64 | None = None
    default: Lenient[Int64 | None] = None


@wire(Tag("type", "boolean"))
class BooleanPropertySchema(Captioned):
    """A form field for yes or no."""

    default: Lenient[bool | None] = None


@wire
class TextField(Captioned):
    min_length: UInt32 | None = None
    max_length: UInt32 | None = None
    default: Lenient[str | None] = None


@wire
class MultiSelectField(Captioned):
    min_items: UInt64 | None = None
    max_items: UInt64 | None = None
    default: Lenient[Sifted[list[str]] | None] = None


@wire(OtherTag("type"))
class OtherElicitationPropertySchema(OtherType):
    """A form field of an unknown kind."""


@wire(OtherTag("type"))
class OtherMultiSelectItems(OtherType):
    """Choices of an unknown kind."""


@wire(Shared)
class ElicitationQuestion(Extensible):
    message: str
    """What the user is being asked for, and why."""


@wire(Shared)
class ElicitationAnswer(Extensible):
    pass


@wire(Tag("action", "decline"), Inline)
class DeclineElicitationResponse(ElicitationAnswer):
    """The user said no."""


@wire(Tag("action", "cancel"), Inline)
class CancelElicitationResponse(ElicitationAnswer):
    """The user dismissed the question without answering."""


@wire(OtherTag("action"))
class OtherElicitationResponse(ElicitationAnswer):
    """An answer of an unknown kind."""

    action: str
    extra: Extra = field(factory=dict)


@wire
class CompleteElicitationNotification(Extensible):
    """Tells the client that the user has finished at an elicitation's URL."""

    elicitation_id: ElicitationId
