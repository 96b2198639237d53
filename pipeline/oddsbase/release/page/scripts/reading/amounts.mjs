// Chips and money, as in notation.py and readers/amounts.py. An amount is a BigInt `count` of
// 10^−`places`, with its `unit` and its `value` as a float.

import { fullMatch, isNamed, refuse, search } from "./sheets.mjs";

const { CURRENCY, GROUPED, MAYBE_MISTYPED, NUMBER, SCALED_GROUP, SUFFIX, TOTAL } = grammar;

export const isMoney = (text) => Boolean(search(grammar.MONEY, text));
export const isTruncated = (text) => Boolean(fullMatch(grammar.TRUNCATED, text));

/** Null, or a number's `readings` under each decimal mark with which it makes sense. */
export function scanNumber(text) {
  const plain = text.normalize("NFKC").replaceAll("−", "-").replaceAll("’", "'");
  const bare = plain.replace(/[\u200b\u200e\u200f]/g, "").trim();
  const found = bare.length <= grammar.MAX_NUMBER_LENGTH && fullMatch(NUMBER, bare)?.groups;
  if (!found || (found.sign && found.late_sign)) return null;
  const { sign, late_sign: lateSign, digits, power, scale = "", percent = "", blinds } = found;
  const zeros = grammar.SCALES[scale.toLowerCase()] ?? 0;
  const [readings, unit] = [new Map(), blinds ? "bb" : percent];
  for (const mark of ".,") {
    const [whole, decimals = "", ...more] = digits.split(mark);
    if (more.length || !fullMatch(GROUPED, whole || "0") || /\D/.test(decimals)) continue;
    const count = BigInt((sign || lateSign) + whole.replace(/\D/g, "") + decimals);
    readings.set(mark, { ...lowestTerms(count, decimals.length - (power ?? 0) - zeros), unit });
  }
  const isScaled = Boolean(scale || power);
  const isAmbiguous = readings.size > 1 && /[.,]/.test(digits) && !isScaled;
  return readings.size ? { readings, digits, isScaled, isAmbiguous } : null;
}

function lowestTerms(count, places) {
  if (places < 0) return lowestTerms(count * 10n ** BigInt(-places), 0);
  if (places && count % 10n === 0n) return lowestTerms(count / 10n, places - 1);
  return { count, places, value: Number(`${count}e-${places}`) };
}

/** The decimal mark that most of these amounts show. It is empty if they leave it in doubt. */
function decimalMark(texts, separator) {
  const numbers = texts.flatMap((text) => (/[.,]/.test(text) && scanNumber(text)) || []);
  const shown = numbers.flatMap((n) => (n.readings.size === 1 ? [...n.readings.keys()] : []));
  const votes = (mark) => shown.filter((other) => other === mark).length;
  const [mark = separator === ";" ? "," : ""] = shown.toSorted((a, b) => votes(b) - votes(a));
  const marked = numbers.filter((n) => n.digits.includes(mark) && n.readings.has(mark));
  const isProof = (n) =>
    n.readings.size === 1 && !n.isScaled && !fullMatch(MAYBE_MISTYPED, n.digits);
  return marked.some(isProof) || !marked.some((n) => n.isAmbiguous) ? mark : "";
}

/** An amount, or an `error`. `mark` is the decimal mark of its list. */
export function readAmount(text, what, unit = "", mark = decimalMark([text])) {
  const [shown, number] = [`“${text.trim().slice(0, 60)}”`, scanNumber(text)];
  const fits = (amount) => ["", unit].includes(amount.unit) && amount.value < 1e60;
  if (!number || ![...number.readings.values()].every(fits)) {
    return { error: `${shown} is not a ${what}. Write it like 1500, 67,600 or 67.6M.` };
  }
  const { digits, readings, isAmbiguous } = number;
  if (!mark && digits.includes(".") && isAmbiguous) {
    const remedy = `${digits.replace(".", "")} if the point marks thousands, or ${digits}0`;
    return { error: `${shown} is ambiguous. Write ${remedy} if it marks decimals.` };
  }
  const amount = readings.get(mark || ".");
  if (!amount) return { error: `${shown} doesn't fit the others. Write all the amounts one way.` };
  return amount.value < 0 ? { error: `A ${what} can't be negative.` } : amount;
}

