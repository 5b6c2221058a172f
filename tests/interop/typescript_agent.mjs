// An agent on the official TypeScript SDK. Its argument is the version.
import { Readable, Writable } from "node:stream";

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

async function workUntilIdle(client, text) {
  await update(client, { sessionUpdate: "state_update", state: "running" });
  const stopReason = await work(client, text);
  await update(client, { sessionUpdate: "state_update", state: "idle", stopReason });
}

acp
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
    setImmediate(workUntilIdle, client, prompt[0].text);
    return { messageId: "question" };
  })
  .onNotification("session/cancel", () => cancel())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
