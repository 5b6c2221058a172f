import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import acp
import model
from acp import RequestError, schema

MODES = [
    schema.SessionMode(id="ask", name="Ask first"),
    schema.SessionMode(id="trust", name="Never ask"),
]
OPTIONS = [
    schema.PermissionOption(option_id="allow", name="Allow", kind="allow_once"),
    schema.PermissionOption(option_id="reject", name="Reject", kind="reject_once"),
]


@dataclass
class Session:
    cwd: Path
    mode: str = "ask"
    history: list[str] = field(default_factory=list)
    work: asyncio.Task | None = None


class Agent:
    def __init__(self):
        self.sessions = {}

    def on_connect(self, client):
        self.client = client

    def find(self, session_id):
        if session_id not in self.sessions:
            raise RequestError.session_not_found(session_id)
        return self.sessions[session_id]

    async def initialize(self, client_capabilities=None, **_):
        files = client_capabilities and client_capabilities.fs
        self.can_read = bool(files and files.read_text_file)
        info = schema.Implementation(name="reader", version="1.0")
        return schema.InitializeResponse(protocol_version=1, agent_info=info)

    async def new_session(self, cwd, **_):
        id = uuid4().hex
        self.sessions[id] = Session(Path(cwd))
        modes = schema.SessionModeState(current_mode_id="ask", available_modes=MODES)
        return schema.NewSessionResponse(session_id=id, modes=modes)

    async def set_session_mode(self, session_id, mode_id, **_):
        if mode_id not in [mode.id for mode in MODES]:
            raise RequestError.invalid_params({"modeId": mode_id})
        self.find(session_id).mode = mode_id
        return schema.SetSessionModeResponse()

    async def cancel(self, session_id, **_):
        if work := self.find(session_id).work:
            work.cancel()

    async def prompt(self, session_id, prompt, **_):
        session = self.find(session_id)
        text = "\n".join(block.text for block in prompt if block.type == "text")
        session.work = asyncio.create_task(self.answer(session_id, session, text))
        try:
            reason = await session.work
        except asyncio.CancelledError:
            if asyncio.current_task().cancelling():
                raise
            reason = "cancelled"
        return schema.PromptResponse(stop_reason=reason)

    async def answer(self, id, session, text):
        if text.startswith("read "):
            step = schema.PlanEntry(content=text, status="pending", priority="medium")
            await self.client.session_update(id, schema.AgentPlanUpdate(entries=[step]))
            text = await self.read(id, session, session.cwd / text.removeprefix("read "))
            if text is None:
                return "refusal"
        session.history.append(text)
        async for token in model.reply(session.history):
            block = schema.TextContentBlock(text=token)
            await self.client.session_update(id, schema.AgentMessageChunk(content=block))
        return "end_turn"

    async def read(self, id, session, path):
        if not self.can_read:
            return None
        call, title = uuid4().hex, f"Read {path.name}"

        async def report(**changes):
            update = schema.ToolCallProgress(tool_call_id=call, **changes)
            await self.client.session_update(id, update)

        start = schema.ToolCallStart(
            tool_call_id=call,
            title=title,
            kind="read",
            status="in_progress",
            locations=[schema.ToolCallLocation(path=str(path))],
        )
        await self.client.session_update(id, start)
        status = "failed"
        try:
            if session.mode == "ask":
                about = schema.ToolCallUpdate(tool_call_id=call, title=title, status="pending")
                answer = await self.client.request_permission(id, about, OPTIONS)
                if isinstance(answer.outcome, schema.DeniedOutcome):
                    raise asyncio.CancelledError
                if answer.outcome.option_id != "allow":
                    return None
                await report(status="in_progress")
            file = await self.client.read_text_file(session_id=id, path=str(path))
            block = schema.TextContentBlock(text=file.content)
            await report(content=[schema.ContentToolCallContent(content=block)])
            status = "completed"
            return file.content
        finally:
            await report(status=status)


asyncio.run(acp.run_agent(Agent()))