/** The stacks or prizes of one table, among which a separator and a unit have one meaning. */
function readTogether(texts, what, separator) {
  const [mark, unit] = [decimalMark(texts, separator), what === "stack" ? "bb" : "%"];
  const amounts = texts.map((text) => readAmount(text, what, unit, mark));
  const sure = amounts.filter((x, i) => x.count && !search(SCALED_GROUP, texts[i]));
  const isNear = ({ value }) =>
    sure.some((x) => x.value <= 100 * value) && sure.some((x) => value <= 100 * x.value);
  const mixed = `Give every ${what} ${unit === "bb" ? "in big blinds" : "as a percentage"}, or none.`;
  return amounts.map((amount, i) => {
    if (!amount.count) return amount;
    if (amount.unit !== amounts.find((x) => x.count).unit) return { error: mixed };
    // `1.250K` is refused if only its other reading is within 100 times another amount.
    const isOdd = !isNear(amount) && [...scanNumber(texts[i]).readings.values()].some(isNear);
    return isOdd ? { error: `“${texts[i]}” is ambiguous. Write out all its digits.` } : amount;
  });
}

/** The same for typed amounts, which may have lost their first digits or run together. */
export function readAmounts(typed, what) {
  const texts = typed.map((text) => text.trim().replace(/,$/, ""));
  return readTogether(texts, what).map((amount, i) => {
    if (!texts[i]) return { error: `Type a ${what}, like 1500, 67,600,000 or 67.6M.` };
    const isOdd = isTruncated(texts[i]) || (what === "stack" && /^\d+(,\d\d?)+$/.test(texts[i]));
    const remedy = "Check its digits, and put a point before decimals.";
    return isOdd ? { error: `“${texts[i]}” is not a ${what}. ${remedy}` } : amount;
  });
}

/** Entries, each a `row`, a `name` and an `amount` as text, with their amounts read. */
export function listedAmounts(entries, what, separator, read = readTogether) {
  const texts = entries.map(({ amount }) => amount);
  return read(texts, what, separator).map((amount, i) => {
    if (amount.error) refuse(entries[i].row, `can't be read. ${amount.error}`);
    return { ...entries[i], ...amount };
  });
}

/** The amounts on a line such as `50/30/20`, `50,30,20`, `50% 30% 20%` or `$10,000, $6,000`. */
export function splitAmounts(row, given) {
  let text = given.trim();
  if (/[/;|\t]/.test(text)) return text.split(/\s*[/;|]\s*|,?\s*\t\s*/);
  if (!/^\d/.test(text)) text = text.replace(new RegExp(`(${CURRENCY}) (?=\\d)`, "gi"), "$1");
  text = text.replace(new RegExp(`(\\d) (?=(?:${SUFFIX}|${CURRENCY})(?:[ ,]|$))`, "gi"), "$1");
  if (text.includes(" ")) return text.split(/,? +/).filter((part) => part !== ",");
  const parts = text.split(",");
  if (/^[1-9]\d\d(,[1-9]\d\d)+$/.test(text) && text === String(parts.toSorted().reverse())) {
    refuse(row, `is ambiguous. Write ${parts.join("/")}, or ${parts.join("")} for one amount.`);
  }
  return isTruncated(text) || scanNumber(text)?.readings.has(".") ? [text] : parts;
}

/** Each row's cells in two columns. A total may have its name in any. */
export function sheetEntries({ header, body, separator }, names, amounts) {
  const last = body.findLast((row) => row.hasDigit)?.line ?? 0;
  const width = separator === "," ? header.cells.findLastIndex(Boolean) + 1 : header.cells.length;
  const rows = body.filter((row) => row.line <= last + 1 || row.text.includes("\t"));
  return rows.map((row) => {
    const [first, second = ""] = row.cells.filter(Boolean);
    if (row.text.includes("\0")) refuse(row, "opens a quote that is never closed. Close it.");
    if (row.cells.slice(width).some(Boolean)) {
      refuse(row, "has more cells than the header. Put quotes round commas in a cell.");
    }
    if (isNamed(first, TOTAL)) return { row, name: first, amount: row.cells[amounts] || second };
    // A paste may drop an empty cell, and so move the later ones to the left.
    const isShort = !separator.trim() && row.cells.length < header.cells.length;
    if (!row.cells[amounts] || (isShort && scanNumber(row.cells.at(amounts - 1)))) {
      refuse(row, "lacks a cell. Give every column a value, or remove the line.");
    }
    return { row, name: row.cells[names] ?? "", amount: row.cells[amounts] };
  });
}

export const totalOf = (amounts) => amounts.reduce((sum, { value }) => sum + value, 0);

/** A total may be off by 0.5%, since amounts such as 67.6M are rounded. */
export function checkTotal({ row, value }, parts, tolerance = 0.005) {
  const isOff = Math.abs(value - totalOf(parts)) > tolerance * totalOf(parts);
  if (isOff) refuse(row, "is not the total of the others. Correct or remove it.");
}
