// Threads share the environment, but Node tells only the one that sets `TZ` to forget its time zone.
let known = process.env.TZ;

export function followTimeZone(): void {
  const { TZ } = process.env;
  if (TZ === known) return;
  if ((known = TZ) === undefined) delete process.env.TZ;
  else process.env.TZ = TZ;
}
