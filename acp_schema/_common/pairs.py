"""Names with values, as processes and HTTP have them."""

from acp_schema._model.wire import Extensible, wire

__all__ = ["EnvVariable", "HttpHeader"]


@wire
class EnvVariable(Extensible):
    """A variable in the environment of a process."""

    name: str
    value: str


@wire
class HttpHeader(Extensible):
    """A header to send with each HTTP request."""

    name: str
    value: str
