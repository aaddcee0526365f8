// The input of the generated jobs in this folder. Together they use narrow and wide forms of the operators,
// written flat, as chains, with shared constants, through helpers and in loops.
export function pairs(count: number, salt: number): [number, number][] {
  return Array.from({ length: count }, (_, i) => [(i * salt) % 29, (i * 7 + salt) % 50]);
}
