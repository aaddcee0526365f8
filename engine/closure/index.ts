export { createCapturer } from "./driver/capturer";
export { describeError, reviveError, type PortableError } from "./trace/portable-error";
export { captureSite } from "./trace/site";
export { createRebuilder } from "./worker/rebuilder";
