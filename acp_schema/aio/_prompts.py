"""A client's side of turns: when one is over, and what cancelling it entails."""

import asyncio
from functools import partial
from typing import Any

import attrs

from acp_schema._common.updates import Usage
from acp_schema._connection.connection import Connection
from acp_schema._errors import Code, RpcError
from acp_schema._faults import version_of
from acp_schema._model.markers import JsonObject
from acp_schema._model.messages import Request
from acp_schema._model.methods import PERMISSION
from acp_schema._model.tagging import tags_of
from acp_schema.aio._asking import Requests, Waiter, exception_for
from acp_schema.aio._inbox import Handler, Inbox
from acp_schema.aio._outbox import Outbox
from acp_schema.aio._recent import Recent
from acp_schema.aio._serving import Call, Calls

_UPDATES_THAT_MARK_TURNS = ("state_update", "user_message", "user_message_chunk")


@attrs.frozen
class TurnEnd:
    """How a turn ended."""

    stop_reason: str | None
    """Such as `end_turn` or `cancelled`. Only in v2 may an agent give none."""
    usage: Usage | None = None
    meta: JsonObject | None = None


@attrs.define
class _Work:
    """A stretch of a v2 session's work, up to its next change from active to idle."""

    is_active: bool = False
    outcome: TurnEnd | RpcError | None = None


@attrs.define(eq=False)
class _Prompt:
    is_cancelled: bool = False


@attrs.define(eq=False)
class _Accepted:
    """A v2 prompt that waits for its turn's end. It holds on to its work, which the tables may forget."""

    message_id: str
    waiter: Waiter
    work: _Work | None


class _MarksTurns(dict[type, bool]):
    """By the class of an update, whether it tells where a v2 turn begins or ends."""

    def __missing__(self, cls: type) -> bool:
        kind = dict(tags_of(cls)).get("sessionUpdate")
        return self.setdefault(cls, kind in _UPDATES_THAT_MARK_TURNS and version_of(cls) == 2)


