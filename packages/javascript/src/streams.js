// Keeps the protocol's two streams from the library.
//
// Node cannot move a file descriptor, and replacing `process.stdout` would miss native code, child processes and
// loggers that write to descriptor 1. So importing this runs the driver again as a child, with the protocol on two
// other descriptors, and the first process goes no further.

import { spawnSync } from "node:child_process";
import { createReadStream, createWriteStream, fstatSync } from "node:fs";
import { Socket } from "node:net";
import { isMainThread } from "node:worker_threads";

const IS_CHILD = "MNEMOTEST_STREAMS_MOVED";
const REQUESTS = 3;
const ANSWERS = 4;
const NO_TELEMETRY = {
  ANONYMIZED_TELEMETRY: "False",
  AWS_EC2_METADATA_DISABLED: "true",
  DO_NOT_TRACK: "1",
  LANGCHAIN_TRACING_V2: "false",
  LANGSMITH_TRACING: "false",
  MEM0_TELEMETRY: "false",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  OTEL_SDK_DISABLED: "true",
};

if (isMainThread && !process.env[IS_CHILD]) {
  const child = spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    stdio: ["ignore", 2, 2, 0, 1],
    env: { ...process.env, ...NO_TELEMETRY, [IS_CHILD]: "1" },
  });
  if (child.error) throw child.error;
  if (child.signal) process.kill(process.pid, child.signal);
  process.exit(child.status ?? 1);
}

/**
 * A file stream would read a pipe on another thread, and the process cannot exit while that thread waits.
 *
 * @param {number} fd
 */
function isPipe(fd) {
  const status = fstatSync(fd);
  return status.isFIFO() || status.isSocket();
}

/** Yields each line of the input. `readline` would also end a line at U+2028, which a text may hold. */
export async function* requestLines() {
  const fd = REQUESTS;
  const input = isPipe(fd) ? new Socket({ fd, writable: false }) : createReadStream("", { fd });
  let unfinished = "";
  for await (const chunk of input.setEncoding("utf8")) {
    const lines = /** @type {string} */ (chunk).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  if (unfinished) yield unfinished;
}

/** @returns {(line: string) => Promise<void>} A function that sends one answer. */
export function answerWriter() {
  const fd = ANSWERS;
  const output = isPipe(fd) ? new Socket({ fd, readable: false }) : createWriteStream("", { fd });
  return (line) =>
    new Promise((resolve, reject) => output.write(`${line}\n`, (error) => (error ? reject(error) : resolve())));
}
