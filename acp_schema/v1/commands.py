"""Slash commands."""

from typing import Annotated, TypeAlias

from acp_schema._model.markers import Lenient, Named, Sifted, Tag
from acp_schema._model.wire import Extensible, wire

__all__ = ["AvailableCommand", "AvailableCommandInput", "AvailableCommandsUpdate", "UnstructuredCommandInput"]


@wire
class UnstructuredCommandInput(Extensible):
    """The command takes whatever is typed after its name."""

    hint: str
    """A placeholder to show until something is typed."""


AvailableCommandInput: TypeAlias = Annotated[UnstructuredCommandInput, Named("AvailableCommandInput")]
"""The input that a command takes."""


@wire
class AvailableCommand(Extensible):
    """A command that the user can run."""

    name: str
    description: str
    input: Lenient[AvailableCommandInput | None] = None


@wire(Tag("sessionUpdate", "available_commands_update"))
class AvailableCommandsUpdate(Extensible):
    """Replaces the list of commands."""

    available_commands: Lenient[Sifted[list[AvailableCommand]]]
