"""What an agent has advertised, whichever version its answer to `initialize` is in."""

from typing import Any

from acp_schema import system_prompt
from acp_schema._common.capabilities import SessionSystemPromptCapabilities
from acp_schema._errors import DecodeError, UsageError
from acp_schema._faults import quote, version_of
from acp_schema._model.tagging import tags_of

_ALWAYS_ALLOWED = ("text", "resource_link")
_CAPABILITY_FOR_BLOCK = {"image": "image", "audio": "audio", "resource": "embedded_context", "skill": "skill"}


def system_prompt_capability(answer: Any) -> SessionSystemPromptCapabilities | None:
    if answer is None:
        return None
    is_v1 = version_of(type(answer)) == 1
    sessions = answer.agent_capabilities.session_capabilities if is_v1 else answer.capabilities.session
    capability: SessionSystemPromptCapabilities | None = sessions and sessions.system_prompt
    return capability


def check_system_prompt(answer: Any, prompt: Any) -> None:
    """Raise `UsageError` for a prompt that the agent would ignore.

    A vendor's mode is for the agent to judge.
    """
    capability = system_prompt_capability(answer)
    if capability is None:
        missing = "systemPrompt"
    elif prompt.mode == "override" and not system_prompt.supports(capability, "override"):
        missing = "systemPrompt.mode.override"
    else:
        return
    raise UsageError(f"the agent has not advertised {missing}", "$.params.systemPrompt")


def check_prompt_content(answer: Any, blocks: Any) -> None:
    """Raise `DecodeError` at a block that a v2 agent has not advertised.

    A vendor's is advertised in `meta`.
    """
    advertised = answer.capabilities.session and answer.capabilities.session.prompt
    for index, block in enumerate(blocks):
        kind = dict(tags_of(type(block))).get("type") or block.type
        name = "meta" if kind.startswith("_") else _CAPABILITY_FOR_BLOCK.get(kind, "")
        if kind not in _ALWAYS_ALLOWED and getattr(advertised, name, None) is None:
            raise DecodeError(f"this agent takes no {quote(kind)} block", f"$.params.prompt[{index}]")
