"""An agent serves nothing before `initialize`, and takes no repeat of that once work has begun."""

from typing import Any

from acp_schema._errors import Code, RpcError
from acp_schema._model.messages import Notification, Request
from acp_schema._model.methods import HANDSHAKES
from acp_schema.aio._inbox import Handler, Inbox
from acp_schema.aio._serving import Calls


class Handshake:
    """The `initialize` that is in force, if one is."""

    request: Any = None
    response: Any = None


class Gate:
    def __init__(self, handshake: Handshake, inbox: Inbox, calls: Calls, *, is_open: bool) -> None:
        self._handshake = handshake
        self._inbox = inbox
        self._calls = calls
        self._is_open = is_open
        self._has_begun = False
        self._held: list[object] | None = None
        """What a client has sent ahead of the answer to its handshake."""
        self.held_weight = 0

    def holds(self, message: object) -> bool:
        """Put a message aside if a handshake is under way."""
        if self._held is not None:
            self._held.append(message)
            self.held_weight += self._inbox.message_weight
        return self._held is not None

    def lets_through(self, call: Request | Notification) -> bool:
        """If not, the call has been refused, ignored, or put aside until the handshake is over."""
        if self.holds(call):
            return False
        if not isinstance(call, Request):
            return self._is_open
        if call.method in HANDSHAKES:
            if not self._has_begun:
                return True
            reason = "The connection is in use, so initialize cannot be repeated."
        elif self._is_open:
            self._has_begun = True
            return True
        else:
            reason = "The first request must be initialize."
        self._calls.refuse(call, RpcError(Code.INVALID_REQUEST, reason))
        return False

    def serve_handshake(self, request: Request, handler: Handler, peer: object) -> None:
        def on_answer(outcome: object) -> None:
            if not isinstance(outcome, Exception):
                self._is_open = True
                self._handshake.request, self._handshake.response = request.params, outcome
            held, self._held, self.held_weight = self._held, None, 0
            self._inbox.put_first(held or [])

        if call := self._calls.start(request, handler, peer):
            self._held, call.on_answer = [], on_answer
