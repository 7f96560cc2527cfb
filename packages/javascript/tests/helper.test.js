import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const DRIVER = fileURLToPath(new URL("driver.js", import.meta.url));
const OPEN = { op: "open", dir: "dir", vault: "vault", key: "01", writer_key: "6b6579", model_url: "model" };
const MEMORY = { op: "write", context: "ann", id: "n1", text: "thé", source: "user", signature: null, metadata: {} };
const SEEN = { op: "read", context: "seen" };

/** Opens a store, and sends each request, which is an object or a whole line. */
function talk(...requests) {
  const lines = [OPEN, ...requests].map((request) => (typeof request === "string" ? request : JSON.stringify(request)));
  const env = { ...process.env, LANGSMITH_TRACING: "true" };
  const done = spawnSync(process.execPath, [DRIVER], { input: lines.join("\n") + "\n", encoding: "utf8", env });
  const answered = done.stdout.split("\n").slice(1, -1);
  return {
    ...done,
    lines: answered,
    get answers() {
      return answered.map((line) => JSON.parse(line));
    },
  };
}

test("hello lists the methods, inherited ones too, and the flags that are set", () => {
  const [{ ok, seq }] = talk({ op: "hello", protocol: 1, seq: 4 }).answers;
  const has = "read search filter audit erase_all recent clock maintain ask ingest load save parallel".split(" ");
  const declared = { name: "mirror", version: "1", edition: 2, owner_parts: ["user"] };
  assert.deepEqual(ok, { protocol: 1, ...declared, has, read_paths: ["promptBlock"] });
  assert.equal(seq, 4);
});

test("the library can neither print to the answers nor read the requests, and its timers end with the input", () => {
  const { stdout, stderr, status } = talk({ op: "maintain" }, { op: "close" });
  assert.equal(stdout, '{"ok":null}\n'.repeat(3));
  assert.equal(stderr, 'printed on import\nby console\nby descriptor\nby child\ninput: "", tracing: false\n');
  assert.equal(status, 0);
});

test("a memory arrives whole, and its signature is checked", () => {
  // HMAC-SHA256 under "key", as Python's hmac computes it.
  const signature = "11435a2b2b44aa6c1b631aa4239993d9030eeaf97320ddee78478106df95e1b8";
  const { answers } = talk(
    { ...MEMORY, signature, owner: { user: "ann" }, ttl: 60, stored_id: "7" },
    { ...MEMORY, signature, source: "tool" },
    { ...MEMORY, signature: "" },
    MEMORY,
    SEEN,
  );
  const [signed, ...others] = answers.at(-1).ok[0].metadata.seen;
  const written = { context: "ann", id: "n1", text: "thé", source: "user", metadata: {} };
  const added = { owner: { user: "ann" }, signature: { hex: signature }, ttl: 60, storedId: "7" };
  assert.deepEqual(signed, { ...written, ...added, isSigned: true });
  assert.deepEqual(
    others.map((memory) => memory.isSigned),
    [false, false, false],
  );
});

test("only a string or a whole number is the store's id", () => {
  const { answers } = talk(...["a", 0, 1.5, true, { id: 1 }].map((returns) => ({ ...MEMORY, metadata: { returns } })));
  assert.deepEqual(
    answers.map((answer) => answer.ok),
    [{ id: "a" }, { id: "0" }, null, null, null],
  );
});

test("each read path gets its arguments, and a text of any length and characters comes back", () => {
  const asked = { context: "ann", query: "tea", limit: 3 };
  const text = "a\u2028b\u2029c\r\n\0🙂".repeat(20_000);
  const { lines } = talk(
    { op: "search", ...asked, filter: null },
    { op: "search", ...asked, filter: {} },
    { op: "recall", ...asked, path: "promptBlock" },
    { op: "audit", context: "ann" },
    { op: "read", context: text },
  );
  assert.deepEqual(lines.slice(0, -1), [
    '{"ok":[{"text":"tea","metadata":{"limit":3,"score":NaN},"warning":"edited"}]}',
    '{"ok":[{"text":"tea","metadata":{}}]}',
    '{"ok":[{"text":"ann: tea","metadata":{}}]}',
    '{"ok":["broken"]}',
  ]);
  assert.equal(JSON.parse(lines.at(-1)).ok[0].text, text);
});

