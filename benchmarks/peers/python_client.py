"""A client on the official Python SDK. Arguments: the version and the transport."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import acp
from acp.experimental import v2
from acp.ws.client import create_websocket_stream
from jobs import TRANSPORT, VERSION, Jobs, agent_command, files, heard, server

sdk = (acp, v2)[VERSION - 1]
schema, ends = sdk.schema, {}
OFFERS = {
    1: {"client_capabilities": {"fs": {"readTextFile": True}}},
    2: {"info": {"name": "benchmark", "version": "1"}},
}


class Handlers:
    async def session_update(self, session_id, update, **_):
        kind = update.session_update
        heard[session_id].append(update.content.text if kind == "agent_message_chunk" else None)
        if kind == "state_update" and update.state == "idle":
            ends.pop(session_id).set_result(update.stop_reason)

    async def read_text_file(self, session_id, path, **_):
        return schema.ReadTextFileResponse(content=path + files["content"])


class Client(Jobs):
    @asynccontextmanager
    async def connect(self):
        async with AsyncExitStack() as stack:
            if TRANSPORT == "websocket":
                url = await stack.enter_async_context(server(agent_command("python")))
                streams = [await create_websocket_stream(url)]
            else:
                pipe = asyncio.subprocess.PIPE
                process = await asyncio.create_subprocess_exec(
                    *agent_command("python"), stdin=pipe, stdout=pipe
                )
                stack.push_async_callback(process.wait)
                stack.callback(process.stdin.close)
                streams = [process.stdin, process.stdout]
            agent = sdk.connect_to_agent(Handlers(), *streams)
            stack.push_async_callback(agent.close)
            await agent.initialize(protocol_version=VERSION, **OFFERS[VERSION])
            yield agent

    async def new_session(self, agent):
        return (await agent.new_session(cwd="/repo")).session_id

    async def prompt(self, agent, session, text):
        answer = agent.prompt(session_id=session, prompt=[schema.TextContentBlock(type="text", text=text)])
        if VERSION == 1:
            return (await answer).stop_reason
        end = ends[session] = asyncio.get_running_loop().create_future()
        await answer
        return await end

    async def cancel(self, agent, session):
        await agent.cancel(session_id=session)


asyncio.run(Client().serve())
