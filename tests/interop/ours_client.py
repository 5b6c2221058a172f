"""A client on `aio`. Arguments: the version, then the agent's command or URL."""

import asyncio
import json
import sys
from pathlib import Path

from acp_schema import Codec, Custom, RpcError, aio, system_prompt, v1, v2

SCRIPT = json.loads(Path(__file__).with_name("script.json").read_bytes())
FEATURES = ["unstable_session_system_prompt", "unstable_protocol_v2"]
VERSION = int(sys.argv[1])
types = v1 if VERSION == 1 else v2


class Client:
    async def play(self, agent, session_id, step):
        self.step, self.seen = step, {"chunks": [], "asked": False}
        request = types.PromptRequest(session_id=session_id, prompt=[types.TextContent(step["text"])])
        end = await agent.prompt(request)
        return self.seen | {"stop": end.stop_reason}

    async def update(self, params, agent):
        if isinstance(params.update, types.AgentMessageChunk):
            self.seen["chunks"].append(params.update.content.text)

    async def decide(self, params, agent):
        self.seen["asked"] = True
        outcome = types.SelectedPermissionOutcome(option_id=params.options[0].option_id)
        if self.step["cancel"]:
            await agent.cancel(params.session_id)
            outcome = types.CancelledPermissionOutcome()
        return types.RequestPermissionResponse(outcome=outcome)


async def main(command):
    client, handlers = Client(), aio.Handlers()
    handlers.on(v1.SessionNotification | v2.UpdateSessionNotification)(client.update)
    handlers.on(v1.RequestPermissionRequest | v2.RequestPermissionRequest)(client.decide)
    codecs = [Codec(it, features=FEATURES) for it in (v1, v2)]
    offers = (
        v1.InitializeRequest(protocol_version=1),
        v2.InitializeRequest(protocol_version=2, info=v2.Implementation(name="aio", version="1")),
    )
    reach, where = (aio.connect, command[0]) if command[0].startswith("ws://") else (aio.spawn, command)
    async with reach(where, handlers, codecs) as agent:
        await agent.initialize(*offers[:VERSION])

        def new_session(mode):
            prompt = types.SystemPrompt([types.TextContent(SCRIPT["systemPrompt"])], mode=mode)
            return agent.request(types.NewSessionRequest(cwd="/repo").with_system_prompt(prompt))

        session = await new_session("override")
        report = {
            "version": agent.codec.version,
            "override": system_prompt.supports(agent.system_prompt_capability, "override"),
            "turns": [await client.play(agent, session.session_id, step) for step in SCRIPT["turns"]],
        }
        try:
            await new_session(Custom(SCRIPT["unsupportedMode"]))
        except RpcError as error:
            report["refusal"] = error.code
    print(json.dumps(report))


asyncio.run(main(sys.argv[2:]))
