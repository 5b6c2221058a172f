"""Starts an agent, by default the example one, gives it a system prompt and prints the exchange."""

import argparse
import asyncio
import sys
from pathlib import Path

from acp_schema import AcpError, Codec, aio, system_prompt, v1, v2

FEATURES = ["unstable_session_system_prompt", "unstable_protocol_v2"]
RULE = "Answer in French."
INFO = v1.Implementation(name="example-client", version="1.0")
EXAMPLE_AGENT = [sys.executable, str(Path(__file__).with_name("agent.py"))]


def show(text: str, end: str = "\n") -> None:
    """Print the agent's text without letting it control the terminal."""
    print("".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text), end=end, flush=True)


async def on_update(params: v1.SessionNotification | v2.UpdateSessionNotification, agent: aio.Peer) -> None:
    match params.update:
        case v1.AgentMessageChunk(v1.TextContent(text)) | v2.AgentMessageChunk(v2.TextContent(text)):
            show(text, end="")


async def decide(
    params: v1.RequestPermissionRequest | v2.RequestPermissionRequest, agent: aio.Peer
) -> object:
    """An editor would ask the user. With nobody to ask, the safe answer is no."""
    no = next((option for option in params.options if option.kind == "reject_once"), None)
    show(f"[permission asked; answered {no.name if no else 'cancelled'}]")
    chosen = no and v1.SelectedPermissionOutcome(option_id=no.option_id)  # The same class in v2.
    if isinstance(params, v1.RequestPermissionRequest):
        return v1.RequestPermissionResponse(outcome=chosen or v1.CancelledPermissionOutcome())
    return v2.RequestPermissionResponse(outcome=chosen or v2.CancelledPermissionOutcome())


async def new_session(agent: aio.Peer) -> str:
    old, new = v1.NewSessionRequest(cwd=str(Path.cwd())), v2.NewSessionRequest(cwd=str(Path.cwd()))
    if system_prompt.supports(agent.system_prompt_capability, "append"):
        show(f"[system prompt: {RULE}]")
        old = old.with_system_prompt(v1.SystemPrompt([v1.TextContent(RULE)]))
        new = new.with_system_prompt(v2.SystemPrompt([v2.TextContent(RULE)]))
    return (await agent.request(old) if agent.codec.version == 1 else await agent.request(new)).session_id


async def main(command: list[str], highest: int) -> None:
    client = aio.Handlers()
    client.on(v1.SessionNotification | v2.UpdateSessionNotification)(on_update)
    client.on(v1.RequestPermissionRequest | v2.RequestPermissionRequest)(decide)
    offers = (
        v1.InitializeRequest(protocol_version=1, client_info=INFO),
        v2.InitializeRequest(protocol_version=2, info=INFO),
    )
    async with aio.spawn(command, client, [Codec(it, features=FEATURES) for it in (v1, v2)]) as agent:
        await agent.initialize(*offers[:highest])
        show(f"[protocol version {agent.codec.version}]")
        session_id = await new_session(agent)
        for text in ("Hello!", "Remember that I like tea."):
            show(f"\n> {text}")
            end = await agent.prompt(session_id=session_id, text=text)
            show(f"\n[{end.stop_reason}]")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocol", type=int, choices=(1, 2), default=2, help="the version to offer")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the agent to start")
    arguments = parser.parse_args()
    try:
        asyncio.run(main(arguments.command or EXAMPLE_AGENT, arguments.protocol))
    except (AcpError, OSError) as error:  # An `RpcError` shows its code, its message and its data.
        show(f"[failed: {error}]")
        sys.exit(1)
