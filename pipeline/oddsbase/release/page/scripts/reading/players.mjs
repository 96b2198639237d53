// Players and their chips, from a sheet or a list, as in readers/stacks.py and stack_lines.py.

import {
  checkTotal,
  isMoney,
  listedAmounts,
  readAmounts,
  scanNumber,
  sheetEntries,
  splitAmounts,
  totalOf,
} from "./amounts.mjs";
import { listedPrizes, prizeLines } from "./prizes.mjs";
import {
  columnOf,
  findSheet,
  fullMatch,
  isLabel,
  isNamed,
  listRows,
  refuse,
  regex,
} from "./sheets.mjs";

const { CHIPS_COLUMN, NAME_COLUMNS, ORDINAL, PLACE_COLUMN, PRIZE_HEADING, TOTAL } = grammar;
const REMEDY = "Write each player the same way, like Ann: 67.6M. Begin a remark with “# ”.";

export const isNumbered = ({ name }) => regex`^${grammar.NUMBER_IN_NAME}`.test(name);

/** The `players`, any `prizes` beside them, and the `columns` that go unused. */
export function readPlayers(text, lines) {
  const paid = prizeLines(lines);
  const prizes = paid.length ? listedPrizes(paid) : undefined;
  const isUnpaid = ({ line }) => !paid.some((row) => row.line === line);
  const sheet = findSheet(text, [CHIPS_COLUMN, PLACE_COLUMN, ...NAME_COLUMNS].join("|"));
  if (sheet) return { prizes, ...underHeader({ ...sheet, body: sheet.body.filter(isUnpaid) }) };
  const rows = lines.filter(isUnpaid);
  return { prizes, players: rows.length === 1 ? onOneLine(rows[0]) : listedPlayers(rows) };
}

