"""A client on acp_schema. Arguments: the version and the transport."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

from jobs import TRANSPORT, VERSION, Jobs, agent_command, files, heard, server

from acp_schema import Codec, aio, v1, v2

types = (v1, v2)[VERSION - 1]
codec = Codec(types, features=[] if VERSION == 1 else ["unstable_protocol_v2"])
handlers, Chunk = aio.Handlers(), types.AgentMessageChunk


@handlers.on(v1.SessionNotification if VERSION == 1 else v2.UpdateSessionNotification)
async def on_update(params, agent):
    update = params.update
    heard[params.session_id].append(update.content.text if isinstance(update, Chunk) else None)


if VERSION == 1:
    can_do = v1.ClientCapabilities(fs=v1.FileSystemCapabilities(read_text_file=True))
    OFFER = v1.InitializeRequest(protocol_version=1, client_capabilities=can_do)

    @handlers.on(v1.ReadTextFileRequest)
    async def read(params, agent):
        return v1.ReadTextFileResponse(content=params.path + files["content"])
else:
    OFFER = v2.InitializeRequest(protocol_version=2, info=v2.Implementation(name="benchmark", version="1"))


class Client(Jobs):
    @asynccontextmanager
    async def connect(self):
        async with AsyncExitStack() as stack:
            if TRANSPORT == "websocket":
                url = await stack.enter_async_context(server(agent_command("ours")))
                agent = await stack.enter_async_context(aio.connect(url, handlers, codec))
            else:
                agent = await stack.enter_async_context(aio.spawn(agent_command("ours"), handlers, codec))
            await agent.initialize(OFFER)
            yield agent

    async def new_session(self, agent):
        return (await agent.request(types.NewSessionRequest(cwd="/repo"))).session_id

    async def prompt(self, agent, session, text):
        request = types.PromptRequest(session_id=session, prompt=[types.TextContent(text)])
        return (await agent.prompt(request)).stop_reason

    async def cancel(self, agent, session):
        await agent.cancel(session)


asyncio.run(Client().serve())
