// An agent on the official TypeScript SDK. Arguments: the version and the transport.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Readable, Writable } from "node:stream";
import { createNodeWebSocketUpgradeHandler } from "@agentclientprotocol/sdk/experimental/node";
import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import { WebSocketServer } from "ws";

const version = Number(process.argv[2]);
const acp = await import(`@agentclientprotocol/sdk${version === 2 ? "/experimental/v2" : ""}`);
const update = (client, update) => client.notify("session/update", { sessionId: "s", update });
let instructions, cancel;
const cancelled = new Promise((resolve) => (cancel = resolve));

async function work(client, text) {
  let reply = `My instructions are:\n${instructions}\n\nYou said: ${text}`;
  if (text.startsWith("Remember")) {
    const about = version === 2 ? { title: text } : { toolCall: { toolCallId: "t" } };
    const options = [{ optionId: "yes", name: "Yes", kind: "allow_once" }];
    const { outcome } = await client.request("session/request_permission", { sessionId: "s", options, ...about });
    if (outcome.outcome === "cancelled") return cancelled.then(() => "cancelled");
    reply = `Notes stored: ${Number(outcome.optionId === "yes")}`;
  }
  for (const token of reply.match(/\S+\s*/g)) {
    const content = { type: "text", text: token };
    await update(client, { sessionUpdate: "agent_message_chunk", messageId: "a", content });
  }
  return "end_turn";
}

async function workUntilIdle(client, messageId, text) {
  await update(client, { sessionUpdate: "user_message", messageId, content: [{ type: "text", text }] });
  await update(client, { sessionUpdate: "state_update", state: "running" });
  const stopReason = await work(client, text);
  await update(client, { sessionUpdate: "state_update", state: "idle", stopReason });
}

const agent = acp
  .agent({ name: "typescript-sdk" })
  .onRequest("initialize", () => {
    const session = { systemPrompt: { mode: { override: {} } } };
    if (version === 1) return { protocolVersion: 1, agentCapabilities: { sessionCapabilities: session } };
    return { protocolVersion: 2, info: { name: "typescript-sdk", version: "1" }, capabilities: { session } };
  })
  .onRequest("session/new", ({ params: { systemPrompt } }) => {
    if (systemPrompt.mode !== "override") throw acp.RequestError.invalidParams({ mode: systemPrompt.mode });
    instructions = systemPrompt.content[0].text;
    return { sessionId: "s" };
  })
  .onRequest("session/prompt", async ({ params: { prompt }, client }) => {
    if (version === 1) return { stopReason: await work(client, prompt[0].text) };
    const messageId = randomUUID();
    setImmediate(workUntilIdle, client, messageId, prompt[0].text);
    return { messageId };
  })
  .onNotification("session/cancel", () => cancel());

if (process.argv[3] === "websocket") {
  const upgrade = createNodeWebSocketUpgradeHandler(new AcpServer({ agent }), new WebSocketServer({ noServer: true }));
  const server = createServer().on("upgrade", upgrade);
  server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
} else {
  agent.connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
}
