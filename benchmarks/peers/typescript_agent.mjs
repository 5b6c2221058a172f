// An agent on the official TypeScript SDK, which obeys the orders of orders.py. Its argument is the version.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { setImmediate as nextPass, setTimeout as sleep } from "node:timers/promises";

const version = Number(process.argv[2]);
const acp = await import(`@agentclientprotocol/sdk${version === 2 ? "/experimental/v2" : ""}`);
const newId = () => randomBytes(16).toString("hex");
const vocabularies = {};
const vocabulary = (path) => (vocabularies[path] ??= JSON.parse(readFileSync(path, "utf8")));
const turns = new Map();

const orders = {
  async say(turn, { tokens, start, count }) {
    const words = vocabulary(tokens);
    for (let at = start; at < start + count; at++) await turn.say(words[at % words.length]);
  },
  async flood(turn, { tokens, start }) {
    const words = vocabulary(tokens);
    for (let at = start; !turn.isCancelled; at++) {
      await turn.say(words[at % words.length]);
      await nextPass(); // The SDK's own call lets no input in until the pipe is full.
    }
  },
  async tick(turn, { count }) {
    for (let sent = 0; sent < count; sent++) {
      await sleep(2);
      await turn.say(String(process.hrtime.bigint()));
    }
  },
};

function prompt({ params: { sessionId, prompt }, client }) {
  const order = JSON.parse(prompt[0].text);
  const messageId = newId();
  const update = (update) => client.notify("session/update", { sessionId, update });
  const turn = {
    isCancelled: false,
    say: (text) => update({ sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text } }),
  };
  turns.set(sessionId, turn);
  async function work() {
    await orders[order.do](turn, order);
    return { stopReason: turn.isCancelled ? "cancelled" : "end_turn" };
  }
  if (version === 1) return work();
  setImmediate(async () => {
    await update({ sessionUpdate: "state_update", state: "running" });
    await update({ sessionUpdate: "state_update", state: "idle", ...(await work()) });
  });
  return { messageId: newId() };
}

acp
  .agent({ name: "benchmark" })
  .onRequest("initialize", ({ params: { info } }) =>
    version === 1 ? { protocolVersion: 1 } : { protocolVersion: 2, info, capabilities: { session: {} } },
  )
  .onRequest("session/new", () => ({ sessionId: newId() }))
  .onRequest("session/prompt", prompt)
  .onNotification("session/cancel", ({ params }) => void (turns.get(params.sessionId).isCancelled = true))
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
