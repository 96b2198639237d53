// Prizes on one line, in a column, under a header or beside the players, as in readers/prizes.py.

import {
  checkTotal,
  isMoney,
  isTruncated,
  listedAmounts,
  readAmounts,
  scanNumber,
  sheetEntries,
  splitAmounts,
} from "./amounts.mjs";
import { columnOf, findSheet, fullMatch, isNamed, listRows, refuse, regex } from "./sheets.mjs";

const { ORDINAL, PLACE_COLUMN, PLACES, POOL, PRIZE_COLUMN, PRIZE_HEADING } = grammar;
const REMEDY = "Write a line for each place, like 1st: 50,000.";

/** The `prizes` in a text with these `rows`, and the `columns` that go unused. */
export function readPrizes(text, rows) {
  const sheet = findSheet(text, `${PLACE_COLUMN}|${PRIZE_COLUMN}|amount`);
  if (!sheet) return { prizes: listedPrizes(rows) };
  const [place, prize] = [columnOf(sheet, PLACE_COLUMN), columnOf(sheet, PRIZE_COLUMN, "amount")];
  if (place < 0 || prize < 0) refuse(sheet.header, "needs the columns “place” and “prize”.");
  const prizes = byPlace(sheetEntries(sheet, place, prize), sheet.header, sheet.separator);
  return { prizes, columns: sheet.header.cells.filter((_, i) => i !== place && i !== prize) };
}

/** Among players: the lines like `1st: $500`, and those under a heading such as `Payouts`. */
export function prizeLines(rows) {
  let isListed = false;
  const found = rows.filter((row) => {
    const [{ name, amount }] = entriesOf(row);
    const [hasMoney, isPlace] = [isMoney(amount), regex`^(${PLACES}|)$`.test(name)];
    const fits = scanNumber(amount) && (isPlace || (hasMoney && isNamed(name, POOL)));
    isListed = fullMatch(PRIZE_HEADING, row.text) || (isListed && fits);
    return isListed || (fits && hasMoney && regex`\d${ORDINAL}`.test(name));
  });
  const entries = found.flatMap((row) => (row.hasDigit ? entriesOf(row) : []));
  return entries.length > 1 ? found : []; // one alone may be a title
}

/** From lines that are all amounts, or all places with their amounts. */
export function listedPrizes(lines) {
  // Any word above bare amounts may stand for one, or make the first a total.
  const headerLike = lines.some((row) => scanNumber(row.text)) ? "." : "(?!)";
  const rows = listRows(lines, PRIZE_HEADING, headerLike, REMEDY);
  // Prizes fall, so `1,500` over `2,300` are places and their prizes.
  const isNumbered = rows[1] && rows.every((row, i) => regex`^${i + 1}\b`.test(row.text));
  const entries = rows.flatMap((row) => entriesOf(row, isNumbered));
  const [row] = rows;
  if (entries.length !== 1 || regex`\d(${ORDINAL}|:)`.test(row.text)) {
    return byPlace(entries, lines[0]);
  }
  const list = row.text.replace(/^[[" ]+|[\]" ]+$/g, "").replace(/(\d) ?[x×*] ?/g, "$1x");
  const typed = splitAmounts(row, list).flatMap((amount) => repeated({ row, amount }));
  return listedAmounts(typed, "prize", "", readAmounts);
}

/** The prizes on a line, of which `1st - $500, 2nd - $300` has two. */
function entriesOf(row, isNumbered) {
  const text = row.text.replaceAll('"', "").replace(regex`^(${PRIZE_COLUMN}): *(?=\S)`, "");
  return text.split(regex`${grammar.NEXT_PLACE}`).map((amount) => {
    const found = scanNumber(amount) && !isNumbered ? null : fullMatch(grammar.PRIZE_LINE, amount);
    return { row, name: "", amount, ...found?.groups };
  });
}

/** `5x10000` as five entries. */
function repeated(entry) {
  const [, count = 1, amount = entry.amount] = /^([1-9]\d?) ?[x×*] ?(.+)$/.exec(entry.amount) ?? [];
  return Array(Number(count)).fill({ ...entry, amount });
}

/** A prize for each place from the first. Entries that name their places come in any order. */
function byPlace(entries, top, separator) {
  const totals = entries.filter(({ name }) => isNamed(name, POOL));
  const listed = entries.filter((entry) => !totals.includes(entry));
  const paid = listed.some(({ name }) => name) ? inOrder(listed) : listed.flatMap(repeated);
  if (!paid.length) refuse(top, `begins no list of prizes. ${REMEDY}`);
  const prizes = listedAmounts([...paid, ...totals], "prize", separator);
  const sums = prizes.splice(paid.length);
  prizes.forEach(({ row, amount, value }, i) => {
    if (isTruncated(amount)) refuse(row, "is not a whole prize. Check how it begins.");
    if (value > prizes[i - 1]?.value) refuse(row, `is more than the prize before it. ${REMEDY}`);
  });
  for (const total of sums) checkTotal(total, prizes);
  return prizes;
}

function inOrder(entries) {
  const placed = entries.map((entry) => {
    const places = regex`^${PLACES}([.,]0*)?$`.exec(entry.name)?.groups;
    return places ? { ...entry, ...places } : refuse(entry.row, `has no place. ${REMEDY}`);
  });
  const paid = [];
  for (const { row, amount, first, last = first } of placed.sort((a, b) => a.first - b.first)) {
    const isNext = Number(first) === paid.length + 1 && last - first >= 0;
    if (!isNext) refuse(row, `is not the prize for place ${paid.length + 1}. ${REMEDY}`);
    paid.push(...Array(last - first + 1).fill({ row, amount }));
  }
  return paid;
}