class Prompts:
    def __init__(
        self, connection: Connection, inbox: Inbox, outbox: Outbox, calls: Calls, requests: Requests
    ) -> None:
        self._connection = connection
        self._inbox = inbox
        self._outbox = outbox
        self._calls = calls
        self._requests = requests
        self._open: dict[str, list[_Prompt]] = {}
        self._accepted: dict[str, list[_Accepted]] = {}
        self._cancelled: Recent[bool] = Recent()
        """The sessions whose latest turn we have cancelled, and have not seen end."""
        self._current_work: Recent[_Work] = Recent()
        # A prompt's answer, which names its message, may come after the whole turn.
        self._work_by_message: Recent[_Work] = Recent()
        self.marks_turns = _MarksTurns()
        requests.on_sent = self._on_sent

    async def prompt(self, request: Any) -> TurnEnd:
        session_id, prompt = request.session_id, _Prompt()
        self._open.setdefault(session_id, []).append(prompt)
        is_abandoned = False
        try:
            return await self._run(request, prompt)
        except RpcError as error:
            if prompt.is_cancelled and error.code == Code.REQUEST_CANCELLED:
                return TurnEnd("cancelled")
            raise
        except asyncio.CancelledError:
            is_abandoned = True
            if not prompt.is_cancelled:
                self.cancel(session_id)
            raise
        finally:
            self._open[session_id].remove(prompt)
            if not self._open[session_id]:
                del self._open[session_id]
                if prompt.is_cancelled and not is_abandoned:
                    self._cancelled.discard(session_id, "")

    async def _run(self, request: Any, prompt: _Prompt) -> TurnEnd:
        answer = await self._requests.ask(
            request, is_unwanted=lambda: prompt.is_cancelled, announces_giving_up=False
        )
        if self._connection.codec.version == 1:
            return TurnEnd(answer.stop_reason, answer.usage, answer.meta)
        session_id = request.session_id
        waiter, work = (
            self._requests.waiter(session_id),
            self._work_by_message.get(session_id, answer.message_id),
        )
        if work is not None and work.outcome is not None:
            waiter.release(work.outcome)
        elif self._requests.closed:
            raise self._requests.closed.again()
        self._accepted.setdefault(session_id, []).append(
            accepted := _Accepted(answer.message_id, waiter, work)
        )
        try:
            end: TurnEnd = await self._requests.wait(waiter)
        finally:
            self._accepted[session_id].remove(accepted)
            if not self._accepted[session_id]:
                del self._accepted[session_id]
        return end

    def cancel(self, session_id: str) -> bool:
        """Return whether the caller must take its turn at the outbox."""
        types = self._connection.codec.types
        notice = (
            types.CancelNotification
            if self._connection.codec.version == 1
            else types.CancelSessionNotification
        )
        must_wait = self._outbox.add(self._connection.notify(notice(session_id=session_id)))
        self._mark_cancelled(session_id)
        return must_wait

    def _on_sent(self, params: Any) -> None:
        """To close a session is also to cancel its work."""
        types = self._connection.codec.types
        if isinstance(params, types.PromptRequest):
            self._cancelled.discard(params.session_id, "")
        elif isinstance(params, types.CloseSessionRequest):
            self._mark_cancelled(params.session_id)

    def _mark_cancelled(self, session_id: str) -> None:
        if session_id in self._open:
            self._cancelled.put(session_id, "", True)
        for prompt in self._open.get(session_id, ()):
            prompt.is_cancelled = True
        for call in self._calls.in_group((PERMISSION, session_id)):
            self._cancel_question(call)

    def serve_question(self, request: Request, handler: Handler, peer: object) -> None:
        """A permission request may cross our `session/cancel` on the wire."""
        session_id = request.params.session_id
        call = self._calls.start(request, handler, peer, (PERMISSION, session_id))
        if call and self._cancelled.get(session_id, ""):
            self._cancel_question(call)

    def _cancel_question(self, call: Call) -> None:
        """In v1 the client ends them all.

        In v2 the agent says which, since some belong to background work.
        """
        types = self._connection.codec.types
        call.if_cancelled = types.RequestPermissionResponse(outcome=types.CancelledPermissionOutcome())
        if self._connection.codec.version == 1:
            self._calls.answer(call, call.if_cancelled)
            call.cancel()

    def observe(self, params: Any) -> None:
        """Take note of an update that `marks_turns`, once its handler has been started."""
        self._inbox.put_first([partial(self._fold, params.session_id, params.update)])

    def _fold(self, session_id: str, update: Any) -> None:
        types = self._connection.codec.types
        accepted = self._accepted.get(session_id, ())
        work = self._current_work.get(session_id, "")
        if work is None:
            work = next((it.work for it in accepted if it.work and not it.work.outcome), _Work())
            self._current_work.put(session_id, "", work)
        if not isinstance(update, types.StateUpdate):
            if self._work_by_message.get(session_id, update.message_id) is None:
                self._work_by_message.put(session_id, update.message_id, work)
            for it in accepted:
                if it.work is None and it.message_id == update.message_id:
                    it.work = work
        elif not isinstance(update, types.IdleStateUpdate):
            work.is_active = True
        elif work.is_active:  # Any other `idle` is a snapshot.
            work.outcome = _outcome_of(update)
            self._current_work.discard(session_id, "")
            for it in accepted:
                if it.work is work:
                    it.waiter.release(work.outcome)

    def close(self) -> None:
        for accepted in self._accepted.values():
            for it in accepted:
                if self._requests.closed and not (it.work and it.work.outcome):
                    it.waiter.settle(self._requests.closed.again())


def _outcome_of(idle: Any) -> TurnEnd | RpcError:
    if idle.stop_reason != "error":
        return TurnEnd(idle.stop_reason, idle.usage, idle.meta)
    if idle.error is None:
        return RpcError(Code.INTERNAL_ERROR, "The turn failed.")
    return exception_for(idle.error)
