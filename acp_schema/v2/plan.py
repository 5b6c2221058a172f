"""The agent's plans."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import PlanId
from acp_schema._model.markers import Custom, Lenient, Named, OtherTag, Sifted, Tag
from acp_schema._model.wire import Extensible, OtherType, wire
from acp_schema.v2.content import AbsolutePath

__all__ = [
    "OtherPlanUpdateContent",
    "PlanEntry",
    "PlanEntryPriority",
    "PlanEntryStatus",
    "PlanItems",
    "PlanMarkdown",
    "PlanUpdate",
    "PlanUpdateContent",
]

PlanEntryPriority: TypeAlias = Annotated[
    Literal["high", "medium", "low"] | Custom, Named("PlanEntryPriority")
]
"""How much a step matters."""

PlanEntryStatus: TypeAlias = Annotated[
    Literal["pending", "in_progress", "completed", "cancelled"] | Custom, Named("PlanEntryStatus")
]
"""How far a step has come."""


@wire
class PlanEntry(Extensible):
    """One step of a plan."""

    content: str
    priority: PlanEntryPriority
    status: PlanEntryStatus


@wire(Tag("type", "items"))
class PlanItems(Extensible):
    """A plan as a list of steps."""

    plan_id: PlanId
    entries: Sifted[list[PlanEntry]]


@wire(Tag("type", "markdown"))
class PlanMarkdown(Extensible):
    """A plan as a document."""

    plan_id: PlanId
    content: str
    path: Lenient[AbsolutePath | None] = None
    """The file that holds the document, if one does."""


@wire(OtherTag("type"))
class OtherPlanUpdateContent(OtherType):
    """A plan in an unknown form."""

    plan_id: PlanId


PlanUpdateContent: TypeAlias = PlanItems | PlanMarkdown | OtherPlanUpdateContent
"""A named plan."""


@wire(Tag("sessionUpdate", "plan_update"))
class PlanUpdate(Extensible):
    """Adds a plan, or replaces it."""

    plan: PlanUpdateContent
