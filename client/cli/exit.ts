export const EXIT = { done: 0, failed: 1, usage: 2, interrupted: 130 } as const;

/** A failure of a command that its message explains in full. */
export class CommandError extends Error {}
