"""A session's settings."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias

from attrs import field

from acp_schema._common.config import (
    BooleanInitialSessionConfigOption,
    InitialOption,
    OptionChange,
    SessionConfigOptionCategory,
    SessionConfigSelectOption,
)
from acp_schema._common.ids import SessionConfigGroupId, SessionConfigId, SessionConfigValueId
from acp_schema._model.asks import Asks
from acp_schema._model.features import OPTIONS
from acp_schema._model.markers import (
    Extra,
    Inline,
    Lenient,
    Named,
    OtherTag,
    Requires,
    Shared,
    ShouldHaveItems,
    Sifted,
    Tag,
)
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "BooleanSetSessionConfigOptionRequest",
    "IdInitialSessionConfigOption",
    "IdSetSessionConfigOptionRequest",
    "InitialSessionConfigOption",
    "OtherInitialSessionConfigOption",
    "OtherSessionConfigOption",
    "OtherSetSessionConfigOptionRequest",
    "SessionConfigBoolean",
    "SessionConfigOption",
    "SessionConfigSelect",
    "SessionConfigSelectGroup",
    "SessionConfigSelectOptions",
    "SetSessionConfigOptionRequest",
    "SetSessionConfigOptionResponse",
]


@wire
class SessionConfigSelectGroup(Extensible):
    """Values of a setting under one heading."""

    group_id: SessionConfigGroupId
    name: str
    options: Lenient[ShouldHaveItems[Sifted[list[SessionConfigSelectOption]]]]


SessionConfigSelectOptions: TypeAlias = Annotated[
    ShouldHaveItems[list[SessionConfigSelectOption]] | ShouldHaveItems[list[SessionConfigSelectGroup]],
    Named("SessionConfigSelectOptions"),
]
"""The values to choose from: all loose, or all in groups."""


@wire(Shared)
class _Setting(Extensible):
    config_id: SessionConfigId
    name: str
    description: Lenient[str | None] = None
    category: Lenient[SessionConfigOptionCategory | None] = None


@wire(Tag("type", "select"))
class SessionConfigSelect(_Setting):
    """A setting with a list of values to choose from."""

    current_value: SessionConfigValueId
    options: SessionConfigSelectOptions


@wire(Tag("type", "boolean"))
class SessionConfigBoolean(_Setting):
    """A setting that is on or off."""

    current_value: bool


@wire(OtherTag("type"))
class OtherSessionConfigOption(_Setting):
    """A setting of an unknown kind."""

    type: str
    extra: Extra = field(factory=dict)


SessionConfigOption: TypeAlias = SessionConfigSelect | SessionConfigBoolean | OtherSessionConfigOption
"""A setting of a session, with its current value."""


@wire(Tag("type", "id"), Inline, Requires(OPTIONS))
class IdInitialSessionConfigOption(InitialOption):
    """Starts a session with one of a setting's listed values."""

    value: SessionConfigValueId


@wire(OtherTag("type"), Requires(OPTIONS))
class OtherInitialSessionConfigOption(InitialOption):
    """Starts a session with a value of an unknown kind."""

    type: str
    value: Any
    extra: Extra = field(factory=dict)


InitialSessionConfigOption: TypeAlias = (
    IdInitialSessionConfigOption | BooleanInitialSessionConfigOption | OtherInitialSessionConfigOption
)
"""A value for a setting, given as a session is set up."""


@wire(Tag("type", "boolean"), Inline)
class BooleanSetSessionConfigOptionRequest(OptionChange, Asks["SetSessionConfigOptionResponse"]):
    """Turns a switch on or off."""

    value: bool


@wire(Tag("type", "id"), Inline)
class IdSetSessionConfigOptionRequest(OptionChange, Asks["SetSessionConfigOptionResponse"]):
    """Chooses one of a setting's listed values."""

    value: SessionConfigValueId


@wire(OtherTag("type"))
class OtherSetSessionConfigOptionRequest(OptionChange, Asks["SetSessionConfigOptionResponse"]):
    """Gives a setting a value of an unknown kind."""

    type: str
    value: Any
    extra: Extra = field(factory=dict)


SetSessionConfigOptionRequest: TypeAlias = (
    IdSetSessionConfigOptionRequest
    | BooleanSetSessionConfigOptionRequest
    | OtherSetSessionConfigOptionRequest
)
"""Changes a setting of a session."""


@wire
class SetSessionConfigOptionResponse(Extensible):
    """All the settings after the change, since one can affect others."""

    config_options: Sifted[Sequence[SessionConfigOption]]
