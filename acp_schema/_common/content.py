"""What text blocks and system prompts have in common, so that one piece of code serves both versions."""

from typing import Annotated, Any, Generic, Literal, Self, TypeAlias, TypeVar, cast

from attrs import evolve, field

from acp_schema._model.markers import Custom, Named, Required
from acp_schema._model.wire import Extensible, wire

__all__ = ["SystemPromptMode"]

Prompt = TypeVar("Prompt")

SystemPromptMode: TypeAlias = Annotated[Literal["append", "override"] | Custom, Named("SystemPromptMode")]
"""Whether a system prompt adds to the agent's built-in instructions or replaces them."""


@wire
class TextBlock(Extensible):
    text: str = field(kw_only=False)


@wire
class SystemPromptBase(Extensible):
    mode: Annotated[SystemPromptMode, Required] = "append"
    """An unknown mode is kept exactly, so that a proxy can forward it. An agent must refuse a mode
    that it does not support, and never treat it as `append`. To send a vendor's, wrap it in `Custom`."""


class TakesSystemPrompt(Generic[Prompt]):
    __slots__ = ()

    def with_system_prompt(self, prompt: Prompt | None) -> Self:
        """A copy of this request that carries `prompt`, or with `None` no prompt."""
        request: Any = self
        return cast(Self, evolve(request, system_prompt=prompt))
