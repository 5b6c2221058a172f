"""A client on the official Python SDK. Arguments: the version, then the agent's command or URL."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import acp
from acp.experimental import v2
from acp.ws.client import create_websocket_stream

SCRIPT = json.loads(Path(__file__).with_name("script.json").read_bytes())
VERSION = int(sys.argv[1])
sdk = acp if VERSION == 1 else v2


class Client:
    async def play(self, agent, session_id, step):
        self.agent, self.step, self.seen = agent, step, {"chunks": [], "asked": False}
        self.stop = asyncio.get_running_loop().create_future()
        block = sdk.schema.TextContentBlock(type="text", text=step["text"])
        result = await agent.prompt(session_id=session_id, prompt=[block])
        if VERSION == 1:
            self.stop.set_result(result.stop_reason)
        stop = await self.stop
        return self.seen | {"stop": stop}

    async def session_update(self, session_id, update, **_):
        if update.session_update == "agent_message_chunk":
            self.seen["chunks"].append(update.content.text)
        elif update.session_update == "state_update" and update.state == "idle":
            self.stop.set_result(update.stop_reason)

    async def request_permission(self, session_id, options, **_):
        self.seen["asked"] = True
        outcome = {"outcome": "selected", "optionId": options[0].option_id}
        if self.step["cancel"]:
            await (self.agent.cancel if VERSION == 1 else self.agent.cancel_session)(session_id=session_id)
            # So that the notification, and not this answer, ends the turn. In v2 the agent cancels this call.
            await asyncio.shield(self.stop)
            outcome = {"outcome": "cancelled"}
        return sdk.schema.RequestPermissionResponse.model_validate({"outcome": outcome})


@asynccontextmanager
async def streams_to(command):
    if command[0].startswith("ws://"):
        yield [await create_websocket_stream(command[0])]
        return
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    yield process.stdin, process.stdout
    process.stdin.close()
    await process.wait()


async def drive(client, agent):
    if VERSION == 1:
        answer = await agent.initialize(protocol_version=1)
        sessions = answer.agent_capabilities.session_capabilities
    else:
        info = v2.schema.Implementation(name="python-sdk", version="1")
        answer = await agent.initialize(protocol_version=2, info=info)
        sessions = answer.capabilities.session

    def new_session(mode):
        block = sdk.schema.TextContentBlock(type="text", text=SCRIPT["systemPrompt"])
        prompt = sdk.schema.SystemPrompt(mode=mode, content=[block])
        return agent.new_session(cwd="/repo", mcp_servers=[], system_prompt=prompt)

    session = await new_session("override")
    report = {
        "version": answer.protocol_version,
        "override": sessions.system_prompt.mode.override is not None,
        "turns": [await client.play(agent, session.session_id, step) for step in SCRIPT["turns"]],
    }
    try:
        await new_session(SCRIPT["unsupportedMode"])
    except acp.RequestError as error:
        report["refusal"] = error.code
    print(json.dumps(report))


async def main(command):
    async with streams_to(command) as streams:
        client = Client()
        agent = sdk.connect_to_agent(client, *streams)
        await drive(client, agent)
        await agent.close()


asyncio.run(main(sys.argv[2:]))
