export { serve } from "./serve.js";
export { Crash, Refusal, Transient, Unfit } from "./errors.js";
export { isSignedBy } from "./signature.js";
