"""The agent's plans."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import PlanId
from acp_schema._model.markers import Lenient, Named, Sifted, Tag
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "Plan",
    "PlanEntry",
    "PlanEntryPriority",
    "PlanEntryStatus",
    "PlanItems",
    "PlanMarkdown",
    "PlanUpdate",
    "PlanUpdateContent",
]

PlanEntryPriority: TypeAlias = Annotated[Literal["high", "medium", "low"], Named("PlanEntryPriority")]
"""How much a step matters."""

PlanEntryStatus: TypeAlias = Annotated[
    Literal["pending", "in_progress", "completed"], Named("PlanEntryStatus")
]
"""How far a step has come."""


@wire
class PlanEntry(Extensible):
    """One step of a plan."""

    content: str
    priority: PlanEntryPriority
    status: PlanEntryStatus


@wire(Tag("sessionUpdate", "plan"))
class Plan(Extensible):
    """Replaces the session's one unnamed plan."""

    entries: Lenient[Sifted[list[PlanEntry]]]


@wire(Tag("type", "items"))
class PlanItems(Extensible):
    """A plan as a list of steps."""

    plan_id: PlanId
    entries: Lenient[Sifted[list[PlanEntry]]]


@wire(Tag("type", "markdown"))
class PlanMarkdown(Extensible):
    """A plan as a document."""

    plan_id: PlanId
    content: str
    path: Lenient[str | None] = None
    """The file that holds the document, if one does."""


PlanUpdateContent: TypeAlias = PlanItems | PlanMarkdown
"""A named plan."""


@wire(Tag("sessionUpdate", "plan_update"))
class PlanUpdate(Extensible):
    """Adds a named plan, or replaces it."""

    plan: PlanUpdateContent
