// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Apostrophes that were
// there already count as part of the start, so that taking one off always gives back the string that was saved.
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const SIGNED_NUMBER = /^[+-]\d+(\.\d+)?$/;

export function escapeFormula(text: string): string {
  return isFormula(text) ? `'${text}` : text;
}

export function unescapeFormula(cell: string): string {
  return cell.startsWith("'") && isFormula(cell.slice(1)) ? cell.slice(1) : cell;
}

function isFormula(text: string): boolean {
  return FORMULA.test(text) && !SIGNED_NUMBER.test(text.replace(/^'+/, ""));
}