/** `1500 900`, `1500/900` or `Ann: 1,500, Bo: 900`. */
function onOneLine(row) {
  if (/^["$€£]?\d[^:=]*$/.test(row.text)) {
    const texts = splitAmounts(row, row.text.replaceAll('"', ""));
    const entries = texts.map((amount) => ({ row, name: "", amount }));
    return listedAmounts(entries, "stack", "", readAmounts);
  }
  const parts = row.text.split(/,\s+|\s*[;|/]\s*|(?<=\d) (?=\p{L}+:)/u).filter(Boolean);
  return listedPlayers(parts.map((text) => ({ ...row, text, hasDigit: /\d/.test(text) })));
}

function underHeader(sheet) {
  const [chips, names] = [columnOf(sheet, CHIPS_COLUMN), columnOf(sheet, ...NAME_COLUMNS)];
  const isText = (cell) => cell && !scanNumber(cell) && !isNamed(cell, TOTAL);
  if (chips < 0 || (names < 0 && sheet.body.some((row) => row.cells.some(isText)))) {
    refuse(sheet.header, "needs the columns “player” and “chips”.");
  }
  const players = checked(sheetEntries(sheet, names, chips), sheet.separator, true);
  return { players, columns: sheet.header.cells.filter((_, i) => i !== chips && i !== names) };
}

/** Lines like `[rank or seat] [name link] amount [(78 bb)]`, all alike, and perhaps a total. */
function listedPlayers(lines) {
  const seated = lines.filter((row) => !fullMatch(grammar.EMPTY_SEAT, row.text));
  const mayBeHeader = `^(player|name) |^${PRIZE_HEADING}$`;
  const rows = listRows(seated, grammar.CHIPS_HEADING, mayBeHeader, REMEDY);
  const entries = withRanks(rows).map((text, i) => {
    const found = fullMatch(grammar.PLAYER_LINE, text.replaceAll("**", ""))?.groups;
    if (!found) refuse(rows[i], `is not a player and one amount. ${REMEDY}`);
    const { rank = "", link = "", name = /^seat/i.test(text) ? rank : "" } = found;
    return { ...found, row: rows[i], rank, link, name: name.replace(/^"+|"+$/g, "") };
  });
  const players = entries.filter(({ rank, name }) => rank || !isNamed(name, TOTAL));
  checkLines(players);
  const separator = lines.some((row) => row.text.includes(";")) ? ";" : "";
  const isRanked = entries.every(({ rank }, i) => rank || (i > 0 && i === entries.length - 1));
  return checked(entries, separator, isRanked);
}

/** Plain numbers are written like `1.` if they count the lines, or are seats before names. */
function withRanks(rows) {
  const texts = rows.map((row) => row.text);
  const starts = texts.filter((text) => /^\d/.test(text));
  const numbers = starts.map((text) => Number(/^(\d{1,4})[\s,;|:]/.exec(text)?.[1]));
  const isCounted = starts[1] && numbers.every((n, i) => n === i + 1);
  if (isCounted && texts.every((text) => /^\d(,\d\d?|[, ][1-9]\d\d)$/.test(text))) {
    refuse(rows[0], `may be one amount, or a rank and a stack. ${REMEDY}`);
  }
  const areSeats = starts[1] && numbers.every((n, i) => n <= 10 && !(n <= numbers[i - 1]));
  const areAmounts = texts.every((text) => /^\d([, ]\d{3})+$/.test(text));
  const isMarked = isCounted ? !areAmounts : areSeats && /(?<!\w)\p{L}/u.test(texts[0]);
  return isMarked ? texts.map((text) => text.replace(/^\d+/, "$&. ")) : texts;
}

/** The lines must be alike, and leave no doubt which number is the chips. */
function checkLines(players) {
  const forms = players.map(({ rank, link, blinds, amount }) => {
    const marks = [rank.replace(regex`\d+${ORDINAL}?`, "0"), link.replace(/[–—]/, "-")[0]];
    return String([marks, !blinds, isMoney(amount)]).toLowerCase();
  });
  const [usual, link] = [forms[forms[1] === forms.at(-1) ? 1 : 0], players[0]?.link];
  // `Ann 12 500` may be two columns. `Bo 830 000` in the same list shows that it isn't.
  const maySplit = /^[ ,]$/.test(link) && !players.some((x) => x.amount.includes(`${link}0`));
  players.forEach(({ row, rank, name, amount, blinds }, i) => {
    const refuseIf = (isSo, cause) => isSo && refuse(row, `${cause}. ${REMEDY}`);
    refuseIf(forms[i] !== usual, "is not written like the other lines");
    const isPlace = regex`\d${ORDINAL}`.test(rank) && !name;
    refuseIf(isPlace || (isMoney(amount) && /^#?\d/.test(rank) && !blinds), "may be a prize");
    const inName = isNumbered({ name }) && (/^[ ,([]/.test(link) || players.every(isNumbered));
    const inAmount = (maySplit ? regex`\d${link}\d` : /^\d+,\d{4}/).test(amount);
    refuseIf(inName || inAmount, "may have two numbers");
    refuseIf(!rank && /^ ?$/.test(link) && /^20[1-3]\d$/.test(amount), "may end in a year");
  });
}

/** The players, once a total is checked and left out. With `anyName`, none is a label. */
function checked(listed, separator, anyName) {
  const entries = listedAmounts(listed, "stack", separator);
  const [last, largest] = [entries.at(-1), Math.max(...entries.map(({ value }) => value))];
  const isTotal = (x) =>
    (isNamed(x.name, TOTAL) && (x === last || x.value === largest || !anyName)) ||
    (x === last && entries[0].name && !x.name);
  const players = entries.filter((entry) => !isTotal(entry));
  for (const total of entries.filter(isTotal)) {
    checkTotal(total, players, anyName && total !== last ? 1e-12 : undefined);
  }
  // In any language, a level or a count is under 1,000, and far below two or more stacks.
  const rising = players.flatMap(({ value }) => value || []).sort((a, b) => a - b);
  const least = rising.slice(0, -1).findLast((value, i) => value > 100 * rising[i - 1]);
  // Above a falling list, a smaller gap is enough.
  const isFalling = players[3] && players.every((x, i) => i < 2 || x.value <= players[i - 1].value);
  const isTopOdd = isFalling && 10 * players[0].value < players.at(-1).value;
  const hasPositions = players.some(({ name }) => isNamed(name, "btn|bu|button|utg"));
  const repeats = players.filter(
    (x, i) => x.name && players.findIndex((y) => y.name === x.name) < i,
  );
  if (repeats.length > anyName) refuse(repeats[0].row, "is listed twice. Keep one list.");
  const places = players.filter(({ name }) => isNamed(name, grammar.PLACE_NAME));
  if (places[1] && places.length < players.length) refuse(places[0].row, "may be a prize.");
  players.forEach(({ row, name, value }, i) => {
    const isLast = i > 0 && i === players.length - 1;
    const digits = isNamed(name, grammar.MEAN) ? 0 : 4 - isLast;
    if ((isLast || !i) && isSummary(value, players.toSpliced(i, 1), digits)) {
      refuse(row, "is the sum or the mean of the other stacks. Remove it, or move it.");
    }
    const isApart = isLast && row.line > players[i - 1].row.line + 1;
    const isSure =
      (!name && i) || (anyName && !isApart) || (hasPositions && isNamed(name, "[sb]b"));
    const isOdd = isLabel(name) || (value && value < 1000 && (value < least || (!i && isTopOdd)));
    if (isOdd && !isSure)
      refuse(row, `may be a label or a player. Number the lines, or remove it.`);
  });
  return players;
}

/** Round stacks add up by chance, so one of them must have so many significant digits. */
function isSummary(stack, others, digits) {
  const values = others.map(({ value }) => value);
  const isRound = (x) => String(Math.floor(x)).replace(/0+$/, "").length < digits;
  const fits = Math.abs(stack - totalOf(others) / values.length) < 1 || stack === totalOf(others);
  return fits && new Set(values).size > 2 && ![stack, ...values].every(isRound);
}
