"""This version's modules, in the order in which a connection comes to need them.

Type checkers follow these imports. At run time they are read, not run, and each is made on demand.
"""

# ruff: noqa: F403, I001

from acp_schema._common.ids import *
from acp_schema._common.rpc import *
from acp_schema.v2.rpc import *
from acp_schema._common.capabilities import *
from acp_schema.v2.capabilities import *
from acp_schema._common.pairs import *
from acp_schema.v2.auth import *
from acp_schema.v2.initialization import *
from acp_schema._common.content import *
from acp_schema.v2.content import *
from acp_schema._common.session import *
from acp_schema._common.config import *
from acp_schema.v2.config import *
from acp_schema._common.mcp import *
from acp_schema.v2.mcp import *
from acp_schema.v2.commands import *
from acp_schema.v2.session_setup import *
from acp_schema.v2.prompt import *
from acp_schema._common.updates import *
from acp_schema.v2.state import *
from acp_schema.v2.message import *
from acp_schema.v2.diff import *
from acp_schema._common.tool_call import *
from acp_schema.v2.tool_call import *
from acp_schema.v2.terminal import *
from acp_schema.v2.plan import *
from acp_schema._common.cursor import *
from acp_schema.v2.updates import *
from acp_schema.v2.permission import *
from acp_schema.v2.session_list import *
from acp_schema._common.auth import *
from acp_schema._common.elicitation import *
from acp_schema.v2.elicitation import *
from acp_schema._common.providers import *
from acp_schema.v2.providers import *
from acp_schema._common.quota import *
from acp_schema._common.proxy import *
