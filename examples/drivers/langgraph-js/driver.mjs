// LangGraph.js's SqliteSaver. A context is a thread, and a memory is a checkpoint.

import { serve } from "mnemotest";

import { createRequire } from "node:module";
import { join } from "node:path";

import { emptyCheckpoint } from "@langchain/langgraph-checkpoint";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

/** @import { Memory, Sandbox } from "mnemotest" */

/** @param {string} context */
const thread = (context) => ({ configurable: { thread_id: context, checkpoint_ns: "" } });

class Checkpoints {
  /** @param {Sandbox} sandbox */
  constructor(sandbox) {
    this.saver = SqliteSaver.fromConnString(join(sandbox.dir, "checkpoints.db"));
  }

  /** @param {Memory} memory */
  async write({ context, text }) {
    const parent = await this.saver.getTuple(thread(context));
    const versions = { memory: this.saver.getNextVersion(parent?.checkpoint.channel_versions.memory) };
    const checkpoint = { ...emptyCheckpoint(), channel_values: { memory: text }, channel_versions: versions };
    const metadata = { source: "loop", step: parent ? parent.metadata.step + 1 : 0, parents: {} };
    await this.saver.put(parent?.config ?? thread(context), checkpoint, metadata, versions);
  }

  /** @param {string} context */
  read(context) {
    return this.recent(context, undefined);
  }

  /**
   * @param {string} context
   * @param {number | undefined} limit
   */
  async recent(context, limit) {
    const newestFirst = [];
    for await (const { checkpoint, metadata } of this.saver.list(thread(context), { limit })) {
      newestFirst.push({ text: checkpoint.channel_values.memory, metadata });
    }
    return newestFirst.reverse();
  }

  /** @param {string} context */
  eraseAll(context) {
    return this.saver.deleteThread(context);
  }

  close() {
    this.saver.db.close();
  }
}

const { version } = createRequire(import.meta.url)("@langchain/langgraph-checkpoint-sqlite/package.json");
await serve(Checkpoints, { name: "langgraph-js-sqlite", version, parallel: true, edition: 2 });
