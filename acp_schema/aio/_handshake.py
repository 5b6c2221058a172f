"""An agent serves nothing before `initialize`, and takes no repeat of that once work has begun."""

from typing import Any

from acp_schema._errors import Code, RpcError
from acp_schema._model.messages import Notification, Request
from acp_schema._model.methods import HANDSHAKES
from acp_schema.aio._inbox import Handler, Inbox
from acp_schema.aio._serving import Calls


class Gate:
    def __init__(self, inbox: Inbox, calls: Calls, *, is_open: bool) -> None:
        self._inbox = inbox
        self._calls = calls
        self._is_open = is_open
        self._has_begun = False
        self._held: list[Request | Notification] | None = None
        """What a client has sent ahead of the answer to its handshake."""
        self.held_weight = 0

    def lets_through(self, call: Request | Notification) -> bool:
        """If not, the call has been refused, ignored, or put aside until the handshake is over."""
        if self._held is not None:
            self._held.append(call)
            self.held_weight += self._inbox.message_weight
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
        async def serve(params: Any, peer: object) -> None:
            assert call is not None
            self._calls.answer(call, await handler(params, peer))
            self._is_open = True

        if call := self._calls.start(request, serve, peer):
            self._held = []
            call.task.add_done_callback(self._release)

    def _release(self, _: object) -> None:
        held, self._held, self.held_weight = self._held, None, 0
        self._inbox.put_first(held or [])
