import asyncio
import os
import sys

import acp
from acp import RequestError, schema
from terminal import ask, project_file, show

MOST_TOKENS = 10


class Client:
    tokens = 0

    def on_connect(self, agent):
        self.agent = agent

    async def session_update(self, session_id, update, **_):
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self.tokens += 1
                if self.tokens <= MOST_TOKENS:
                    show(text, end="")
                if self.tokens == MOST_TOKENS:
                    await self.agent.cancel(session_id)
            case schema.AgentPlanUpdate(entries=entries):
                show(f"plan: {', '.join(entry.content for entry in entries)}")
            case schema.ToolCallStart(title=title):
                show(f"tool: {title}")
            case schema.ToolCallProgress(status="completed" | "failed" as status):
                show(f"tool: {status}")

    async def request_permission(self, session_id, tool_call, options, **_):
        names = {option.name: option.option_id for option in options}
        name = await ask(f"{tool_call.title}: {' or '.join(names)}?")
        if name in names:
            outcome = schema.AllowedOutcome(option_id=names[name])
        else:
            await self.agent.cancel(session_id)
            outcome = schema.DeniedOutcome()
        return schema.RequestPermissionResponse(outcome=outcome)

    async def read_text_file(self, session_id, path, line=None, limit=None, **_):
        if (text := project_file(path)) is None:
            raise RequestError.resource_not_found(path)
        lines = text.splitlines(keepends=True)[(line or 1) - 1 :][:limit]
        return schema.ReadTextFileResponse(content="".join(lines))


async def main(command):
    client = Client()
    async with acp.spawn_agent_process(client, *command, env=os.environ) as (agent, _):
        files = schema.FileSystemCapabilities(read_text_file=True)
        can_do = schema.ClientCapabilities(fs=files)
        await agent.initialize(protocol_version=1, client_capabilities=can_do)
        id = (await agent.new_session(cwd=os.getcwd(), mcp_servers=[])).session_id
        while text := await ask(">"):
            client.tokens = 0
            try:
                if text.startswith("/"):
                    await agent.set_session_mode(session_id=id, mode_id=text[1:])
                else:
                    blocks = [schema.TextContentBlock(text=text)]
                    end = await agent.prompt(session_id=id, prompt=blocks)
                    show(f"[{end.stop_reason}]")
            except RequestError as error:
                show(f"[error {error.code}]")


asyncio.run(main(sys.argv[1:]))
