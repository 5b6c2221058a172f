"""Asking the user for input, with a form or at a URL."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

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
    Custom,
    Extra,
    Int64,
    KnownForms,
    Lenient,
    Named,
    NoTag,
    NotNull,
    OtherTag,
    Required,
    SchemaOnly,
    ShouldHaveItems,
    Tag,
    Uri,
)
from acp_schema._model.rules import Scoped
from acp_schema._model.wire import Extensible, WireObject, wire
from acp_schema.v2.rpc import RequestId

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

StringFormat: TypeAlias = Annotated[
    Literal["email", "uri", "date", "date-time"] | Custom, Named("StringFormat")
]
"""What the text in a form field must look like."""

ElicitationContentValue: TypeAlias = Annotated[
    Any, KnownForms(str, Int64, float, bool, list[str]), Named("ElicitationContentValue")
]
"""The user's answer to one form field. A field of an unknown kind may have any JSON as its answer."""


@wire(Tag("type", "string"))
class StringPropertySchema(TextField):
    """A form field for text or, with `enum` or `one_of`, for a single choice."""

    format: StringFormat | None = None
    enum: ShouldHaveItems[list[str]] | None = None
    one_of: ShouldHaveItems[list[EnumOption]] | None = None


@wire(Tag("type", "string"))
class StringMultiSelectItems(Extensible):
    """Choices that are their own labels."""

    enum: ShouldHaveItems[list[str]]


@wire(NoTag("type"), SchemaOnly(propertyNames={"not": {"const": "type"}}))
class TitledMultiSelectItems(Extensible):
    """Choices with labels."""

    any_of: ShouldHaveItems[list[EnumOption]]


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

    type: Annotated[ElicitationSchemaType, Required] = "object"
    properties: Mapping[str, ElicitationPropertySchema]
    required: list[str] | None = None


@wire(SchemaOnly(propertyNames={"not": {"const": "requestId"}}))
class ElicitationSessionScope(WireObject):
    """The fields of an elicitation that belongs to a session."""

    session_id: SessionId
    tool_call_id: Lenient[ToolCallId | None] = None


@wire(SchemaOnly(propertyNames={"not": {"enum": ["sessionId", "toolCallId"]}}))
class ElicitationRequestScope(WireObject):
    """The fields of an elicitation that belongs to a request, outside any session."""

    request_id: RequestId


@wire(Scoped(ElicitationSessionScope, ElicitationRequestScope, exclusive=True))
class _ScopedQuestion(ElicitationQuestion):
    session_id: Annotated[SessionId | None, NotNull] = None
    """Set either this or `request_id`."""
    tool_call_id: Lenient[ToolCallId | None] = None
    """The tool call that is asking. It needs `session_id`."""
    request_id: Annotated[RequestId | None, NotNull] = None
    """The client's request that this is part of."""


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
