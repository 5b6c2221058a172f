"""An agent on the official Python SDK. Arguments: the version and the transport."""

import asyncio
import re
import sys
import uuid

import acp
import loopback
from acp.experimental import v2
from acp.experimental.negotiation import AgentProtocolRouter
from acp.http.asgi import create_asgi_app

VERSION = int(sys.argv[1])
sdk = acp if VERSION == 1 else v2
schema = sdk.schema


class Agent:
    def on_connect(self, client):
        self.client = client
        self.cancelled = asyncio.Event()

    async def initialize(self, **_):
        sessions = {"systemPrompt": {"mode": {"override": {}}}}
        if VERSION == 1:
            answer = {"agentCapabilities": {"sessionCapabilities": sessions}}
        else:
            answer = {"info": {"name": "python-sdk", "version": "1"}, "capabilities": {"session": sessions}}
        return schema.InitializeResponse.model_validate(answer | {"protocolVersion": VERSION})

    async def new_session(self, system_prompt, **_):
        if system_prompt.mode != "override":
            raise acp.RequestError.invalid_params({"mode": system_prompt.mode})
        self.instructions = system_prompt.content[0].text
        return schema.NewSessionResponse(session_id="s")

    async def prompt(self, session_id, prompt, **_):
        if VERSION == 1:
            return schema.PromptResponse(stop_reason=await self.work(prompt[0].text))
        message_id = str(uuid.uuid4())
        self.turn = asyncio.create_task(self.work_until_idle(message_id, prompt[0].text))
        return schema.PromptResponse(message_id=message_id)

    async def cancel(self, **_):
        self.cancelled.set()

    cancel_session = cancel

    async def work_until_idle(self, message_id, text):
        content = [{"type": "text", "text": text}]
        await self.update({"sessionUpdate": "user_message", "messageId": message_id, "content": content})
        await self.update({"sessionUpdate": "state_update", "state": "running"})
        reason = await self.work(text)
        await self.update({"sessionUpdate": "state_update", "state": "idle", "stopReason": reason})

    async def work(self, text):
        reply = f"My instructions are:\n{self.instructions}\n\nYou said: {text}"
        if text.startswith("Remember"):
            options = [schema.PermissionOption(option_id="yes", name="Yes", kind="allow_once")]
            about = (
                {"title": text} if VERSION == 2 else {"tool_call": schema.ToolCallUpdate(tool_call_id="t")}
            )
            answer = await self.client.request_permission(session_id="s", options=options, **about)
            if answer.outcome.outcome == "cancelled":
                await self.cancelled.wait()
                return "cancelled"
            reply = f"Notes stored: {int(answer.outcome.option_id == 'yes')}"
        for token in re.findall(r"\S+\s*", reply):
            content = {"type": "text", "text": token}
            await self.update({"sessionUpdate": "agent_message_chunk", "messageId": "a", "content": content})
        return "end_turn"

    async def update(self, update):
        notification = schema.SessionNotification if VERSION == 1 else schema.UpdateSessionNotification
        typed = notification.model_validate({"sessionId": "s", "update": update})
        await self.client.session_update(session_id="s", update=typed.update)


if sys.argv[2] == "websocket":
    loopback.serve(create_asgi_app(AgentProtocolRouter(**{f"v{VERSION}": lambda client: Agent()})))
else:
    asyncio.run(sdk.run_agent(Agent()))
