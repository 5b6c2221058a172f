import asyncio
import os
import sys

from terminal import ask, project_file, show

from acp_schema import Code, Codec, RpcError, aio, v1

MOST_TOKENS = 10


class Client:
    tokens = 0

    async def session_update(self, params, agent):
        match params.update:
            case v1.AgentMessageChunk(v1.TextContent(text)):
                self.tokens += 1
                if self.tokens <= MOST_TOKENS:
                    show(text, end="")
                if self.tokens == MOST_TOKENS:
                    await agent.cancel(params.session_id)
            case v1.Plan(entries=entries):
                show(f"plan: {', '.join(entry.content for entry in entries)}")
            case v1.ToolCall(title=title):
                show(f"tool: {title}")
            case v1.ToolCallUpdate(status="completed" | "failed" as status):
                show(f"tool: {status}")

    async def request_permission(self, params, agent):
        names = {option.name: option.option_id for option in params.options}
        name = await ask(f"{params.tool_call.title}: {' or '.join(names)}?")
        if name in names:
            outcome = v1.SelectedPermissionOutcome(option_id=names[name])
        else:
            await agent.cancel(params.session_id)
            outcome = v1.CancelledPermissionOutcome()
        return v1.RequestPermissionResponse(outcome=outcome)

    async def read_text_file(self, params, agent):
        if (text := project_file(params.path)) is None:
            raise RpcError(Code.NOT_FOUND, "No such file.", {"uri": params.path})
        lines = text.splitlines(keepends=True)[(params.line or 1) - 1 :][: params.limit]
        return v1.ReadTextFileResponse(content="".join(lines))


async def main(command):
    client, handlers = Client(), aio.Handlers()
    handlers.on(v1.SessionNotification)(client.session_update)
    handlers.on(v1.RequestPermissionRequest)(client.request_permission)
    handlers.on(v1.ReadTextFileRequest)(client.read_text_file)
    async with aio.spawn(command, handlers, Codec(v1)) as agent:
        files = v1.FileSystemCapabilities(read_text_file=True)
        can_do = v1.ClientCapabilities(fs=files)
        await agent.initialize(v1.InitializeRequest(protocol_version=1, client_capabilities=can_do))
        id = (await agent.request(v1.NewSessionRequest(cwd=os.getcwd()))).session_id
        while text := await ask(">"):
            client.tokens = 0
            try:
                if text.startswith("/"):
                    await agent.request(v1.SetSessionModeRequest(session_id=id, mode_id=text[1:]))
                else:
                    blocks = [v1.TextContent(text)]
                    end = await agent.prompt(v1.PromptRequest(session_id=id, prompt=blocks))
                    show(f"[{end.stop_reason}]")
            except RpcError as error:
                show(f"[error {error.code}]")


asyncio.run(main(sys.argv[1:]))
