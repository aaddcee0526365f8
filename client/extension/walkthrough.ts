// Ticks the walkthrough's steps. They wait for context keys, because `onCommand` cannot tell a command's
// arguments apart, and misses a lens: the editor calls that through a command of its own.
import * as vscode from "vscode";

type Step = "narrow" | "wide" | "run" | "join";

const STEP_OF_EXAMPLE = new Map<string, Step>([
  ["word-count.ts", "narrow"],
  ["join-copartitioned.ts", "join"],
]);

export function completeStep(step: Step): void {
  // The key is lowered again, since a walkthrough that loads while it is set would never tick its step.
  for (const value of [true, false]) {
    void vscode.commands.executeCommand("setContext", `stagelight.learned.${step}`, value);
  }
}

export function completeStepOfExample(name: string): void {
  const step = STEP_OF_EXAMPLE.get(name);
  if (step) completeStep(step);
}
