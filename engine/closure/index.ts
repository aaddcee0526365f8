// This file lists what the rest of the engine calls.
export { createCapturer } from "./driver/capturer";
export { isWrittenInCallOf } from "./driver/scopes";
export { intoProgramsRealm, isSandboxed } from "./realm";
export { describeError, reviveError, type PortableError } from "./trace/portable-error";
export { bindToCaller, captureSite, captureSiteOfNew } from "./trace/site";
export { createRebuilder } from "./worker/rebuilder";
export { memoNumbered } from "./driver/memos";
export { flawedMemoMessage, largeMemoMessage } from "./syntax/write-messages";
