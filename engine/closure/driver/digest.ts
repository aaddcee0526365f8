export function digestOf(bytes: Uint8Array): string {
  return process
    .getBuiltinModule("node:crypto")
    .createHash("sha256")
    .update(bytes)
    .digest("hex")
    .slice(0, 32);
}
