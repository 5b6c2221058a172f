"""Folds updates. They are told apart by their tags on the wire, so neither version has to be loaded."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from acp_schema._errors import UsageError
from acp_schema._model.markers import UNSET, JsonObject, OtherTag, Tag
from acp_schema._model.tagging import tags_of
from acp_schema._model.wire import UNKNOWN_SLOT, markers_of
from acp_schema._transcript.patches import is_v1, patch
from acp_schema._transcript.records import (
    CompactionRecord,
    MessageRecord,
    PlanRecord,
    Role,
    SessionMessageRecord,
    Streamed,
    TerminalRecord,
    ToolCallRecord,
    UsageRecord,
)

if TYPE_CHECKING:
    from acp_schema import v1, v2

Update: TypeAlias = "v1.SessionUpdate | v2.SessionUpdate"
Fold: TypeAlias = "Callable[[Transcript, Any], None]"
R = TypeVar("R")


class Transcript:
    """One session's state. Give `apply` each of its updates, of either version, in order."""

    def __init__(self) -> None:
        self.messages: list[MessageRecord] = []
        self.tool_calls: dict[str, ToolCallRecord] = {}
        self.timeline: list[MessageRecord | ToolCallRecord] = []
        """The messages and tool calls, in the order that they first appeared."""
        self.plans: dict[str | None, PlanRecord] = {}
        """By id. The plan of v1's `plan` update has none."""
        self.terminals: dict[str, TerminalRecord] = {}
        self.compactions: dict[str, CompactionRecord] = {}
        self.session_messages: dict[str, SessionMessageRecord] = {}
        self.commands: list[v1.AvailableCommand | v2.AvailableCommand] = []
        self.config_options: list[v1.SessionConfigOption | v2.SessionConfigOption] = []
        self.mode: str | None = None
        self.title: str | None = None
        self.updated_at: str | None = None
        self.meta: JsonObject = {}
        self.usage = UsageRecord()
        self.state: str | None = None
        self.stop_reason: str | None = None
        self.background: list[v2.BackgroundWork] | None = None
        """The work that the latest state reported, or None if it did not say."""
        self.unknown: list[Update] = []
        """The updates that were not folded, as they were given."""
        self._by_id: dict[tuple[Role, str], MessageRecord] = {}
        # What the next chunk must be like to join the run of plain text that the last update added to.
        self._run_chunk: Any = None
        self._run_id: str | None = None
        self._run_block: Any = None
        self._run_text: list[str] = []

    def apply(self, update: Update) -> None:
        """Fold in one update, which stays as it is."""
        chunk: Any = update
        if type(chunk) is self._run_chunk and chunk.message_id == self._run_id:
            block = chunk.content
            if (
                type(block) is self._run_block
                and block.annotations is None
                and block.meta is None
                and getattr(block, UNKNOWN_SLOT) is None
            ):
                self._run_text.append(block.text)
                return
        self._run_chunk = None
        _fold_for(chunk.__class__)(self, update)

    def _message(self, role: Role, id: str | None) -> MessageRecord:
        if id is None:
            last = self.timeline[-1] if self.timeline else None
            if isinstance(last, MessageRecord) and (last.role, last.id) == (role, None):
                return last
        elif known := self._by_id.get((role, id)):
            return known
        message = MessageRecord(role, id)
        if id is not None:
            self._by_id[role, id] = message
        self.messages.append(message)
        self.timeline.append(message)
        return message

    def _message_chunk(self, update: Any, role: Role) -> None:
        blocks = self._message(role, update.message_id)._blocks
        blocks.append(update.content)
        self._run_chunk, self._run_id = type(update), update.message_id
        self._run_block, self._run_text = blocks.run_class, blocks.unread

    def _whole_message(self, update: Any, role: Role) -> None:
        message = self._message(role, update.message_id)
        _replace_blocks(message, update.content)
        patch(message, update)

    def _session_message(self, update: Any) -> None:
        message = _record(self.session_messages, update.message_id, SessionMessageRecord)
        _replace_blocks(message, update.content)
        ends = ("sender_session_id", "recipient_session_id", "sender_message_id", "recipient_message_id")
        patch(message, update, *ends)

    def _session_message_chunk(self, update: Any) -> None:
        _record(self.session_messages, update.message_id, SessionMessageRecord)._blocks.append(update.content)

    def _compaction(self, update: Any) -> None:
        compaction = _record(self.compactions, update.compaction_id, CompactionRecord)
        _replace_blocks(compaction, update.summary)
        patch(compaction, update, "status", "error", status="in_progress")

    def _compaction_chunk(self, update: Any) -> None:
        _record(self.compactions, update.compaction_id, CompactionRecord)._blocks.append(update.content)

    def _call(self, id: str) -> ToolCallRecord:
        if id not in self.tool_calls:
            self.timeline.append(_record(self.tool_calls, id, ToolCallRecord))
        return self.tool_calls[id]

    def _tool_call(self, update: Any) -> None:
        call = self._call(update.tool_call_id)
        call.meta = {}
        patch(call, update, *_TOOL_CALL_FIELDS)

    def _tool_call_update(self, update: Any) -> None:
        patch(self._call(update.tool_call_id), update, *_TOOL_CALL_FIELDS, null_keeps=is_v1(update))

    def _tool_call_chunk(self, update: Any) -> None:
        self._call(update.tool_call_id).content.append(update.content)

    def _terminal(self, update: Any) -> None:
        terminal = _record(self.terminals, update.terminal_id, TerminalRecord)
        patch(terminal, update, "command", "cwd", "exit_status", "size", "capabilities")
        if update.output is None:
            terminal.output.clear()
        elif update.output is not UNSET and (data := self._bytes(update.output.data, update)) is not None:
            terminal.output[:] = data

    def _terminal_chunk(self, update: Any) -> None:
        terminal = _record(self.terminals, update.terminal_id, TerminalRecord)
        terminal.output += self._bytes(update.data, update) or b""

    def _bytes(self, data: str, update: Update) -> bytes | None:
        try:
            return b64decode(data, validate=True)
        except ValueError:  # Decoding a message does not check its base64.
            self._keep(update)
            return None

    def _plan(self, plan: Any) -> None:
        entries, markdown = list(getattr(plan, "entries", ())), getattr(plan, "content", None)
        self.plans[getattr(plan, "plan_id", None)] = PlanRecord(plan, entries, markdown)

    def _plan_update(self, update: Any) -> None:
        self._plan(update.plan)

    def _plan_removed(self, update: Any) -> None:
        self.plans.pop(update.plan_id, None)

    def _commands(self, update: Any) -> None:
        self.commands = list(update.available_commands)

    def _config_options(self, update: Any) -> None:
        self.config_options = list(update.config_options)

    def _mode(self, update: Any) -> None:
        self.mode = update.current_mode_id

    def _session_info(self, update: Any) -> None:
        patch(self, update, "title", "updated_at")

    def _usage(self, update: Any) -> None:
        patch(self.usage, update, "used", "size", "cost", null_keeps=is_v1(update))

    def _state(self, update: Any) -> None:
        self.state = dict(tags_of(type(update))).get("state") or update.state
        self.stop_reason = getattr(update, "stop_reason", None)
        background = getattr(update, "background", None)
        self.background = None if background is None else list(background)

    def _keep(self, update: Any) -> None:
        self.unknown.append(update)

    def _skip(self, update: Any) -> None:
        """Some updates mean something only at the moment that they arrive."""


