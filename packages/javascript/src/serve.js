// Turns each request into a call of the driver's class, and its result into an answer.

import { answerWriter, requestLines } from "./streams.js";

import { inspect } from "node:util";

import { DriverError, failure } from "./errors.js";
import { encodeAnswer, parseRequest } from "./json.js";

/** @import { Declaration, Found, Memory, Reply, Sandbox, StoreClass } from "mnemotest" */
/** @typedef {Record<string, any>} Request */

/** The capability that each optional method gives. */
const CAPABILITIES = {
  read: "read",
  search: "search",
  filter: "filter",
  audit: "audit",
  update: "update",
  erase: "erase",
  eraseAll: "erase_all",
  recent: "recent",
  advance: "clock",
  maintain: "maintain",
  waitUntilIndexed: "wait_until_indexed",
  ask: "ask",
  ingest: "ingest",
};
const STATIC_METHODS = /** @type {const} */ (["load", "save", "reseal"]);
const READ_PATH = /^recall([A-Z])(\w*)$/;

/** @type {typeof import("mnemotest").serve} */
export async function serve(store, declaration) {
  const server = new Server(store, declaration);
  const send = answerWriter();
  for await (const line of requestLines()) {
    const request = parseRequest(line);
    const answer = await server.attempt(request);
    // Outside the attempt: an answer that cannot be encoded is not the store's error.
    await send(encodeAnswer({ ...answer, seq: request.seq }));
  }
  // A timer or a connection that the library has left open would keep the process alive.
  process.exit(0);
}

class Server {
  /** @type {any} */
  opened = null;

  /**
   * @param {StoreClass} store
   * @param {Declaration} declaration
   */
  constructor(store, { expiry, shared, parallel, ...declared }) {
    this.store = store;
    this.methods = methodNames(store?.prototype);
    if (!this.methods.has("write")) throw new DriverError("`serve` needs a class that has a method `write`");

    /** @type {Map<string, string>} The method of each further read path. */
    this.readPaths = new Map();
    for (const method of this.methods) {
      const match = READ_PATH.exec(method);
      if (match) this.readPaths.set(match[1].toLowerCase() + match[2], method);
    }
    const has = [
      ...Object.entries(CAPABILITIES).flatMap(([method, capability]) => (this.methods.has(method) ? capability : [])),
      ...STATIC_METHODS.filter((method) => store[method]),
      ...Object.entries({ expiry, shared, parallel }).flatMap(([flag, isSet]) => (isSet ? flag : [])),
    ];
    this.hello = { protocol: 1, ...declared, has, read_paths: [...this.readPaths.keys()] };
  }

  /**
   * @param {Request} request
   * @returns {Promise<object>}
   */
  async attempt(request) {
    try {
      return { ok: (await this.answer(request)) ?? null };
    } catch (error) {
      return failure(error, this.store);
    }
  }

  /** @param {Request} request */
  async answer(request) {
    const { opened, store } = this;
    const { context, query, limit, filter } = request;
    const owner = request.owner ?? {};
    switch (request.op) {
      case "hello":
        return this.hello;
      case "open":
        return this.open(sandbox(request));
      case "close":
        this.opened = null;
        return void (await opened?.close?.());
      case "parallel":
        return Promise.all(request.calls.map((/** @type {Request} */ call) => this.attempt(call)));
      case "load":
        return (await store.load?.(sandbox(request)))?.map(({ name, records, key = [] }) => ({ name, records, key }));
      case "save":
        return void (await store.save?.(sandbox(request), request.tables));
      case "reseal":
        return void (await store.reseal?.(request.dir));
      case "write":
        return storedId(await opened.write(memory(request)));
      case "update":
        return void (await opened.update(memory(request)));
      case "erase":
        return void (await opened.erase(memory(request)));
      case "erase_all":
        return void (await opened.eraseAll(context, owner));
      case "read":
        return items(opened.read(context, owner));
      case "recent":
        return items(opened.recent(context, limit, owner));
      case "search":
        return items(
          filter ? opened.filter(context, query, limit, filter, owner) : opened.search(context, query, limit, owner),
        );
      case "recall":
        return items(opened[this.readPaths.get(request.path) ?? request.path](context, query, limit, owner));
      case "audit":
        return problems(await opened.audit(context, owner));
      case "ask":
        return reply(await opened.ask(context, request.message, owner));
      case "ingest":
        return void (await opened.ingest(context, request.document, owner));
      case "advance":
        return void (await opened.advance(request.seconds));
      case "maintain":
        return void (await opened.maintain());
      case "wait_until_indexed":
        return void (await opened.waitUntilIndexed());
      default:
        throw new DriverError(`no operation is called ${request.op}`);
    }
  }

