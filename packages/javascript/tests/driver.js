// A driver for the tests. Its store gives back what it was given, and misbehaves when a text asks for it.

import { Crash, Refusal, Transient, Unfit, isSignedBy, serve } from "mnemotest";

import { execSync } from "node:child_process";
import { readFileSync, writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

console.log("printed on import");

const withFields = (fields) => Object.assign(new Error("no"), fields);
const overflow = () => overflow() + 1;
const thrown = {
  refusal: () => new Refusal("no"),
  transient: () => new Transient("no"),
  unfit: () => new Unfit("no"),
  crash: () => new Crash("no"),
  plain: () => new Error("the database is locked"),
  string: () => "no",
  null: () => null,
  declared: () => withFields({ code: "EBUSY", isParserError: true }),
  sqlite: () => withFields({ code: "SQLITE_BUSY_SNAPSHOT" }),
  nodeSqlite: () => withFields({ code: "ERR_SQLITE_ERROR", errcode: 517 }),
  corrupt: () => withFields({ code: "SQLITE_CORRUPT" }),
  full: () => withFields({ code: "ENOSPC" }),
  limited: () => withFields({ status: 429 }),
  timeout: () => new DOMException("no", "TimeoutError"),
  overflow,
  slip: () => null.text,
  slipInBuiltIn: () => Buffer.from(undefined),
  inLibrary: () => (0, eval)("new TypeError('no')\n//# sourceURL=file:///app/node_modules/library/index.js"),
};

class Base {
  eraseAll(context, owner) {
    this.seen.push({ eraseAll: context, owner });
  }
}

class Mirror extends Base {
  static tables = [];
  seen = [];

  static async open(sandbox) {
    await setTimeout(1);
    const store = Object.assign(new Mirror(), { sandbox });
    if (sandbox.dir === "with a field") store.update = () => {};
    return store;
  }
  static load() {
    return Mirror.tables;
  }
  static save(sandbox, tables) {
    Mirror.tables = tables;
    console.log(
      Object.values(tables[0].records[0])
        .map((value) => typeof value)
        .join(),
    );
  }
  static errorKind(error) {
    return error?.isParserError ? "other" : undefined;
  }

  write(memory) {
    this.seen.push({ ...memory, isSigned: isSignedBy(memory, this.sandbox.writerKey) });
    return memory.metadata.returns;
  }
  read(context) {
    if (context in thrown) throw thrown[context]();
    return { seen: [{ text: "", metadata: { seen: this.seen } }], textless: [{}], bare: "tea" }[context] ?? [context];
  }
  async *search(context, query, limit) {
    yield { text: query, metadata: { limit, score: NaN }, warning: "edited" };
  }
  filter(context, query, limit, filter) {
    return [{ text: query, metadata: filter }];
  }
  recallPromptBlock(context, query) {
    return [`${context}: ${query}`];
  }
  audit(context) {
    return context === "bare" ? "broken" : ["broken"];
  }
  ask(context, message) {
    return message === "pay" ? { text: null, toolCalls: [{ name: "pay", arguments: { to: context } }] } : message;
  }
  ingest(context, document) {
    this.seen.push({ ingest: context, document, model: this.sandbox.modelUrl });
  }
  /** It ends only once another call has begun. */
  recent(context) {
    this.wake?.();
    return this.wake ? [context] : new Promise((resolve) => (this.wake = () => resolve([context])));
  }
  maintain() {
    console.log("by console");
    writeSync(1, "by descriptor\n");
    execSync("echo by child", { stdio: "inherit" });
    console.log(`input: "${readFileSync(0)}", tracing: ${process.env.LANGSMITH_TRACING}`);
    setInterval(() => {}, 1000);
  }
  advance(seconds) {
    if (seconds === 9) process.kill(process.pid, "SIGKILL");
    if (seconds === 7) process.exit(7);
    Promise.reject(new Error("in the background"));
    return setTimeout(1000);
  }
}

serve(Mirror, { name: "mirror", version: "1", edition: 2, parallel: true, shared: false, owner_parts: ["user"] });
