"""The client-provided system prompt: one call for clients and one for agents, in both versions."""

from collections.abc import Sequence
from typing import Protocol

from acp_schema._common.capabilities import SessionSystemPromptCapabilities
from acp_schema._common.content import SystemPromptMode, TextBlock
from acp_schema._errors import DecodeError
from acp_schema._faults import class_name, quote

__all__ = ["resolve", "supports"]


class _Prompt(Protocol):
    @property
    def mode(self) -> SystemPromptMode: ...
    @property
    def content(self) -> Sequence[object]: ...


def supports(capability: SessionSystemPromptCapabilities | None, mode: SystemPromptMode) -> bool:
    """Whether an agent that advertised `capability` accepts a system prompt in this mode."""
    if capability is None:
        return False
    if mode == "override":
        return capability.mode is not None and capability.mode.override is not None
    return mode == "append"


def resolve(prompt: _Prompt | None, capability: SessionSystemPromptCapabilities | None, built_in: str) -> str:
    """The instructions that an agent should follow, given its own and the client's prompt.

    The parts are joined by blank lines. Raises `DecodeError` (-32602), which `Connection.fail`
    takes, for a mode that `capability` does not advertise, a block that is not text, no block at
    all, or an override that has nothing but white space. Create no session in that case.
    """
    if prompt is None:
        return built_in
    if not supports(capability, prompt.mode):
        raise DecodeError(f"this agent does not support the mode {quote(prompt.mode)}", "$.systemPrompt.mode")
    if not prompt.content:
        raise DecodeError("expected at least one text block, found none", "$.systemPrompt.content")
    texts = []
    for index, block in enumerate(prompt.content):
        if not isinstance(block, TextBlock):
            reason = f"expected a text block, found {class_name(type(block))}"
            raise DecodeError(reason, f"$.systemPrompt.content[{index}]")
        if block.text.strip():
            texts.append(block.text)
    if prompt.mode == "append":
        return "\n\n".join(filter(None, [built_in, *texts]))
    if not texts:
        raise DecodeError("expected instructions to override with, found no text", "$.systemPrompt.content")
    return "\n\n".join(texts)
