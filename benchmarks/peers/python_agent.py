"""An agent on the official Python SDK. Arguments: the version and the transport."""

import asyncio
import os
import sys
from itertools import count

import orders

VERSION = int(sys.argv[1])
if VERSION == 1:
    import acp as sdk
else:
    from acp.experimental import v2 as sdk

schema, numbers = sdk.schema, count()


class Turn:
    def __init__(self, client, session_id):
        self.client, self.session_id = client, session_id
        self.message_id, self.is_cancelled = os.urandom(16).hex(), False

    def say(self, token):
        content = schema.TextContentBlock(type="text", text=token)
        chunk = schema.AgentMessageChunk(
            session_update="agent_message_chunk", content=content, message_id=self.message_id
        )
        return self.client.session_update(session_id=self.session_id, update=chunk)


class Agent:
    def on_connect(self, client):
        self.client, self.turns, self.tasks = client, {}, {}

    async def initialize(self, info=None, **_):
        if VERSION == 1:
            return schema.InitializeResponse(protocol_version=1)
        return schema.InitializeResponse(protocol_version=2, info=info, capabilities={"session": {}})

    async def new_session(self, **_):
        return schema.NewSessionResponse(session_id=f"{next(numbers):032x}")

    async def prompt(self, session_id, prompt, **_):
        turn = self.turns[session_id] = Turn(self.client, session_id)
        if VERSION == 1:
            return schema.PromptResponse(stop_reason=await self.work(turn, prompt[0].text))
        self.tasks[session_id] = asyncio.create_task(self.work_until_idle(turn, prompt[0].text))
        return schema.PromptResponse(message_id=os.urandom(16).hex())

    async def cancel(self, session_id, **_):
        self.turns[session_id].is_cancelled = True

    async def work(self, turn, text):
        await orders.obey(text, turn, self)
        return "cancelled" if turn.is_cancelled else "end_turn"

    async def work_until_idle(self, turn, text):
        state = {"sessionUpdate": "state_update", "state": "running"}
        await self.client.session_update(session_id=turn.session_id, update=state)
        state = state | {"state": "idle", "stopReason": await self.work(turn, text)}
        await self.client.session_update(session_id=turn.session_id, update=state)

    async def flood(self, turn, tokens):
        for token in tokens:
            if turn.is_cancelled:
                return
            await turn.say(token)
            await asyncio.sleep(0)  # The SDK's own call yields only when the pipe is full.

    async def read(self, turn, path):
        return (await self.client.read_text_file(session_id=turn.session_id, path=path)).content

    def structure(self, params):
        return schema.SessionNotification.model_validate(params)

    async def replay(self, turn, recording):
        for it in recording:
            await self.client.session_update(it.session_id, it.update, **(it.field_meta or {}))


if sys.argv[2] == "websocket":
    from acp.http.asgi import create_asgi_app

    orders.serve_websocket(create_asgi_app(lambda client: Agent()))
else:
    asyncio.run(sdk.run_agent(Agent()))
