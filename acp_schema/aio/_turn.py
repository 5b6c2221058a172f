"""What an `on_turn` handler works with. Each method writes the form that the connection's version has."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from acp_schema._common.content import TextBlock
from acp_schema._errors import Code, RpcError, UsageError
from acp_schema.aio._peer import Peer
from acp_schema.aio._progress import Progress, new_id

if TYPE_CHECKING:
    from acp_schema import v1, v2

StopReason: TypeAlias = Literal["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"]
"""What a turn's handler may return."""


class Step(NamedTuple):
    """One step of a plan."""

    content: str
    status: Literal["pending", "in_progress", "completed"] = "pending"
    priority: Literal["high", "medium", "low"] = "medium"


class Turn:
    """One prompt, and the ways to answer it. Once its handler has ended, sending raises `UsageError`."""

    def __init__(self, request: v1.PromptRequest | v2.PromptRequest, peer: Peer, progress: Progress) -> None:
        self.request = request
        """The prompt as it came."""
        self.peer = peer
        """The client, for anything that this class has no method for."""
        self.session_id = request.session_id
        """The session that the prompt is for."""
        self._progress = progress
        self._outbox = progress.outbox
        self._reply: Callable[[str], bytes] | None = None
        self._thought: Callable[[str], bytes] | None = None

    @property
    def text(self) -> str:
        """The prompt's text blocks, with a newline between them."""
        return "\n".join(it.text for it in self.request.prompt if isinstance(it, TextBlock))

    async def say(self, token: str) -> None:
        """Add a piece of text to the reply. After a thought or a tool call, that is a new message."""
        if self._reply is None or self._progress.is_over:
            self._reply = self._start_message(self._progress.types.AgentMessageChunk)
        if self._outbox.add(self._reply(token)):
            await self._outbox.take_turn()

    async def think(self, token: str) -> None:
        """Add a piece of text to the agent's reasoning."""
        if self._thought is None or self._progress.is_over:
            self._thought = self._start_message(self._progress.types.AgentThoughtChunk)
        if self._outbox.add(self._thought(token)):
            await self._outbox.take_turn()

    async def plan(self, steps: Iterable[str | Step]) -> None:
        """Show a plan in place of the last one. A string is a pending step."""
        types = self._progress.types
        entries = [types.PlanEntry(**(Step(it) if isinstance(it, str) else it)._asdict()) for it in steps]
        if self._progress.is_v1:
            await _send(self._progress, types.Plan(entries=entries))
        else:
            await _send(
                self._progress, types.PlanUpdate(plan=types.PlanItems(plan_id="plan", entries=entries))
            )

    @asynccontextmanager
    async def tool_call(
        self,
        title: str,
        *,
        kind: v1.ToolKind = "other",
        paths: Iterable[str | os.PathLike[str]] = (),
        raw_input: object = None,
    ) -> AsyncIterator[ToolUse]:
        """Report a tool call while the `async with` block runs. `paths` are the files that it works on.

        It ends as completed, or as failed after an exception, a refused permission or `fail()`. If the turn
        is cancelled, it ends as cancelled in v2 and as failed in v1.
        """
        progress, types = self._progress, self._progress.types
        use = ToolUse(title, progress)
        locations = [types.ToolCallLocation(path=os.fspath(path)) for path in paths] or None
        announce = types.ToolCall if progress.is_v1 else types.ToolCallUpdate
        start = announce(
            tool_call_id=use.id,
            title=title,
            kind=kind,
            status="in_progress",
            **_set(locations=locations, raw_input=raw_input),
        )
        progress.go_on()
        must_wait = self._outbox.add(progress.line_of(start))
        self._reply = self._thought = None
        status = "failed"
        try:
            if must_wait:
                await self._outbox.take_turn()
            yield use
            status = "failed" if use.has_failed else "completed"
        finally:
            if status == "failed" and progress.is_cancelled and not progress.is_v1:
                status = "cancelled"
            if not progress.is_over:
                progress.report(types.ToolCallUpdate(tool_call_id=use.id, status=status))

    def _start_message(self, chunk: Any) -> Callable[[str], bytes]:
        self._progress.go_on()
        self._reply = self._thought = None
        return self._progress.connection.text_stream(self.session_id, chunk=chunk, message_id=new_id())


