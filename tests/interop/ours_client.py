"""The example client, playing the script. Arguments: the version, then the agent's command."""

import asyncio
import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))

from client import AgentError, Client, started

from acp_schema import Custom, Request, system_prompt, v1, v2

SCRIPT = json.loads(Path(__file__).with_name("script.json").read_bytes())


class ScriptedClient(Client):
    async def play(self, session_id, step):
        self.step, self.seen = step, {"chunks": [], "asked": False}
        stop = await self.turn(session_id, step["text"])
        return self.seen | {"stop": stop}

    def on_update(self, update):
        if isinstance(update, self.types.AgentMessageChunk):
            self.seen["chunks"].append(update.content.text)
        else:
            super().on_update(update)

    def handle(self, message):
        if isinstance(message, Request) and self.step["cancel"]:
            cancel = v1.CancelNotification if self.types is v1 else v2.CancelSessionNotification
            self.writer.write(self.connection.notify(cancel(session_id=message.params.session_id)))
        super().handle(message)

    def decide(self, question):
        self.seen["asked"] = True
        if self.step["cancel"]:
            return self.types.CancelledPermissionOutcome()
        return self.types.SelectedPermissionOutcome(option_id=question.options[0].option_id)


async def main(version, command):
    async with started(command) as (reader, writer):
        client = ScriptedClient(reader, writer, version)
        capability = await client.initialize()
        types = client.types

        def new_session(mode):
            prompt = types.SystemPrompt([types.TextContent(SCRIPT["systemPrompt"])], mode=mode)
            return client.call(types.NewSessionRequest(cwd="/repo").with_system_prompt(prompt))

        session = await new_session("override")
        report = {
            "version": client.connection.codec.version,
            "override": system_prompt.supports(capability, "override"),
            "turns": [await client.play(session.session_id, step) for step in SCRIPT["turns"]],
        }
        try:
            await new_session(Custom(SCRIPT["unsupportedMode"]))
        except AgentError as error:
            report["refusal"] = int(re.search(r"error (-\d+)", str(error))[1])
        print(json.dumps(report))


asyncio.run(main(int(sys.argv[1]), sys.argv[2:]))
