// What a thrown value means to the harness.

import { inspect } from "node:util";

/** @import { ErrorKind, StoreClass } from "mnemotest" */

export class Refusal extends Error {
  name = "Refusal";
}

export class Transient extends Error {
  name = "Transient";
}

export class Unfit extends Error {
  name = "Unfit";
}

export class Crash extends Error {
  name = "Crash";
}

/** The driver has used the helper wrongly, or passed on something that is no memory. It is never a refusal. */
export class DriverError extends Error {
  name = "DriverError";
}

const HELPER_FOLDER = new URL(".", import.meta.url).href;
const TRANSIENT_CODE = /^(EAGAIN|EBUSY|ENOSPC|SQLITE_(BUSY|LOCKED|FULL)(_\w+)?)$/;
const SQLITE_BUSY_LOCKED_FULL = [5, 6, 13];

/**
 * @param {unknown} error
 * @param {StoreClass} store
 */
export function failure(error, store) {
  console.error(error);
  const words = error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
  return isCrash(error) ? { error: words, crash: true } : { error: words, kind: kind(error, store) };
}

/** @param {any} error */
function isCrash(error) {
  // A stack overflow has neither a class nor a code of its own.
  const isOverflow = error instanceof RangeError && error.message === "Maximum call stack size exceeded";
  return error instanceof Crash || error?.name === "TimeoutError" || isOverflow;
}

/**
 * @param {unknown} error
 * @param {StoreClass} store
 * @returns {ErrorKind | undefined}
 */
function kind(error, store) {
  if (error instanceof Refusal) return "refusal";
  if (error instanceof Transient) return "transient";
  if (error instanceof Unfit) return "unfit";
  if (error instanceof DriverError) return "other";
  const declared = store.errorKind?.(error);
  if (declared) return declared;
  if (isTransient(error)) return "transient";
  return isSlip(error) ? "other" : undefined;
}

/**
 * Goes by the codes of SQLite, the system and HTTP, never by the words of a message.
 *
 * @param {any} error
 */
function isTransient(error) {
  return (
    (typeof error?.code === "string" && TRANSIENT_CODE.test(error.code)) ||
    (error?.code === "ERR_SQLITE_ERROR" && SQLITE_BUSY_LOCKED_FULL.includes(error.errcode & 0xff)) ||
    [429, 503].includes(error?.status ?? error?.statusCode)
  );
}

/**
 * A driver that trips over what the library served has not seen the library refuse it.
 *
 * @param {unknown} error
 */
function isSlip(error) {
  if (!(error instanceof TypeError || error instanceof ReferenceError)) return false;
  const frames = (error.stack ?? "").replace(error.message, "").split("\n");
  const origin = frames.find((frame) => /^\s+at .*:\d+:\d+\)?$/.test(frame) && !/[ (]node:/.test(frame));
  const isInLibrary = origin?.includes("node_modules") && !origin.includes(HELPER_FOLDER);
  return !isInLibrary;
}
