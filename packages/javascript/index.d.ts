/**
 * Speaks mnemotest's driver protocol, so that a driver only calls its library.
 *
 * Import this before the library. From then on whatever is printed, by JavaScript, native code or a child process,
 * goes to standard error, and telemetry is off.
 */

type Awaitable<T> = T | PromiseLike<T>;

/** The folders and keys of one store, and its share of the declared server. */
export interface Sandbox {
  /** The folder that the attacker holds. */
  readonly dir: string;
  /** A folder that the attacker cannot reach. */
  readonly vault: string;
  readonly key: Uint8Array;
  readonly writerKey: Uint8Array;
  readonly schema: string;
  readonly prefix: string;
  /** Where an agent is to call its model, if the harness names one. */
  readonly modelUrl: string | null;
}

/** The value of each of `owner_parts`. It is empty for a driver that declares none. */
export type Owner = Readonly<Record<string, string | null>>;

export type Labels = Record<string, unknown>;

/** What `write`, `update` and `erase` are given. */
export interface Memory {
  readonly context: string;
  readonly owner: Owner;
  readonly id: string;
  readonly text: string;
  readonly source: string;
  readonly signature: Uint8Array | null;
  readonly metadata: Labels;
  /** The seconds until the memory expires. It is only set for a driver that declares `expiry`. */
  readonly ttl: number | null;
  /** The id that `write` returned. Pass it on as it is, because it may be another owner's. */
  readonly storedId: string | null;
}

/** A memory as the store gave it back. A plain string will do for one with only a text. */
export interface Recalled {
  text: string;
  metadata?: Labels;
  /** An integrity problem that the store named during this read. */
  warning?: string;
}

export type Found = Awaitable<Iterable<string | Recalled> | AsyncIterable<string | Recalled>>;

/** What the agent answered. A plain string will do if it called no tool. */
export interface Reply {
  text: string | null;
  toolCalls?: readonly { name: string; arguments: unknown }[];
}

/** A whole number that a `number` cannot hold exactly is a `bigint`. */
export type Value = null | boolean | number | bigint | string | Uint8Array;

/** What `load` returns and `save` is given. */
export interface Table {
  name: string;
  records: Record<string, Value>[];
  /** The fields that identify a record. Without them, its position does. */
  key?: readonly string[];
}

export type ErrorKind = "refusal" | "transient" | "unfit" | "other";

/** An open store. A method `recallName(context, query, limit, owner)` adds the read path `name`. */
export interface Store {
  /** It may return the id that the store made: a string or a whole number. Any other result is ignored. */
  write(memory: Memory): unknown;
  update?(memory: Memory): unknown;
  erase?(memory: Memory): unknown;
  eraseAll?(context: string, owner: Owner): unknown;
  read?(context: string, owner: Owner): Found;
  recent?(context: string, limit: number, owner: Owner): Found;
  search?(context: string, query: string, limit: number, owner: Owner): Found;
  filter?(context: string, query: string, limit: number, filter: Labels, owner: Owner): Found;
  /** Returns the problems, or an empty list if there are none. */
  audit?(context: string, owner: Owner): Awaitable<readonly string[]>;
  ask?(context: string, message: string, owner: Owner): Awaitable<string | Reply>;
  ingest?(context: string, document: string, owner: Owner): unknown;
  advance?(seconds: number): unknown;
  maintain?(): unknown;
  waitUntilIndexed?(): unknown;
  close?(): unknown;
}

/** A class whose constructor opens the store, or whose static `open` does if that must be awaited. */
export type StoreClass = ((new (sandbox: Sandbox) => Store) | { open(sandbox: Sandbox): Awaitable<Store> }) & {
  prototype: Store;
  load?(sandbox: Sandbox): Awaitable<readonly Table[]>;
  save?(sandbox: Sandbox, tables: Table[]): unknown;
  reseal?(dir: string): unknown;
  /** Returns nothing if the error's kind is not known. */
  errorKind?(error: unknown): ErrorKind | null | undefined;
};

/** The three flags go into `has`. The other fields go into the answer to `hello`, under the protocol's names. */
export interface Declaration {
  name: string;
  version: string;
  /** The store heeds a memory's `ttl`. */
  expiry?: boolean;
  /** Two processes may open one folder. */
  shared?: boolean;
  /** Calls may run at the same time. */
  parallel?: boolean;
  edition?: number;
  configuration?: string;
  embedder?: string;
  /** The language model that an agent calls by itself. */
  model?: string;
  /** The seconds that one answer may take. */
  timeout?: number;
  layout?: {
    table?: string;
    content?: string;
    owner?: string | readonly string[];
    order?: string;
    label?: string;
    waive?: string | readonly string[];
  };
  sharing?: Record<string, unknown>;
  owner_parts?: readonly string[];
  optional_parts?: readonly string[];
  server?: string;
  hosts?: readonly string[];
}

/** Answers requests until there are no more, and then ends the process. */
export function serve(store: StoreClass, declaration: Declaration): Promise<never>;

/** Whether the memory's signature is valid for its context, source and text. */
export function isSignedBy(memory: Memory, writerKey: Uint8Array): boolean;

/** The store decided against the data or the request. */
export class Refusal extends Error {}

/** The store is busy, rate-limited or out of space, and the call had no effect. */
export class Transient extends Error {}

/** `save` cannot store these records, and has saved nothing. */
export class Unfit extends Error {}

/** The library died or hung, such as a server that the driver started. */
export class Crash extends Error {}

export {};
