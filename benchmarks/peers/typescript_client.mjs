// A client on the official TypeScript SDK, which does some of the jobs of jobs.py. Its argument is the version.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const SESSIONS = 64;
const version = Number(process.argv[2]);
const acp = await import(`@agentclientprotocol/sdk${version === 2 ? "/experimental/v2" : ""}`);
const script = fileURLToPath(new URL("typescript_agent.mjs", import.meta.url));
const child = spawn(process.execPath, [script, version], { stdio: ["pipe", "pipe", "inherit"] });
const now = () => performance.now() / 1000;
const range = (length) => Array.from({ length }, (_, index) => index);
const vocabulary = (path) => JSON.parse(readFileSync(path, "utf8"));
const heard = new Map();
const ends = new Map();
const sessions = [];
let agent;

async function order(sessionId, details, expected = "end_turn") {
  const end = new Promise((resolve) => ends.set(sessionId, resolve));
  const prompt = [{ type: "text", text: JSON.stringify(details) }];
  const result = await agent.request("session/prompt", { sessionId, prompt });
  assert.equal(version === 1 ? result.stopReason : await end, expected);
}

function check(start, words, count, turns = 1) {
  const expected = range(count * turns).map((at) => words[(start + (at % count)) % words.length]);
  assert.deepEqual(heard.get(sessions[start]).splice(0), expected);
}

const jobs = {
  async stream({ tokens, sessions: width, turns, count }) {
    const began = now();
    await Promise.all(
      range(width).map(async (start) => {
        for (const _ of range(turns)) await order(sessions[start], { do: "say", tokens, start, count });
      }),
    );
    const seconds = now() - began;
    const words = vocabulary(tokens);
    for (const start of range(width)) check(start, words, count, turns);
    return [seconds / (width * turns * count)];
  },

  async lone({ count }) {
    const arrivals = [];
    heard.set(sessions[SESSIONS], { push: (token) => arrivals.push([process.hrtime.bigint(), BigInt(token)]) });
    await order(sessions[SESSIONS], { do: "tick", count });
    assert.equal(arrivals.length, count);
    assert(arrivals.every(([, sent], at) => at === 0 || arrivals[at - 1][1] < sent));
    return arrivals.map(([came, sent]) => Number(came - sent) / 1e9);
  },

  async cancels({ tokens, count }) {
    const words = vocabulary(tokens);
    const flood = (start) => order(sessions[start], { do: "flood", tokens, start }, "cancelled");
    const said = (start) => heard.get(sessions[start]).length;
    async function stop(start) {
      while (!said(start)) await sleep(1);
      const began = now();
      await agent.notify("session/cancel", { sessionId: sessions[start] });
      await turns[start];
      const seconds = now() - began;
      check(start, words, said(start));
      return seconds;
    }
    const turns = range(SESSIONS).map(flood);
    const samples = [];
    while (!range(SESSIONS).every(said)) await sleep(1);
    for (const number of range(count)) {
      await sleep(2);
      samples.push(await stop(number % SESSIONS));
      turns[number % SESSIONS] = flood(number % SESSIONS);
    }
    await Promise.all(range(SESSIONS).map(stop));
    return samples;
  },
};

await acp
  .client({ name: "benchmark" })
  .onNotification("session/update", ({ params: { sessionId, update } }) => {
    if (update.sessionUpdate === "agent_message_chunk") heard.get(sessionId).push(update.content.text);
    else if (update.state === "idle") ends.get(sessionId)(update.stopReason);
  })
  .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (peer) => {
    agent = peer;
    const info = version === 2 ? { info: { name: "benchmark", version: "1" } } : {};
    await agent.request("initialize", { protocolVersion: version, ...info });
    for (const _ of range(SESSIONS + 1)) {
      const { sessionId } = await agent.request("session/new", { cwd: "/repo", mcpServers: [] });
      sessions.push(sessionId);
      heard.set(sessionId, []);
    }
    for await (const line of createInterface({ input: process.stdin })) {
      const job = JSON.parse(line);
      console.log(JSON.stringify(await jobs[job.do](job)));
    }
  });
child.stdin.end();
