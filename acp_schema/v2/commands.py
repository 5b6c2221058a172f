"""Slash commands and skills."""

from collections.abc import Sequence
from typing import TypeAlias

from acp_schema._model.features import SKILLS
from acp_schema._model.markers import Lenient, OtherTag, Requires, Sifted, Tag
from acp_schema._model.wire import Extensible, OtherType, wire
from acp_schema.v2.content import AbsolutePath

__all__ = [
    "AvailableCommand",
    "AvailableCommandInput",
    "AvailableCommandsUpdate",
    "Command",
    "OtherAvailableCommand",
    "OtherAvailableCommandInput",
    "Skill",
    "TextCommandInput",
]


@wire(Tag("type", "text"))
class TextCommandInput(Extensible):
    """The command takes whatever is typed after its name."""

    hint: str
    """A placeholder to show until something is typed."""


@wire(OtherTag("type"))
class OtherAvailableCommandInput(OtherType):
    """Input of an unknown kind."""


AvailableCommandInput: TypeAlias = TextCommandInput | OtherAvailableCommandInput
"""The input that a command takes."""


@wire(Tag("type", "command"))
class Command(Extensible):
    """A command that the user can run."""

    name: str
    description: str
    input: Lenient[AvailableCommandInput | None] = None


@wire(Tag("type", "skill"), Requires(SKILLS))
class Skill(Extensible):
    """A skill that a prompt can call on."""

    name: str
    description: str
    path: Lenient[AbsolutePath | None] = None
    """The file that defines the skill."""


@wire(OtherTag("type"))
class OtherAvailableCommand(OtherType):
    """A command of an unknown kind."""

    name: str
    description: str


AvailableCommand: TypeAlias = Command | Skill | OtherAvailableCommand
"""Something that the user can call by name."""


@wire(Tag("sessionUpdate", "available_commands_update"))
class AvailableCommandsUpdate(Extensible):
    """Replaces the list of commands."""

    available_commands: Sifted[Sequence[AvailableCommand]]
