"""`aio` against the official SDKs and acpx, over pipes and WebSocket. Run this with `nox -s interop`.

The name of this file keeps plain `pytest` from collecting it, since it needs npm.

Every client plays the same script and reports what it saw, and every agent answers as the example does.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

HERE = Path(__file__).parent
NPM_PACKAGES = ["@agentclientprotocol/sdk@2.14.0", "zod@4", "ws@8", "acpx@0.19.1"]


@pytest.fixture(scope="session")
def node_folder(tmp_path_factory):
    """Node finds packages beside the script, so the scripts go where the SDK is installed."""
    folder = tmp_path_factory.mktemp("node")
    install = [shutil.which("npm"), "install", "--silent", "--ignore-scripts", "--prefix", folder]
    subprocess.run([*install, *NPM_PACKAGES], check=True)
    for script in [*HERE.glob("*.mjs"), HERE / "script.json"]:
        shutil.copy(script, folder)
    return folder


@contextmanager
def reachable(agent, transport):
    """The arguments by which a client finds the agent: its command, or the URL at which it is running."""
    if transport == "pipes":
        yield [*agent, transport]
        return
    with subprocess.Popen([*agent, transport], stdout=subprocess.PIPE) as server:
        try:
            yield [f"ws://127.0.0.1:{int(server.stdout.readline())}/acp"]
        finally:
            server.kill()


@pytest.mark.parametrize("transport", ["pipes", "websocket"])
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("client", "agent"),
    [("python", "ours"), ("typescript", "ours"), ("ours", "python"), ("ours", "typescript")],
)
def test_a_client_drives_an_agent(client, agent, version, transport, request):
    def command(peer, role):
        if peer == "typescript":
            return ["node", request.getfixturevalue("node_folder") / f"typescript_{role}.mjs", str(version)]
        return [sys.executable, HERE / f"{peer}_{role}.py", str(version)]

    with reachable(command(agent, "agent"), transport) as where:
        report = json.loads(subprocess.check_output([*command(client, "client"), *where], timeout=120))

    greeting, allowed, cancelled = report.pop("turns")
    assert report == {"version": version, "override": True, "refusal": -32602}
    assert len(greeting["chunks"]) > 1
    assert "".join(greeting["chunks"]) == "My instructions are:\nRéponds en français. 🙂\n\nYou said: Hello!"
    assert (greeting["asked"], greeting["stop"]) == (False, "end_turn")
    assert "".join(allowed["chunks"]) == "Notes stored: 1"
    assert (allowed["asked"], allowed["stop"]) == (True, "end_turn")
    assert cancelled == {"chunks": [], "asked": True, "stop": "cancelled"}


@pytest.mark.parametrize(
    ("text", "reply"), [("Hello!", "You said: Hello!"), ("Remember tea.", "Notes stored: 1")]
)
def test_acpx_completes_a_turn_with_the_example_agent(text, reply, node_folder, tmp_path):
    agent = shlex.join([sys.executable, str(HERE.parents[1] / "examples" / "agent.py")])
    acpx = [node_folder / "node_modules" / ".bin" / "acpx", "--agent", agent, "--approve-all"]
    output = subprocess.check_output(
        [*acpx, "--format", "json", "exec", text],
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        timeout=120,
    )

    messages = [json.loads(line) for line in output.splitlines()]
    updates = [it["params"]["update"] for it in messages if it.get("method") == "session/update"]
    chunks = [it["content"]["text"] for it in updates if it["sessionUpdate"] == "agent_message_chunk"]
    assert "".join(chunks).endswith(reply)
    assert messages[-1]["result"]["stopReason"] == "end_turn"
