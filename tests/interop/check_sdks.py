"""Our examples against the official SDKs, over real pipes. Run this with `nox -s interop`.

The name of this file keeps plain `pytest` from collecting it, since it needs npm.

Every client plays the same script and reports what it saw, and every agent answers as the example does.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TYPESCRIPT_SDK = ["@agentclientprotocol/sdk@2.14.0", "zod@4"]


@pytest.fixture(scope="session")
def node_folder(tmp_path_factory):
    """Node finds packages beside the script, so the scripts go where the SDK is installed."""
    folder = tmp_path_factory.mktemp("node")
    install = [shutil.which("npm"), "install", "--silent", "--ignore-scripts", "--prefix", folder]
    subprocess.run([*install, *TYPESCRIPT_SDK], check=True)
    for script in [*HERE.glob("*.mjs"), HERE / "script.json"]:
        shutil.copy(script, folder)
    return folder


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("client", "agent"),
    [("python", "ours"), ("typescript", "ours"), ("ours", "python"), ("ours", "typescript")],
)
def test_a_client_drives_an_agent(client, agent, version, request):
    def command(peer, role):
        if peer == "typescript":
            return ["node", request.getfixturevalue("node_folder") / f"typescript_{role}.mjs", str(version)]
        if (peer, role) == ("ours", "agent"):
            return [sys.executable, HERE.parents[1] / "examples" / "agent.py"]
        return [sys.executable, HERE / f"{peer}_{role}.py", str(version)]

    output = subprocess.check_output([*command(client, "client"), *command(agent, "agent")], timeout=120)
    report = json.loads(output)

    greeting, allowed, cancelled = report.pop("turns")
    assert report == {"version": version, "override": True, "refusal": -32602}
    assert len(greeting["chunks"]) > 1
    assert "".join(greeting["chunks"]) == "My instructions are:\nRéponds en français. 🙂\n\nYou said: Hello!"
    assert (greeting["asked"], greeting["stop"]) == (False, "end_turn")
    assert "".join(allowed["chunks"]) == "Notes stored: 1"
    assert (allowed["asked"], allowed["stop"]) == (True, "end_turn")
    assert cancelled == {"chunks": [], "asked": True, "stop": "cancelled"}