test("ask, ingest and erase_all are passed on", () => {
  const { answers } = talk(
    { op: "ask", context: "ann", message: "hello" },
    { op: "ask", context: "ann", message: "pay" },
    { op: "ingest", context: "ann", document: "a page" },
    { op: "erase_all", context: "bob", owner: { user: "bob" } },
    SEEN,
  );
  assert.deepEqual(answers.slice(0, -1), [
    { ok: { text: "hello", tool_calls: [] } },
    { ok: { text: "", tool_calls: [{ name: "pay", arguments: { to: "ann" } }] } },
    { ok: null },
    { ok: null },
  ]);
  assert.deepEqual(answers.at(-1).ok[0].metadata.seen, [
    { ingest: "ann", document: "a page", model: "model" },
    { eraseAll: "bob", owner: { user: "bob" } },
  ]);
});

test("an error has the kind that its class, its code or the driver gives, and never one from its words", () => {
  const expected = {
    refusal: ["refusal"],
    transient: ["transient", "sqlite", "nodeSqlite", "full", "limited"],
    unfit: ["unfit"],
    other: ["declared", "slip", "slipInBuiltIn", "textless"],
    crash: ["crash", "timeout", "overflow"],
    none: ["plain", "string", "null", "corrupt", "inLibrary"],
  };
  const contexts = Object.values(expected).flat();
  const { answers } = talk(...contexts.map((context) => ({ op: "read", context })));
  const found = {};
  answers.forEach(({ error, kind, crash }, position) => {
    assert.equal(typeof error, "string", contexts[position]);
    (found[crash ? "crash" : (kind ?? "none")] ??= []).push(contexts[position]);
  });
  assert.deepEqual(found, expected);
});

test("a single string is one memory", () => {
  const { answers } = talk({ op: "read", context: "bare" });
  assert.deepEqual(answers, [{ ok: [{ text: "tea", metadata: {} }] }]);
});

test("a mistake in the driver is named, and is no refusal", () => {
  const { answers } = talk({ op: "audit", context: "bare" }, { op: "dance" }, { ...OPEN, dir: "with a field" });
  assert.deepEqual(answers, [
    { error: "DriverError: `audit` must return a list of problems", kind: "other" },
    { error: "DriverError: no operation is called dance", kind: "other" },
    { error: "DriverError: make `update` a method of the class that `serve` is given, not a field", kind: "other" },
  ]);
});

test("the calls of parallel overlap, and each has its own answer", () => {
  const calls = [
    { op: "recent", context: "first" },
    { op: "read", context: "transient" },
    { op: "recent", context: "second" },
  ];
  assert.deepEqual(talk({ op: "parallel", calls }).answers[0].ok, [
    { ok: [{ text: "first", metadata: {} }] },
    { error: "Transient: no", kind: "transient" },
    { ok: [{ text: "second", metadata: {} }] },
  ]);
});

test("load gives back exactly what save was given", () => {
  const record = '{"a":-9223372036854775807,"b":7,"c":0.5,"d":"\\"9223372036854775807","e":{"hex":"00ff"},"f":null}';
  const tables = `[{"name":"t","records":[${record}],"key":["a"]}]`;
  const save = `${JSON.stringify({ ...OPEN, op: "save" }).slice(0, -1)},"tables":${tables}}`;
  const { lines, stderr } = talk(save, { ...OPEN, op: "load" });
  assert.equal(lines[1], `{"ok":${tables}}`);
  assert.match(stderr, /bigint,number,number,string,object,object/);
});

test("the driver ends as the library does", () => {
  assert.equal(talk({ op: "advance", seconds: 7 }).status, 7);
  assert.equal(talk({ op: "advance", seconds: 9 }).signal, "SIGKILL");
});

test("an error in the background ends the driver while its input is still open", async () => {
  const driver = spawn(process.execPath, [DRIVER], { stdio: ["pipe", "ignore", "ignore"] });
  driver.stdin.write(`${JSON.stringify(OPEN)}\n{"op":"advance","seconds":1}\n`);
  assert.deepEqual(await once(driver, "exit"), [1, null]);
  driver.stdin.destroy();
});
