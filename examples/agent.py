"""An agent on stdio that speaks both protocol versions and takes a system prompt.

It has no model. It answers by quoting its instructions, so that the effect of a system prompt shows,
and it asks permission before it stores a prompt that starts with "Remember".
"""

import re
import sys
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from acp_schema import (
    Code,
    Codec,
    Connection,
    DecodeError,
    ErrorResponse,
    Invalid,
    Message,
    Notification,
    Request,
    Response,
    system_prompt,
    v1,
    v2,
)

FEATURES = ["unstable_session_system_prompt", "unstable_protocol_v2"]
BUILT_IN = "You are the example agent."
INFO = v1.Implementation(name="example-agent", version="1.0")
# Both versions share these types.
PROMPT_CAPABILITY = v1.SessionSystemPromptCapabilities(
    mode=v1.SessionSystemPromptModeCapabilities(override=v1.SessionSystemPromptOverrideCapabilities())
)


@dataclass
class Session:
    cwd: str
    instructions: str
    notes: list[str] = field(default_factory=list)


@dataclass
class Turn:
    """A prompt that is waiting for the user's permission."""

    request: Request
    note: str
    tool_call_id: str


class Agent:
    def __init__(self) -> None:
        self.connection = Connection([Codec(types, features=FEATURES) for types in (v1, v2)], side="agent")
        self.initialized = False
        self.sessions: dict[str, Session] = {}
        self.waiting: dict[int | str | None, Turn] = {}
        self.numbers = count(1)

    @property
    def types(self) -> Any:
        """`v1` or `v2`, whichever `initialize` settled on."""
        return self.connection.codec.types

    def run(self) -> None:
        while True:
            chunk = sys.stdin.buffer.read1()
            for message in self.connection.receive(chunk):
                self.handle(message)
            sys.stdout.buffer.flush()
            if not chunk:
                return

    def write(self, line: bytes) -> None:
        sys.stdout.buffer.write(line)

    def handle(self, message: Message) -> None:
        match message:
            case Request():
                try:
                    self.serve(message)
                except DecodeError as error:
                    self.write(self.connection.fail(message, error))
            case Notification(method="session/cancel", params=params):
                self.cancel(params.session_id)
            case Response(id=id, result=result) if id in self.waiting:
                self.finish_note(self.waiting.pop(id), result.outcome)
            case ErrorResponse(id=id) | Invalid(id=id, is_response=True) if id in self.waiting:
                self.finish_note(self.waiting.pop(id), None)
            case Invalid(reply=bytes(reply)):
                self.write(reply)

    def serve(self, request: Request) -> None:
        params, types = request.params, self.types
        if request.method != "initialize" and not self.initialized:
            raise DecodeError("the first request must be initialize", "$.method", Code.INVALID_REQUEST)
        match request.method:
            case "initialize":
                result = self.describe()
                self.initialized = True
            case "session/new":
                # This raises for a mode or a block that we do not support, before there is a session.
                instructions = system_prompt.resolve(params.system_prompt, PROMPT_CAPABILITY, BUILT_IN)
                session_id = f"session-{next(self.numbers)}"
                self.sessions[session_id] = Session(params.cwd, instructions)
                result = types.NewSessionResponse(session_id=session_id)
            case "session/resume":
                session = self.session(params.session_id)
                if params.system_prompt is not None:
                    session.instructions = system_prompt.resolve(
                        params.system_prompt, PROMPT_CAPABILITY, BUILT_IN
                    )
                if types is v2 and params.replay_from is not None:  # There is no history to replay.
                    self.update(params.session_id, v2.ReplayComplete())
                result = types.ResumeSessionResponse()
            case "session/list":
                found = [
                    types.SessionInfo(session_id=session_id, cwd=session.cwd)
                    for session_id, session in self.sessions.items()
                    if params.cwd in (None, session.cwd)
                ]
                result = types.ListSessionsResponse(sessions=found)
            case "session/close":
                self.cancel(params.session_id)
                result = types.CloseSessionResponse()
            case "session/prompt":
                return self.start_turn(request)
            case _:
                raise DecodeError("this agent does not serve the method", "$.method", Code.METHOD_NOT_FOUND)
        self.write(self.connection.respond(request, result))

    def describe(self) -> object:
        if self.types is v2:
            capabilities = v2.AgentCapabilities(
                session=v2.SessionCapabilities(system_prompt=PROMPT_CAPABILITY)
            )
            return v2.InitializeResponse(protocol_version=2, info=INFO, capabilities=capabilities)
        sessions = v1.SessionCapabilities(
            system_prompt=PROMPT_CAPABILITY,
            list=v1.SessionListCapabilities(),
            resume=v1.SessionResumeCapabilities(),
            close=v1.SessionCloseCapabilities(),
        )
        return v1.InitializeResponse(
            protocol_version=1,
            agent_info=INFO,
            agent_capabilities=v1.AgentCapabilities(session_capabilities=sessions),
        )

    def session(self, session_id: str) -> Session:
        if session_id not in self.sessions:
            raise DecodeError("no such session", "$.sessionId", Code.NOT_FOUND)
        return self.sessions[session_id]

    def start_turn(self, request: Request) -> None:
        session_id, blocks = request.params.session_id, request.params.prompt
        session = self.session(session_id)
        text = " ".join(block.text for block in blocks if isinstance(block, self.types.TextContent))
        if self.types is v2:  # v2 answers at once, and reports the end of the turn as a state.
            message_id = f"message-{next(self.numbers)}"
            self.write(self.connection.respond(request, v2.PromptResponse(message_id=message_id)))
            self.update(session_id, v2.UserMessage(message_id=message_id, content=blocks))
            self.update(session_id, v2.RunningStateUpdate())
        if text.startswith("Remember"):
            self.ask_permission(Turn(request, text, f"call-{next(self.numbers)}"))
        else:
            self.say(session_id, f"My instructions are:\n{session.instructions}\n\nYou said: {text}")
            self.end_turn(request, "end_turn")

    def ask_permission(self, turn: Turn) -> None:
        session_id, types = turn.request.params.session_id, self.types
        options = [
            types.PermissionOption(option_id="allow", name="Allow", kind="allow_once"),
            types.PermissionOption(option_id="reject", name="Reject", kind="reject_once"),
        ]
        call = types.ToolCallUpdate(tool_call_id=turn.tool_call_id, title="Store a note")
        if types is v2:
            self.update(session_id, call)
            about = {"title": call.title, "subject": v2.ToolCallPermissionSubject(tool_call=call)}
        else:
            self.update(session_id, v1.ToolCall(tool_call_id=call.tool_call_id, title=call.title))
            about = {"tool_call": call}
        question = types.RequestPermissionRequest(session_id=session_id, options=options, **about)
        id, line = self.connection.request(question)
        self.waiting[id] = turn
        self.write(line)

    def finish_note(self, turn: Turn, outcome: object) -> None:
        session_id, types = turn.request.params.session_id, self.types
        if isinstance(outcome, types.CancelledPermissionOutcome):
            return self.end_turn(turn.request, "cancelled")
        allowed = isinstance(outcome, types.SelectedPermissionOutcome) and outcome.option_id == "allow"
        notes = self.sessions[session_id].notes
        if allowed:
            notes.append(turn.note)
        status = "completed" if allowed else "failed"
        self.update(session_id, types.ToolCallUpdate(tool_call_id=turn.tool_call_id, status=status))
        self.say(session_id, f"Notes stored: {len(notes)}")
        self.end_turn(turn.request, "end_turn")

    def cancel(self, session_id: str) -> None:
        for id, turn in list(self.waiting.items()):
            if turn.request.params.session_id == session_id:
                del self.waiting[id]
                self.end_turn(turn.request, "cancelled")

    def say(self, session_id: str, text: str) -> None:
        stream = self.connection.text_stream(session_id)
        for token in re.findall(r"\S+\s*", text):
            self.write(stream(token))

    def update(self, session_id: str, update: Any) -> None:
        notification = v2.UpdateSessionNotification if self.types is v2 else v1.SessionNotification
        self.write(self.connection.notify(notification(session_id=session_id, update=update)))

    def end_turn(self, request: Request, reason: Any) -> None:
        if self.types is v2:
            self.update(request.params.session_id, v2.IdleStateUpdate(stop_reason=reason))
        else:
            self.write(self.connection.respond(request, v1.PromptResponse(stop_reason=reason)))


if __name__ == "__main__":
    Agent().run()
