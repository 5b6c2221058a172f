"""What handlers and callers hold of the other end."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast, overload

import attrs

from acp_schema._codec.codec import Codec
from acp_schema._common.capabilities import SessionSystemPromptCapabilities
from acp_schema._common.content import SystemPromptBase, TakesSystemPrompt
from acp_schema._connection.connection import Connection
from acp_schema._errors import Code, DecodeError, RpcError, UsageError
from acp_schema._faults import describe
from acp_schema._model.asks import Call
from acp_schema._model.features import SYSTEM_PROMPT
from acp_schema._model.markers import JsonObject
from acp_schema._model.messages import Chunk, Id, Params, Typed
from acp_schema._model.wire import is_ours
from acp_schema.aio._asking import Requests
from acp_schema.aio._capabilities import check_system_prompt, system_prompt_capability
from acp_schema.aio._handshake import Handshake
from acp_schema.aio._outbox import Outbox
from acp_schema.aio._prompts import Prompts, TurnEnd
from acp_schema.aio._serving import Calls

if TYPE_CHECKING:
    from acp_schema import v1, v2

R = TypeVar("R")


class Peer:
    """The other end of a connection. Every method that waits raises `ConnectionClosed` once it has gone."""

    def __init__(
        self,
        connection: Connection,
        outbox: Outbox,
        calls: Calls,
        requests: Requests,
        prompts: Prompts,
        handshake: Handshake,
        ended: asyncio.Event,
    ) -> None:
        self._connection = connection
        self._outbox = outbox
        self._calls = calls
        self._requests = requests
        self._prompts = prompts
        self._handshake = handshake
        self._ended = ended

    @property
    def initialize_request(self) -> v1.InitializeRequest | v2.InitializeRequest | None:
        """The client's half of the handshake that is in force, with its capabilities."""
        return cast("v1.InitializeRequest | v2.InitializeRequest | None", self._handshake.request)

    @property
    def initialize_response(self) -> v1.InitializeResponse | v2.InitializeResponse | None:
        """The agent's half."""
        return cast("v1.InitializeResponse | v2.InitializeResponse | None", self._handshake.response)

    @property
    def system_prompt_capability(self) -> SessionSystemPromptCapabilities | None:
        """What the agent has advertised in either version, for `system_prompt.supports` and `resolve`."""
        return system_prompt_capability(self._handshake.response)

    @property
    def codec(self) -> Codec:
        """The codec of the version in use."""
        return self._connection.codec

    @property
    def pending(self) -> dict[Id, str]:
        """The methods of our unanswered requests, by id."""
        return self._connection.pending

    @overload
    async def request(self, params: Call[object, R]) -> R: ...
    @overload
    async def request(self, params: Typed) -> Any: ...
    @overload
    async def request(self, params: Params, method: str) -> Any: ...
    async def request(self, params: Any, method: str | None = None) -> Any:
        """Send a request and return its result, once the notifications ahead of that have been handled.

        Plain JSON needs its `method`. Raises `RpcError` for an error answer, and `DecodeError` for an
        answer that cannot be read. Cancelling the caller sends `$/cancel_request`. A system prompt that the
        agent has not advertised raises `UsageError`, and is not sent.
        """
        prompt = getattr(params, "system_prompt", None) if isinstance(params, TakesSystemPrompt) else None
        # A wrong value, or one whose flag is off, gets its error as it is written.
        if (
            isinstance(prompt, SystemPromptBase)
            and self._handshake.response
            and SYSTEM_PROMPT in self.codec.features
        ):
            check_system_prompt(self._handshake.response, prompt)
        result = await self._requests.ask(params, method)
        if hasattr(result, "protocol_version") and is_ours(type(result)):
            self._handshake.request, self._handshake.response = params, result
        return result

    async def initialize(
        self, *offers: v1.InitializeRequest | v2.InitializeRequest
    ) -> v1.InitializeResponse | v2.InitializeResponse:
        """Shake hands, given an offer for each version that this client speaks, and return the answer.

        The highest goes first. If the agent chooses a lower version, that offer is sent too, so that its
        capabilities are in force. Raises `RpcError` (-32022) if there is no version in common.
        """
        if not offers or not all(hasattr(offer, "protocol_version") for offer in offers):
            raise UsageError("expected an InitializeRequest for each version, each as an argument of its own")
        offer, *lower = sorted(offers, key=lambda offer: -offer.protocol_version)
        try:
            answer: v1.InitializeResponse | v2.InitializeResponse = await self.request(offer)
        except (RpcError, DecodeError) as error:
            # Some agents take a newer offer for a malformed one.
            if lower and error.code in (Code.UNSUPPORTED_PROTOCOL_VERSION, Code.INVALID_PARAMS):
                return await self.initialize(*lower)
            if isinstance(error, DecodeError) and error.code == Code.UNSUPPORTED_PROTOCOL_VERSION:
                raise RpcError(error.code, str(error), error.data) from None
            raise
        if answer.protocol_version == offer.protocol_version:
            return answer
        for chosen in (other for other in lower if other.protocol_version == answer.protocol_version):
            try:
                return await self.initialize(chosen)
            except RpcError:  # The agent takes no repeat, which matters only if capabilities would be lost.
                if chosen != attrs.evolve(chosen, client_capabilities=self.codec.types.ClientCapabilities()):
                    raise
                return answer
        reason = f"The agent chose version {answer.protocol_version}, which this client does not speak."
        raise RpcError(Code.UNSUPPORTED_PROTOCOL_VERSION, reason)

    @overload
    async def prompt(self, request: v1.PromptRequest | v2.PromptRequest) -> TurnEnd: ...
    @overload
    async def prompt(self, *, session_id: str, text: str) -> TurnEnd: ...
    async def prompt(self, request: Any = None, *, session_id: Any = None, text: Any = None) -> TurnEnd:
        """Send a prompt, and return when its turn is over and the turn's updates have been handled.

        A `session_id` and a `text` stand for a request of the version in use. Raises `RpcError` if the agent
        refuses the prompt or the turn fails. Cancelling the caller cancels the session's work.
        """
        types = self.codec.types
        if request is None:
            request = types.PromptRequest(session_id=session_id, prompt=[types.TextContent(text)])
        elif not isinstance(request, types.PromptRequest):
            raise UsageError(f"expected a v{self.codec.version}.PromptRequest, found {describe(request)}")
        return await self._prompts.prompt(request)

    async def cancel(self, session_id: str) -> None:
        """Send `session/cancel`. In v1, also answer the session's open permission requests as cancelled."""
        if self._prompts.cancel(session_id):
            await self._outbox.take_turn()

    @overload
    async def notify(self, params: Typed) -> None: ...
    @overload
    async def notify(self, params: Params, method: str) -> None: ...
    async def notify(self, params: Any, method: Any = None) -> None:
        """Send a notification. This waits while the peer is not reading. Plain JSON needs its `method`."""
        if self._send(self._connection.notify(params, method)):
            await self._outbox.take_turn()

    def text_stream(
        self,
        session_id: str,
        *,
        chunk: type[Chunk] | None = None,
        message_id: str | None = None,
        meta: JsonObject | None = None,
    ) -> Callable[[str], Awaitable[None]]:
        """An async function that sends a token of text.

        The arguments are those of `Connection.text_stream`.
        """
        line_of = self._connection.text_stream(session_id, chunk=chunk, message_id=message_id, meta=meta)

        async def say(token: str) -> None:
            if self._send(line_of(token)):
                await self._outbox.take_turn()

        return say

    async def wait_closed(self) -> None:
        """Return when the peer has gone."""
        await self._ended.wait()

    def _send(self, line: bytes) -> bool:
        if call := self._calls.current():
            if call.held is not None and not self._outbox.closed:
                call.held.append(line)
                return False
            if call.watcher:
                call.watcher.before_sending()
        return self._outbox.add(line)
