// Pasted text as lines, or as rows of cells under a header, as in readers/sheets.py.
// The global `grammar` has the constants of readers/grammar.py: see bundle.py.

const NO_AMOUNT = /^(n\/?a|–|null|none|nan|\\n)$/i;

/** A template as a regular expression that ignores case. */
export const regex = (...template) => new RegExp(String.raw(...template), "iu");
export const search = (pattern, text) => regex`${pattern}`.exec(text);
export const fullMatch = (pattern, text) => regex`^(?:${pattern})$`.exec(text);
export const isNamed = (name, pattern) => Boolean(fullMatch(pattern, plainName(name)));

/** Throws a SyntaxError that quotes the line. */
export function refuse({ line, text }, cause) {
  throw new SyntaxError(`Line ${line}, “${text.replace(/\s+/g, " ").slice(0, 60)}”, ${cause}`);
}

/** The rows that aren't blank, rules or remarks. With no separator, each is one cell. */
export function rowsOf(text, separator) {
  const lines = text
    .replace(/[\u00a0\u2009\u202f]/g, " ")
    .replaceAll("：", ":")
    .replace(/[\u200b\u200e\u200f\ufeff]|^(```\w*|"?sep=."?)$|^##+ (?=[^\d\r\n]*$)/gm, "");
  const rows = lines.split(/\r\n?|\n/).map((line, i) => {
    const cells = separator ? cellsOf(line, separator) : [line.replace(/^[,;|\s]+|[,;|\s]+$/g, "")];
    return {
      line: i + 1,
      cells,
      text: cells.filter(Boolean).join("\t"),
      hasDigit: /\d/.test(line),
    };
  });
  return rows.filter((row) => /[^-=:+_|*\s]/.test(row.text) && !/^(#+ |\/\/)/.test(row.text));
}

/** Two spaces stand for a run of two or more. A quote that is never closed is marked by a NUL. */
function cellsOf(line, separator) {
  if (separator === "  ") return cellsOf(line.replace(/^ +/, "").replace(/ {2,}/g, "\t"), "\t");
  const cell = new RegExp(`[${separator}] *(?:"((?:[^"]|"")*)"(?!"))?([^${separator}]*)`, "g");
  return [...(separator + line).matchAll(cell)].map(([, quoted = "", rest]) =>
    (quoted.replaceAll('""', '"') + rest.replace(/^"/, "\0")).trim(),
  );
}

/** The sheet under the first row that has two of these names. */
export function findSheet(text, names) {
  for (const separator of ["\t", ";", "|", ",", "  "]) {
    const rows = rowsOf(text, separator);
    const header = rows.find((row) => row.cells.filter((cell) => isNamed(cell, names)).length > 1);
    const isBelow = (row) => row.line > header.line && row.text !== header.text;
    if (!header) continue;
    const body = rows.filter(isBelow);
    refuseStatedUnit(rows.slice(0, rows.indexOf(header)), body);
    return { header, body, separator };
  }
}

/** The column whose name fits the earliest pattern, or −1. Two that fit it are refused. */
export function columnOf({ header }, ...patterns) {
  const fitting = (pattern) => header.cells.filter((cell) => isNamed(cell, pattern));
  const [first, second] = patterns.map(fitting).find((names) => names.length) ?? [];
  if (second) refuse(header, `has both “${first}” and “${second}”. Rename one.`);
  return header.cells.indexOf(first);
}

/** The rows that have a digit, in a list with no header. Titles may stand above a `heading`. */
export function listRows(rows, heading, headerLike, remedy) {
  const start = rows.findIndex((row) => fullMatch(heading, row.text));
  const data = rows.filter((row, i) => i >= start && row.hasDigit);
  const [first, last] = [data[0], data.at(-1)];
  const signs = ({ text }) => text.replace(/:+$/, "").match(/[;|\t:]|, ?/g) ?? [];
  const isAlike = (row) =>
    /^\p{L}/u.test(row.text) === /^\p{L}/u.test(first.text) &&
    signs(first).every((sign) => sign === "," || signs(row).includes(sign));
  for (const row of first ? rows : []) {
    const isTitle = row.hasDigit && row.line < first.line;
    if (isTitle && isAlike(row) && !isLabel(row.text)) refuse(row, `may be data. ${remedy}`);
    const isAmong = first.line < row.line && row.line <= last.line + 1;
    const isFiller = NO_AMOUNT.test(row.text);
    if (!row.hasDigit && (isAmong || isFiller)) refuse(row, `has no amount. ${remedy}`);
  }
  const titles = rows.filter((row) => !data.includes(row));
  refuseStatedUnit(titles, data);
  const title = rows[rows.indexOf(first) - 1];
  const mayBeHeader = (row) =>
    search(headerLike, row.text) || signs(row).some((sign) => signs(first).includes(sign));
  if (title && !fullMatch(heading, title.text) && mayBeHeader(title)) {
    refuse(title, `is neither data nor a known header. ${remedy}`);
  }
  return data;
}

/** A title such as `Stacks in big blinds` changes the amounts, unless each has a suffix. */
function refuseStatedUnit(titles, data) {
  const title = titles.find((row) => search(grammar.UNIT_IN_WORDS, row.text));
  if (title && data.some((row) => row.hasDigit && !search(grammar.SCALED, row.text))) {
    refuse(title, "gives a unit. Write each amount like 830k or 45bb, or remove it.");
  }
}

/** Whether this may name another figure than a stack, as `Level` and `Next jump` do. */
export function isLabel(fullName) {
  const name = fullName.replace(/ *\(.*\)|^stack \d\d?$/i, "");
  return /^\p{Lu}.* \p{Ll}+$/u.test(name) || search(grammar.LABEL_WORD, plainName(name));
}

/** Lower-case words without punctuation or currency: `Chip_Count ($)` is `chip count`. */
function plainName(name) {
  const words = name.normalize("NFKC").replace(/([a-z])(?=[A-Z][a-z])/g, "$1 ");
  const bare = words.toLowerCase().replace(regex`[ (]${grammar.CURRENCY}\)?$|\(chips\)$`, "");
  const spaced = bare.replaceAll("%", " percent").replace(/[^\p{L}\p{N}]+/gu, " ");
  return spaced.trim() || bare;
}
