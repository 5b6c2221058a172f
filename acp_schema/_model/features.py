"""The feature flags, and how a list of names becomes a feature set."""

import os
from collections.abc import Iterable

from acp_schema._errors import FeatureError

ENVIRONMENT_VARIABLE = "ACP_SCHEMA_FEATURES"
UMBRELLA = "unstable"
FLAGS: dict[str, str] = {}


def _flag(name: str, summary: str) -> str:
    FLAGS[name] = summary
    return name


SYSTEM_PROMPT = _flag("unstable_session_system_prompt", "A system prompt supplied by the client")
FORK = _flag("unstable_session_fork", "Branching a session")
ARCHIVE = _flag("unstable_session_archive", "Archiving sessions and bringing them back")
STATUS = _flag("unstable_session_status", "Asking whether a session is open")
OPTIONS = _flag("unstable_session_options", "Choosing settings before a session starts")
CURSORS = _flag("unstable_session_cursors", "Named points in a session's history")
SUGGESTIONS = _flag("unstable_prompt_suggestions", "Prompts that the agent proposes")
SKILLS = _flag("unstable_agent_skills", "Skills as commands and as prompt content (v2 only)")
TOKEN_USAGE = _flag("unstable_end_turn_token_usage", "Token counts at the end of a turn")
PROVIDERS = _flag("unstable_llm_providers", "Configuring where the agent's models are served")
MCP_OVER_ACP = _flag("unstable_mcp_over_acp", "MCP servers reached through the ACP connection")
PROXY_CHAINS = _flag("unstable_proxy_chains", "Proxies run by a conductor")
QUOTA = _flag("unstable_quota", "Usage allowances and how much of them is left")
OVERLOADED = _flag("unstable_overloaded_error", "The schema's entry for error code -32004")
PROTOCOL_V2 = _flag("unstable_protocol_v2", "All of protocol version 2")


def resolve_features(names: Iterable[str] | None) -> frozenset[str]:
    """Expand the umbrella and refuse unknown names. `None` reads the environment."""
    if names is None:
        names = os.environ.get(ENVIRONMENT_VARIABLE, "")
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    features: set[str] = set()
    for name in names:
        if name == UMBRELLA:
            features |= FLAGS.keys() - {PROTOCOL_V2}
        elif name in FLAGS:
            features.add(name)
        else:
            from difflib import get_close_matches

            [nearest] = get_close_matches(str(name), [UMBRELLA, *FLAGS], n=1, cutoff=0)
            raise FeatureError(f"unknown feature {name!r}; did you mean {nearest!r}?")
    return frozenset(features)
