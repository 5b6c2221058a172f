"""An agent's side of turns: each session's prompts in order, from their arrival to their end."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias, get_args
from weakref import WeakValueDictionary

from acp_schema._connection.connection import Connection
from acp_schema._connection.outgoing import error_fields
from acp_schema._errors import Code, UsageError
from acp_schema._model.messages import Request
from acp_schema._model.methods import PROMPT
from acp_schema.aio._asking import Requests
from acp_schema.aio._capabilities import check_prompt_content
from acp_schema.aio._inbox import Handler
from acp_schema.aio._link import is_only_closed
from acp_schema.aio._outbox import Outbox
from acp_schema.aio._peer import Peer
from acp_schema.aio._progress import Progress, cancel_turn
from acp_schema.aio._recent import Recent
from acp_schema.aio._serving import Call, Calls
from acp_schema.aio._turn import StopReason, Turn

TurnHandler: TypeAlias = Callable[[Turn], Awaitable[StopReason | None]]


class Turns:
    def __init__(
        self, handler: TurnHandler, connection: Connection, outbox: Outbox, calls: Calls, requests: Requests
    ) -> None:
        self._handler = handler
        self._connection = connection
        self._outbox = outbox
        self._calls = calls
        self._requests = requests
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._answers: Recent[asyncio.Future[object]] = Recent()
        """By idempotency key, a v2 prompt's result or its error."""

    def start(self, request: Request, peer: Peer) -> None:
        self._calls.start(request, self._serve, peer, (PROMPT, request.params.session_id))

    def cancel(self, session_id: str) -> None:
        for call in self._calls.in_group((PROMPT, session_id)):
            if call.watcher is not None:  # Its acceptance is due, and its repeats need that answer.
                call.watcher.before_sending()
            key = getattr(call.request.params, "idempotency_key", None)
            first = None if key is None else self._answers.get(session_id, key)
            if first is not None and first.done():  # The prompt that this one repeats has been accepted.
                call.if_cancelled = first.result()
            cancel_turn(call, self._connection)

    def close_session(self, request: Request, handler: Handler | None, peer: Peer) -> None:
        """The session's turns end first, and later prompts wait until the handler has closed it."""

        async def close(params: Any, peer: Peer) -> object:
            async with self._lock(params.session_id):
                return await handler(params, peer) if handler else peer.codec.types.CloseSessionResponse()

        self.cancel(request.params.session_id)
        self._calls.start(request, close, peer)

    def _lock(self, session_id: str) -> asyncio.Lock:
        return self._locks.setdefault(session_id, asyncio.Lock())

    async def _serve(self, params: Any, peer: Peer) -> object:
        call = self._calls.current()
        assert call is not None
        if self._connection.codec.version > 1:
            check_prompt_content(peer.initialize_response, params.prompt)
            if params.idempotency_key is not None:
                if (first := self._answers.get(params.session_id, params.idempotency_key)) is not None:
                    return await _same_answer(first)
                self._remember_answer(call, params.session_id, params.idempotency_key)
        async with self._lock(params.session_id):
            return await self._run(call, peer)

    def _remember_answer(self, call: Call, session_id: str, key: str) -> None:
        def on_answer(outcome: object) -> None:
            answer.set_result(outcome)
            if isinstance(outcome, Exception):  # A refused prompt leaves its key unused.
                self._answers.discard(session_id, key)

        answer = asyncio.get_running_loop().create_future()
        self._answers.put(session_id, key, answer)
        call.on_answer = on_answer

    async def _run(self, call: Call, peer: Peer) -> object:
        """Return v1's result. By then v2's has been sent."""
        progress = call.watcher = Progress(self._connection, self._outbox, self._calls, self._requests, call)
        types = progress.types
        end: dict[str, object]
        if not progress.is_v1:  # This runs as soon as the handler first waits.
            asyncio.get_running_loop().call_soon(progress.before_sending)
        try:
            reason = await self._handler(Turn(call.request.params, peer, progress))
            if reason is not None and reason not in get_args(StopReason):
                raise UsageError(f"expected a stop reason or None from the turn's handler, found {reason!r}")
            progress.before_sending()
            end = {"stop_reason": reason or "end_turn"}
        except (Exception, asyncio.CancelledError, BaseExceptionGroup) as error:
            is_cut_off = self._requests.closed and (
                is_only_closed(error) or isinstance(error, asyncio.CancelledError)
            )
            if is_cut_off:
                call.is_cancelled = True  # The client has gone, which is no failure of the turn's.
            if progress.message_id is None and not (is_cut_off and progress.is_v1):
                raise
            failure = self._calls.error_for(call, error)
            end = {"stop_reason": "error", "error": types.Error(**error_fields(failure))}
            if failure.code == Code.REQUEST_CANCELLED:
                end = {"stop_reason": "cancelled"}
        finally:
            progress.is_over, call.watcher = True, None
            progress.withdraw_questions()
        if call.is_cancelled:
            end = {"stop_reason": "cancelled"}
        if progress.is_v1:
            return types.PromptResponse(**end)
        progress.report(types.IdleStateUpdate(**end))
        return None


async def _same_answer(first: asyncio.Future[object]) -> object:
    outcome = await asyncio.shield(first)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