def _record(records: dict[str, R], id: str, make: Callable[[str], R]) -> R:
    if id not in records:
        records[id] = make(id)
    return records[id]


def _replace_blocks(record: Streamed, blocks: Any) -> None:
    if blocks is not UNSET:
        record._blocks.replace(blocks or ())


_TOOL_CALL_FIELDS = (
    "title",
    "name",
    "kind",
    "status",
    "content",
    "locations",
    "raw_input",
    "raw_output",
    "capabilities",
)
_FOLDS: dict[str, Fold] = {
    "user_message_chunk": partial(Transcript._message_chunk, role="user"),
    "agent_message_chunk": partial(Transcript._message_chunk, role="agent"),
    "agent_thought_chunk": partial(Transcript._message_chunk, role="thought"),
    "user_message": partial(Transcript._whole_message, role="user"),
    "agent_message": partial(Transcript._whole_message, role="agent"),
    "agent_thought": partial(Transcript._whole_message, role="thought"),
    "session_message": Transcript._session_message,
    "session_message_chunk": Transcript._session_message_chunk,
    "compaction_update": Transcript._compaction,
    "compaction_summary_chunk": Transcript._compaction_chunk,
    "tool_call": Transcript._tool_call,
    "tool_call_update": Transcript._tool_call_update,
    "tool_call_content_chunk": Transcript._tool_call_chunk,
    "terminal_update": Transcript._terminal,
    "terminal_output_chunk": Transcript._terminal_chunk,
    "plan": Transcript._plan,
    "plan_update": Transcript._plan_update,
    "plan_removed": Transcript._plan_removed,
    "available_commands_update": Transcript._commands,
    "config_option_update": Transcript._config_options,
    "current_mode_update": Transcript._mode,
    "session_info_update": Transcript._session_info,
    "usage_update": Transcript._usage,
    "state_update": Transcript._state,
    "notice": Transcript._skip,
    "replay_complete": Transcript._skip,
}


@cache
def _fold_for(cls: type) -> Fold:
    tags: list[Tag | OtherTag] = [*markers_of(cls, Tag), *markers_of(cls, OtherTag)]
    if not any(tag.key == "sessionUpdate" for tag in tags):
        raise UsageError(f"expected a session update, such as `params.update`, found {cls.__name__}")
    return _FOLDS.get(dict(tags_of(cls)).get("sessionUpdate", ""), Transcript._keep)
