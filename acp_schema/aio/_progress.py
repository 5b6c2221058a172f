"""What the protocol has to hear of a running turn, beside what its handler says."""

import os
from typing import Any

from acp_schema._codec.codec import routes_of
from acp_schema._connection.connection import Connection
from acp_schema._errors import EncodeError, RpcError, UsageError
from acp_schema._model.methods import PERMISSION, UPDATE
from acp_schema.aio._asking import Requests
from acp_schema.aio._outbox import Outbox
from acp_schema.aio._serving import Call, Calls


def new_id() -> str:
    """Random, since a session's ids must stay apart when the agent is restarted."""
    return os.urandom(9).hex()


class Progress:
    """In v2 it accepts the prompt and reports each state.

    In both versions it tracks questions to the user.
    """

    def __init__(
        self, connection: Connection, outbox: Outbox, calls: Calls, requests: Requests, call: Call
    ) -> None:
        self.connection = connection
        self.outbox = outbox
        self.types = connection.codec.types
        self.is_v1 = connection.codec.version == 1
        self.session_id: str = call.request.params.session_id
        self.message_id: str | None = None
        """That of the user's message, once v2's answer has accepted it."""
        self.is_over = False
        self._calls = calls
        self._requests = requests
        self._call = call
        self._notification = routes_of(connection.codec).require(UPDATE, False).params.annotation
        self._questions: set[int] = set()
        """Our open requests that wait for the user."""
        self._acceptance = None if self.is_v1 else self._write_user_message()

    def _write_user_message(self) -> tuple[str, bytes]:
        """Its id and its line. This comes first, since an accepted prompt can no longer be refused."""
        message = self.types.UserMessage(message_id=new_id(), content=self._call.request.params.prompt)
        try:
            return message.message_id, self.line_of(message)
        except EncodeError as error:
            raise RpcError.invalid_params(f"The prompt cannot be reported back: {error.reason}") from None

    @property
    def is_cancelled(self) -> bool:
        return self._call.is_cancelled

    def before_sending(self) -> None:
        if self._acceptance and not self.is_over:
            (self.message_id, user_message), self._acceptance = self._acceptance, None
            self._calls.answer(self._call, self.types.PromptResponse(message_id=self.message_id))
            self.outbox.reply(user_message)
            self.report(self.types.RunningStateUpdate())

    def go_on(self) -> None:
        """The handler is about to send something."""
        if self.is_over:
            raise UsageError("the turn has ended; updates outside a turn go through `peer.notify`")
        self.before_sending()

    def line_of(self, update: Any) -> bytes:
        return self.connection.notify(self._notification(session_id=self.session_id, update=update))

    def report(self, update: Any) -> None:
        self.outbox.reply(self.line_of(update))

    async def ask(self, question: Any) -> Any:
        """The question is this turn's, whichever task asks it."""
        return await self._requests.ask(question, call=self._call)

    def on_request(self, id: int, method: str) -> None:
        self.before_sending()
        if method in (PERMISSION, "elicitation/create"):
            self._questions.add(id)
            if len(self._questions) == 1 and not self.is_v1:
                self.report(self.types.RequiresActionStateUpdate())

    def on_request_over(self, id: int) -> None:
        was_question = id in self._questions
        self._questions.discard(id)
        if was_question and not (self._questions or self.is_v1 or self.is_cancelled):
            self.report(self.types.RunningStateUpdate())

    def cancel(self) -> None:
        cancel_turn(self._call, self.connection)

    def withdraw_questions(self) -> None:
        """In v1 too: its client ends only those that it can tell are of a turn that it has cancelled."""
        questions, self._questions = self._questions, set()
        for id in sorted(questions):
            self._requests.withdraw(id, announce=True)


def cancel_turn(call: Call, connection: Connection) -> None:
    """Cancel a prompt, whether it is running or queued, as `session/cancel` does."""
    if connection.codec.version == 1:
        call.if_cancelled = connection.codec.types.PromptResponse(stop_reason="cancelled")
    call.cancel()
    if isinstance(call.watcher, Progress):
        call.watcher.withdraw_questions()
