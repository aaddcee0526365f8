/** Work that is shared by all who ask for it at once or later, and that is tried again if it failed. */
export class Once<Argument> {
  private running: Promise<void> | undefined;

  constructor(private readonly work: (argument: Argument) => Promise<void>) {}

  run(argument: Argument): Promise<void> {
    return (this.running ??= this.work(argument).catch((error: unknown) => {
      this.running = undefined;
      throw error;
    }));
  }
}
