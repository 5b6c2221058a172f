"""The wire types of ACP version 1, under the names that its schema gives them."""

import typing as _typing

from acp_schema._model import lazy_exports as _lazy_exports

from .methods import METHODS as METHODS

PROTOCOL_VERSION: _typing.Final = 1

if _typing.TYPE_CHECKING:
    from ._topics import *
else:
    _lazy_exports.load_on_demand(globals())
