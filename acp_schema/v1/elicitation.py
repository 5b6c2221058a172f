"""Asking the user for input, with a form or at a URL."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeAlias

from attrs import field

from acp_schema._common.elicitation import (
    BooleanPropertySchema,
    CancelElicitationResponse,
    Captioned,
    DeclineElicitationResponse,
    ElicitationAnswer,
    ElicitationQuestion,
    ElicitationSchemaType,
    EnumOption,
    IntegerPropertySchema,
    MultiSelectField,
    NumberPropertySchema,
    OtherElicitationPropertySchema,
    OtherElicitationResponse,
    OtherMultiSelectItems,
    TextField,
)
from acp_schema._common.ids import ElicitationId, SessionId, ToolCallId
from acp_schema._model.asks import Asks
from acp_schema._model.markers import (
    UNSET,
    AlwaysWritten,
    Extra,
    Int64,
    Lenient,
    Named,
    NoTag,
    NotNull,
    OtherTag,
    Tag,
    Unset,
    Uri,
)
from acp_schema._model.rules import Scoped
from acp_schema._model.wire import Extensible, WireObject, wire
from acp_schema.v1.rpc import RequestId

__all__ = [
    "CreateElicitationRequest",
    "CreateElicitationResponse",
    "ElicitationAcceptAction",
    "ElicitationContentValue",
    "ElicitationFormMode",
    "ElicitationPropertySchema",
    "ElicitationRequestScope",
    "ElicitationSchema",
    "ElicitationSessionScope",
    "ElicitationUrlMode",
    "MultiSelectItems",
    "MultiSelectPropertySchema",
    "OtherElicitationRequest",
    "StringFormat",
    "StringMultiSelectItems",
    "StringPropertySchema",
    "TitledMultiSelectItems",
]

StringFormat: TypeAlias = Annotated[Literal["email", "uri", "date", "date-time"], Named("StringFormat")]
"""What the text in a form field must look like."""

ElicitationContentValue: TypeAlias = Annotated[
    str | Int64 | float | bool | list[str], Named("ElicitationContentValue")
]
"""The user's answer to one form field."""


@wire(Tag("type", "string"))
class StringPropertySchema(TextField):
    """A form field for text or, with `enum` or `one_of`, for a single choice."""

    pattern: str | None = None
    format: StringFormat | None = None
    enum: list[str] | None = None
    one_of: list[EnumOption] | None = None


@wire(Tag("type", "string"))
class StringMultiSelectItems(Extensible):
    """Choices that are their own labels."""

    enum: list[str]


@wire(NoTag("type", any_tag=True, rescues=True))
class TitledMultiSelectItems(Extensible):
    """Choices with labels."""

    any_of: list[EnumOption]


MultiSelectItems: TypeAlias = StringMultiSelectItems | OtherMultiSelectItems | TitledMultiSelectItems
"""The choices of a field that takes several."""


@wire(Tag("type", "array"))
class MultiSelectPropertySchema(MultiSelectField):
    """A form field for several choices."""

    items: MultiSelectItems


ElicitationPropertySchema: TypeAlias = (
    StringPropertySchema
    | NumberPropertySchema
    | IntegerPropertySchema
    | BooleanPropertySchema
    | MultiSelectPropertySchema
    | OtherElicitationPropertySchema
)
"""One field of a form."""


@wire
class ElicitationSchema(Captioned):
    """A form, as a flat subset of JSON Schema."""

    type: Lenient[ElicitationSchemaType] = "object"
    properties: Annotated[Mapping[str, ElicitationPropertySchema], AlwaysWritten] = field(factory=dict)
    required: list[str] | None = None


@wire
class ElicitationSessionScope(WireObject):
    """The fields of an elicitation that belongs to a session."""

    session_id: SessionId
    tool_call_id: Lenient[ToolCallId | None] = None


@wire
class ElicitationRequestScope(WireObject):
    """The fields of an elicitation that belongs to a request, outside any session."""

    request_id: RequestId


@wire(Scoped(ElicitationSessionScope, ElicitationRequestScope, exclusive=False))
class _ScopedQuestion(ElicitationQuestion):
    session_id: Annotated[SessionId | None, NotNull] = None
    """Set either this or `request_id`."""
    tool_call_id: Lenient[ToolCallId | None] = None
    """The tool call that is asking. It needs `session_id`."""
    request_id: RequestId | Unset = UNSET
    """The client's request that this is part of. `None` is an id too."""


@wire(Tag("mode", "form"))
class ElicitationFormMode(_ScopedQuestion, Asks["CreateElicitationResponse"]):
    """Asks the user to fill in a form."""

    requested_schema: ElicitationSchema


@wire(Tag("mode", "url"))
class ElicitationUrlMode(_ScopedQuestion, Asks["CreateElicitationResponse"]):
    """Asks the user to do something at a URL, out of the client's sight."""

    elicitation_id: ElicitationId
    url: Uri


@wire(OtherTag("mode"))
class OtherElicitationRequest(_ScopedQuestion, Asks["CreateElicitationResponse"]):
    """A question in an unknown mode."""

    mode: str
    extra: Extra = field(factory=dict)


CreateElicitationRequest: TypeAlias = ElicitationFormMode | ElicitationUrlMode | OtherElicitationRequest
"""Asks the user for input."""


@wire(Tag("action", "accept"))
class ElicitationAcceptAction(ElicitationAnswer):
    """The user agreed."""

    content: Mapping[str, ElicitationContentValue] | None = None
    """The form's answers, by field."""


CreateElicitationResponse: TypeAlias = (
    ElicitationAcceptAction
    | DeclineElicitationResponse
    | CancelElicitationResponse
    | OtherElicitationResponse
)
"""What the user did with a question."""
