"""This version's modules, in the order in which a connection comes to need them.

Type checkers follow these imports. At run time they are read, not run, and each is made on demand.
"""

# ruff: noqa: F403, I001

from acp_schema._common.ids import *
from acp_schema._common.rpc import *
from acp_schema.v1.rpc import *
from acp_schema._common.capabilities import *
from acp_schema.v1.capabilities import *
from acp_schema.v1.auth import *
from acp_schema.v1.initialization import *
from acp_schema._common.pairs import *
from acp_schema._common.content import *
from acp_schema.v1.content import *
from acp_schema._common.session import *
from acp_schema._common.config import *
from acp_schema.v1.config import *
from acp_schema._common.mcp import *
from acp_schema.v1.mcp import *
from acp_schema.v1.session_setup import *
from acp_schema._common.updates import *
from acp_schema.v1.prompt import *
from acp_schema._common.tool_call import *
from acp_schema.v1.tool_call import *
from acp_schema.v1.plan import *
from acp_schema.v1.commands import *
from acp_schema.v1.subagent import *
from acp_schema._common.cursor import *
from acp_schema.v1.updates import *
from acp_schema.v1.fs import *
from acp_schema.v1.terminal import *
from acp_schema.v1.session_list import *
from acp_schema._common.auth import *
from acp_schema._common.elicitation import *
from acp_schema.v1.elicitation import *
from acp_schema._common.providers import *
from acp_schema.v1.providers import *
from acp_schema._common.quota import *
from acp_schema._common.proxy import *