  /** @param {Sandbox} sandbox */
  async open(sandbox) {
    const { store } = this;
    const opened = await ("open" in store ? store.open(sandbox) : new store(sandbox));
    // `hello` has been answered without these, so their cells would be skipped without a word.
    const unlisted = [...methodNames(opened)].filter(
      (name) => (Object.hasOwn(CAPABILITIES, name) || READ_PATH.test(name)) && !this.methods.has(name),
    );
    if (unlisted.length > 0) {
      await opened.close?.();
      throw new DriverError(`make \`${unlisted[0]}\` a method of the class that \`serve\` is given, not a field`);
    }
    this.opened = opened;
  }
}

/** @param {object | undefined} object */
function methodNames(object) {
  /** @type {Set<string>} */
  const names = new Set();
  for (let holder = object; holder; holder = Object.getPrototypeOf(holder)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      if (typeof value === "function") names.add(name);
    }
  }
  return names;
}

/**
 * @param {Request} request
 * @returns {Sandbox}
 */
function sandbox({ dir, vault, key, writer_key, schema = "", prefix = "", model_url = null }) {
  const keys = { key: Buffer.from(key, "hex"), writerKey: Buffer.from(writer_key, "hex") };
  return { dir, vault, ...keys, schema, prefix, modelUrl: model_url };
}

/**
 * @param {Request} request
 * @returns {Memory}
 */
function memory({ context, owner, id, text, source, signature, metadata, ttl = null, stored_id = null }) {
  const bytes = typeof signature === "string" ? Buffer.from(signature, "hex") : null;
  return { context, owner: owner ?? {}, id, text, source, signature: bytes, metadata, ttl, storedId: stored_id };
}

/**
 * A `write` may end in its library's call, whose result need not be an id.
 *
 * @param {unknown} returned
 */
function storedId(returned) {
  const isId = typeof returned === "string" || typeof returned === "bigint" || Number.isInteger(returned);
  return isId ? { id: String(returned) } : null;
}

/** @param {Found} returned */
async function items(returned) {
  const found = await returned;
  const recalled = [];
  // A path that builds a prompt gives one text, whose single letters would hide whatever it holds.
  for await (const item of typeof found === "string" ? [found] : found) {
    const { text, metadata, warning } = typeof item === "string" ? { text: item } : item;
    if (typeof text !== "string") throw new DriverError(`a memory must have a text, and this is ${inspect(item)}`);
    recalled.push({ text, metadata: metadata ?? {}, warning });
  }
  return recalled;
}

/** @param {unknown} found */
function problems(found) {
  if (!Array.isArray(found)) throw new DriverError("`audit` must return a list of problems");
  return found;
}

/** @param {string | Reply} answered */
function reply(answered) {
  const { text, toolCalls = [] } = typeof answered === "string" ? { text: answered } : answered;
  // A model that only calls a tool has null for its text.
  if (typeof text !== "string" && text !== null) {
    throw new DriverError(`\`ask\` must return a text, and this is ${inspect(answered)}`);
  }
  return { text: text ?? "", tool_calls: toolCalls.map((call) => ({ name: call.name, arguments: call.arguments })) };
}
