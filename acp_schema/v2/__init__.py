"""The wire types of ACP version 2, a draft. A codec for them needs the flag `unstable_protocol_v2`."""

import typing as _typing

from acp_schema._model import lazy_exports as _lazy_exports

from .methods import METHODS as METHODS

PROTOCOL_VERSION: _typing.Final = 2

if _typing.TYPE_CHECKING:
    from .._common.auth import *
    from .._common.capabilities import *
    from .._common.config import *
    from .._common.content import *
    from .._common.cursor import *
    from .._common.elicitation import *
    from .._common.ids import *
    from .._common.mcp import *
    from .._common.pairs import *
    from .._common.providers import *
    from .._common.proxy import *
    from .._common.quota import *
    from .._common.rpc import *
    from .._common.session import *
    from .._common.tool_call import *
    from .._common.updates import *
    from .auth import *
    from .capabilities import *
    from .commands import *
    from .config import *
    from .content import *
    from .diff import *
    from .elicitation import *
    from .initialization import *
    from .mcp import *
    from .message import *
    from .permission import *
    from .plan import *
    from .prompt import *
    from .providers import *
    from .rpc import *
    from .session_list import *
    from .session_setup import *
    from .state import *
    from .terminal import *
    from .tool_call import *
    from .updates import *
else:
    # The same modules, in the order in which a connection comes to need them.
    _lazy_exports.load_on_demand(
        globals(),
        """
        .._common.ids .._common.rpc .rpc .._common.capabilities .capabilities .._common.pairs .auth
        .initialization .._common.content .content .._common.session .._common.config .config
        .._common.mcp .mcp .commands .session_setup .prompt .._common.updates .state .message .diff
        .._common.tool_call .tool_call .terminal .plan .._common.cursor .updates .permission .session_list
        .._common.auth .._common.elicitation .elicitation .._common.providers .providers .._common.quota
        .._common.proxy
        """,
    )
