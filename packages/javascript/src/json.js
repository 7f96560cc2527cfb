// JSON with what the protocol has and JavaScript's JSON lacks: bytes, 64-bit numbers, NaN and the infinities.

import { randomUUID } from "node:crypto";

// Node 20 can neither see a number's digits as it parses nor write digits as they are. So such a number passes as a
// string behind this mark, which no store's text can hold.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/**
 * @param {string} line
 * @returns {any}
 */
export function parseRequest(line) {
  const request = JSON.parse(line);
  if (request.op !== "save") return request;

  const marked = line.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  const exact = JSON.parse(marked);
  for (const table of exact.tables) {
    for (const record of table.records) {
      for (const [field, value] of Object.entries(record)) record[field] = storedValue(value);
    }
  }
  return exact;
}

/** @param {any} value */
function storedValue(value) {
  if (typeof value === "string" && value.startsWith(MARK)) return BigInt(value.slice(MARK.length));
  return typeof value === "object" && value !== null ? Buffer.from(value.hex, "hex") : value;
}

/** @param {object} answer */
export function encodeAnswer(answer) {
  return JSON.stringify(answer, replace).replace(MARKED, "$1");
}

/**
 * @this {Record<string, unknown>}
 * @param {string} key
 * @param {unknown} value
 */
function replace(key, value) {
  // `value` is what `toJSON` has made of a Buffer.
  const original = this[key];
  if (original instanceof Uint8Array) return { hex: Buffer.from(original).toString("hex") };
  if (value instanceof Map) return Object.fromEntries(value);
  const isUnwritable = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return isUnwritable ? `${MARK}${value}` : value;
}
