"""Check that each v1 recording in a folder folds into transcripts that agree with its plain JSON."""

import json
import sys
from collections import defaultdict
from pathlib import Path

from acp_schema import Codec, Connection, Notification, Transcript, v1

ROLES = {"user_message_chunk": "user", "agent_message_chunk": "agent", "agent_thought_chunk": "thought"}

# Texts by (session, role, message id), and statuses by (session, "tool call", its id).
Facts = dict[tuple[str, str, str | None], str]


def from_json(lines: list[bytes]) -> Facts:
    facts: Facts = defaultdict(str)
    for line in lines:
        params = json.loads(line)["params"]
        session, update = params["sessionId"], params["update"]
        kind = update["sessionUpdate"]
        if kind in ROLES:
            facts[session, ROLES[kind], update.get("messageId")] += update["content"].get("text", "")
        elif kind in ("tool_call", "tool_call_update"):
            key = (session, "tool call", update["toolCallId"])
            facts[key] = update.get("status") or facts[key] or "pending"
    return facts


def from_transcripts(lines: list[bytes]) -> Facts:
    transcripts: dict[str, Transcript] = defaultdict(Transcript)
    for message in Connection(Codec(v1, features=["unstable"]), side="client").receive(b"".join(lines)):
        if isinstance(message, Notification):
            transcripts[message.params.session_id].apply(message.params.update)
    facts: Facts = defaultdict(str)
    for session, transcript in transcripts.items():
        for record in transcript.messages:
            facts[session, record.role, record.id] += record.text
        for id, call in transcript.tool_calls.items():
            facts[session, "tool call", id] = call.status
    return facts


def main(folder: str) -> int:
    checked = failed = 0
    for path in sorted(Path(folder).glob("*.jsonl")):
        lines = path.read_bytes().splitlines()
        updates = [line + b"\n" for line in lines if json.loads(line).get("method") == "session/update"]
        expected, found = from_json(updates), from_transcripts(updates)
        for key in expected | found:
            checked += 1
            if expected.get(key) != found.get(key):
                failed += 1
                print(f"{path.name}: {key!r}: expected {expected.get(key)!r}, found {found.get(key)!r}")
    print(f"{checked} texts and statuses, {failed} wrong")
    return 1 if failed or not checked else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
