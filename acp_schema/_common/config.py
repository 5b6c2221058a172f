"""The parts of a session's settings that both versions share."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import SessionConfigId, SessionConfigValueId, SessionId
from acp_schema._model.features import OPTIONS
from acp_schema._model.markers import Custom, Inline, Lenient, Named, Requires, Shared, Tag
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "BooleanInitialSessionConfigOption",
    "SessionConfigOptionCategory",
    "SessionConfigSelectOption",
]

SessionConfigOptionCategory: TypeAlias = Annotated[
    Literal["mode", "model", "model_config", "speed", "thought_level"] | Custom,
    Named("SessionConfigOptionCategory"),
]
"""What a setting is about, so that a client can place it well."""


@wire
class SessionConfigSelectOption(Extensible):
    """One value in a list to choose from."""

    value: SessionConfigValueId
    name: str
    description: Lenient[str | None] = None


@wire(Shared)
class InitialOption(Extensible):
    config_id: SessionConfigId


@wire(Shared)
class OptionChange(Extensible):
    session_id: SessionId
    config_id: SessionConfigId


@wire(Tag("type", "boolean"), Inline, Requires(OPTIONS))
class BooleanInitialSessionConfigOption(InitialOption):
    """Starts a session with a switch on or off."""

    value: bool
