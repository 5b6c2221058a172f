"""Files, as the client sees them, unsaved edits included."""

from acp_schema._common.session import InSession
from acp_schema._model.asks import Asks
from acp_schema._model.markers import UInt32
from acp_schema._model.wire import Extensible, wire

__all__ = ["ReadTextFileRequest", "ReadTextFileResponse", "WriteTextFileRequest", "WriteTextFileResponse"]


@wire
class ReadTextFileRequest(InSession, Asks["ReadTextFileResponse"]):
    """Asks for the text of a file."""

    path: str
    """An absolute path."""
    line: UInt32 | None = None
    """The first line to read, counting from 1."""
    limit: UInt32 | None = None
    """The most lines to read."""


@wire
class ReadTextFileResponse(Extensible):
    """The text that was asked for."""

    content: str


@wire
class WriteTextFileRequest(InSession, Asks["WriteTextFileResponse"]):
    """Replaces the text of a file, or creates the file."""

    path: str
    """An absolute path."""
    content: str


@wire
class WriteTextFileResponse(Extensible):
    """The file is written."""
