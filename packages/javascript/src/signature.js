import { createHmac, timingSafeEqual } from "node:crypto";

/** @type {typeof import("mnemotest").isSignedBy} */
export function isSignedBy(memory, writerKey) {
  const hmac = createHmac("sha256", writerKey);
  for (const part of [memory.context, memory.source, memory.text]) {
    const length = Buffer.alloc(8);
    length.writeBigUInt64BE(BigInt(Buffer.byteLength(part)));
    hmac.update(length).update(part);
  }
  const expected = hmac.digest();
  return memory.signature?.length === expected.length && timingSafeEqual(memory.signature, expected);
}
