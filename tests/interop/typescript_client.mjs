// A client on the official TypeScript SDK. Arguments: the version, then the agent's command or URL.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { createWebSocketStream } from "@agentclientprotocol/sdk/experimental/ws-client";
import { WebSocket } from "ws";

const script = JSON.parse(readFileSync(new URL("script.json", import.meta.url), "utf8"));
const version = Number(process.argv[2]);
const acp = await import(`@agentclientprotocol/sdk${version === 2 ? "/experimental/v2" : ""}`);
const [where, ...rest] = process.argv.slice(3);
const child = where.startsWith("ws://") ? null : spawn(where, rest, { stdio: ["pipe", "pipe", "inherit"] });
const stream = child
  ? acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout))
  : createWebSocketStream(where, { WebSocket });
let turn;

async function play(agent, sessionId, step) {
  turn = { agent, step, seen: { chunks: [], asked: false } };
  turn.stop = new Promise((resolve) => (turn.end = resolve));
  const result = await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: step.text }] });
  if (version === 1) turn.end(result.stopReason);
  const stop = await turn.stop;
  return { ...turn.seen, stop };
}

const report = await acp
  .client({ name: "typescript-sdk" })
  .onNotification("session/update", ({ params: { update } }) => {
    if (update.sessionUpdate === "agent_message_chunk") turn.seen.chunks.push(update.content.text);
    if (update.state === "idle") turn.end(update.stopReason);
  })
  .onRequest("session/request_permission", async ({ params: { sessionId, options } }) => {
    turn.seen.asked = true;
    if (!turn.step.cancel) return { outcome: { outcome: "selected", optionId: options[0].optionId } };
    await turn.agent.notify("session/cancel", { sessionId });
    await turn.stop; // So that the notification, and not this answer, is what ends the turn.
    return { outcome: { outcome: "cancelled" } };
  })
  .connectWith(stream, async (agent) => {
    const info = version === 2 ? { info: { name: "typescript-sdk", version: "1" } } : {};
    const answer = await agent.request("initialize", { protocolVersion: version, ...info });
    const sessions = version === 2 ? answer.capabilities.session : answer.agentCapabilities.sessionCapabilities;
    const newSession = (mode) =>
      agent.request("session/new", {
        cwd: "/repo",
        mcpServers: [],
        systemPrompt: { mode, content: [{ type: "text", text: script.systemPrompt }] },
      });
    const { sessionId } = await newSession("override");
    const turns = [];
    for (const step of script.turns) turns.push(await play(agent, sessionId, step));
    const refusal = await newSession(script.unsupportedMode).catch((error) => error.code);
    return { version: answer.protocolVersion, override: Boolean(sessions.systemPrompt.mode.override), turns, refusal };
  });

console.log(JSON.stringify(report));
child?.stdin.end();
