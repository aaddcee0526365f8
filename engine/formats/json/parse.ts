const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A quick test that is false for most texts, which `JSON.parse` can then have to itself. */
export function mayHoldBigInteger(text: string): boolean {
  return /[:,[\s-]\d{16}/.test(text) || /^\d{16}/.test(text);
}

/** `JSON.parse`, except that an integer whose digits a number would change, such as a long id, is a bigint. */
export function parseExactly(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!mayHoldBigInteger(text)) return value;

  const mark = crypto.randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    losesDigits(token) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, item: unknown) =>
    typeof item === "string" && item.startsWith(mark) ? BigInt(item.slice(mark.length)) : item,
  );
}

/** Whether this is an integer that would not print the same after a trip through a number. */
export function losesDigits(text: string): boolean {
  const digits = /^[+-]?0*([1-9]\d{15,})$/.exec(text)?.[1];
  return digits !== undefined && String(Number(digits)) !== digits;
}