class ToolUse:
    """A tool call that is under way."""

    def __init__(self, title: str, progress: Progress) -> None:
        self.id = new_id()
        """The tool call's id, for updates of your own."""
        self.has_failed = False
        """Whether it is to end as failed."""
        self._title = title
        self._progress = progress

    def fail(self) -> None:
        """Have the call end as failed."""
        self.has_failed = True

    async def report(
        self,
        *content: str | v1.ToolCallContent | v2.ToolCallContent,
        title: str | None = None,
        raw_output: object = None,
    ) -> None:
        """Change what is shown of the call. Any `content` takes the place of all that it had."""
        types = self._progress.types
        pieces = [
            types.Content(types.TextContent(it)) if isinstance(it, str) else it for it in content
        ] or None
        changes = _set(content=pieces, title=title, raw_output=raw_output)
        await _send(self._progress, types.ToolCallUpdate(tool_call_id=self.id, **changes))
        self._title = title or self._title

    def ask_permission(self) -> Coroutine[Any, Any, bool]:
        """Ask the user to allow this call once. If they do not, it ends as failed.

        A client that answers that the turn is cancelled cancels the handler.
        """
        return _MustAwait(self._ask_permission())

    async def _ask_permission(self) -> bool:
        progress, types = self._progress, self._progress.types
        progress.go_on()
        about = types.ToolCallUpdate(tool_call_id=self.id, title=self._title, status="pending")
        question = types.RequestPermissionRequest(
            session_id=progress.session_id,
            options=[
                types.PermissionOption(option_id="allow", name="Allow", kind="allow_once"),
                types.PermissionOption(option_id="reject", name="Reject", kind="reject_once"),
            ],
            **(
                {"tool_call": about}
                if progress.is_v1
                else {"title": self._title, "subject": types.ToolCallPermissionSubject(tool_call=about)}
            ),
        )
        try:
            outcome = (await progress.ask(question)).outcome
        except RpcError as error:
            if error.code != Code.REQUEST_CANCELLED:
                raise
            outcome = None
        if isinstance(outcome, types.CancelledPermissionOutcome):
            progress.cancel()
            await asyncio.sleep(0)
            raise asyncio.CancelledError  # This is some task other than the handler's own.
        if isinstance(outcome, types.SelectedPermissionOutcome) and outcome.option_id == "allow":
            await _send(progress, types.ToolCallUpdate(tool_call_id=self.id, status="in_progress"))
            return True
        self.fail()
        return False


class _MustAwait(Coroutine[Any, Any, bool]):
    """A plain coroutine counts as true, so a forgotten `await` would be a permission."""

    def __init__(self, inner: Coroutine[Any, Any, bool]) -> None:
        self._inner = inner

    def __bool__(self) -> bool:
        self._inner.close()
        raise UsageError("`ask_permission()` has to be awaited")

    def __await__(self) -> Generator[Any, None, bool]:
        return self._inner.__await__()

    def send(self, value: Any) -> Any:
        return self._inner.send(value)

    def throw(self, *error: Any) -> Any:
        return self._inner.throw(*error)

    def close(self) -> None:
        self._inner.close()


def _set(**fields: object) -> dict[str, object]:
    """Without those that are `None`, which in v2 would clear a value."""
    return {name: value for name, value in fields.items() if value is not None}


async def _send(progress: Progress, update: object) -> None:
    progress.go_on()
    if progress.outbox.add(progress.line_of(update)):
        await progress.outbox.take_turn()
