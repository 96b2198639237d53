// A pasted list, as texts for the deal's fields. It is read by the program's grammar for lines and
// headed sheets, and both pass tests/readers/pasted.json.

import { isTruncated, scanNumber } from "./amounts.mjs";
import { isNumbered, readPlayers } from "./players.mjs";
import { readPrizes } from "./prizes.mjs";
import { isNamed, refuse, rowsOf } from "./sheets.mjs";
import { MAX_PLAYERS, MIN_PLAYERS } from "./table.mjs";

const MAX_CHARACTERS = 10_000;

/** Whether this is more than one name or amount, for a field that takes a name or an amount. */
export function isList(pasted, takesName) {
  const text = pasted.trim();
  if (/[\t\r\n]/.test(text)) return true;
  if (takesName) return /\b\d[^ /;|]*[ /;|].*\b\d|([,;] .*){2}/.test(text);
  if (!scanNumber(text)) return /\d.*[ ,;/|x×*].*\d/.test(text);
  // `500 300 200` and `500,300,200` may be lists, but `1 250 000` and `1,250,500` are not.
  const groups = text.split(/[ ,]/);
  const isFalling = groups.length > 2 && groups.every((x, i) => !i || Number(x) <= groups[i - 1]);
  return !groups.some((x) => isTruncated(x)) && (isFalling || /\d \d/.test(text));
}

/**
 * Gives an `error` that names a line, or else the `fields` that the list replaces, and a `notice`
 * of what went unused. `kind` is "players" or "prizes".
 */
export function readPasted(text, kind) {
  try {
    const rows = checkedRows(text);
    const names = kind === "players" && namesAlone(rows);
    const read = kind === "players" ? readPlayers : readPrizes;
    const { players, prizes, columns = [] } = names || read(text, rows);
    if (players?.length < MIN_PLAYERS) refuse(rows[0], "begins a list with fewer than two stacks.");
    if (players?.length > MAX_PLAYERS) {
      refuse(
        players[MAX_PLAYERS].row,
        `is one too many. The page prices up to ${MAX_PLAYERS} players.`,
      );
    }
    const fields = {
      ...(players && {
        name: players.map(({ name }) => name.replace(/\s+/g, " ").normalize()),
        stack: players.map(amountText),
      }),
      ...(prizes && { prize: prizes.slice(0, MAX_PLAYERS + 1).map(amountText) }),
    };
    return {
      fields,
      notice: unusedNotice(text, rows, [...(players ?? []), ...(prizes ?? [])], columns),
    };
  } catch (error) {
    if (error instanceof SyntaxError) return { error: error.message };
    throw error;
  }
}

function checkedRows(text) {
  if (text.length > MAX_CHARACTERS)
    refuse({ line: 1, text }, "begins a list of over 10,000 characters.");
  const rows = rowsOf(text);
  if (!rows.length) refuse({ line: 1, text }, "is no list.");
  if (rows.length === 1 && /^\D*\d\d?( [1-9]\d\d)+\D*$/.test(rows[0].text)) {
    refuse(rows[0], "may be one amount or several. Remove the spaces, or write slashes.");
  }
  return rows;
}

/** The program has no use for names without chips, but here the chips can follow. */
function namesAlone(rows) {
  const split = (row) => row.text.split(/[\t,;]/).map((text) => ({ row, name: text.trim() }));
  const players = rows.length > 1 ? rows.map((row) => ({ row, name: row.text })) : split(rows[0]);
  if (isNamed(players[0].name, "(player )?names?|players?")) players.shift();
  const isName = ({ name }) => !isNumbered({ name }) && !/[:=;|\t]|,\S/.test(name);
  return players.every(isName) && { players };
}

/** Written one way, so that the field reads the same without the sheet that it came from. */
function amountText({ count, places, unit }) {
  if (count === undefined) return "";
  const one = 10n ** BigInt(places);
  const decimals = String(one + (count % one)).replace(/^1|0+$/g, "");
  const unambiguous = decimals.length === 3 ? `${decimals}0` : decimals;
  return `${(count / one).toLocaleString("en")}${decimals && `.${unambiguous}`}${unit}`;
}

function unusedNotice(text, rows, used, columns) {
  const lines = rows.filter((row) => row.hasDigit && !used.some((x) => x.row.line === row.line));
  const unused = [...lines.map((row) => row.text), ...columns.filter(Boolean)];
  const passedOver = unused.length ? `The paste passed over “${unused.join("”, “")}”.` : "";
  const hasBounties = /bount(y|ies)|knock.?out|\bp?ko\b/i.test(text);
  return `${passedOver}${hasBounties ? " Bounties are ignored, and would change a deal." : ""}`;
}
