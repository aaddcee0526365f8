export function parse(line: string): unknown {
  return JSON.parse(line);
}
