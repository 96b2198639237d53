// A final table's fields, read into exact numbers or into what is wrong with them.

import { readAmounts } from "./amounts.mjs";

export const MIN_PLAYERS = 2;
export const MAX_PLAYERS = 10;
const MAX_STACK = 10n ** 14n;
const MAX_PRIZE = 10n ** 15n;
const MAX_DECIMALS = 18;
const CENT_PLACES = 2;

/**
 * Gives `{ problems }`, each a `message` with the `field` and `index` at fault. If there are none,
 * it also gives the stacks and one chip's `bet` in their largest common unit, and the prizes and a
 * `cent` as BigInt counts of 10^−`places`.
 */
export function readTable(stackTexts, prizeTexts) {
  const problems = [];
  const blame = (field) => (index, message) => problems.push({ field, index, message });
  if (stackTexts.length > MAX_PLAYERS) {
    const message = `The page prices up to ${MAX_PLAYERS} players, and oddsbase deal prices more.`;
    blame("stack")(MAX_PLAYERS, message);
  }
  const chips = readStacks(stackTexts, blame("stack"));
  const money = readPrizes(prizeTexts, blame("prize"));
  return problems.length ? { problems } : { problems, ...chips, ...money };
}

function readStacks(texts, blame) {
  const read = readAll(texts, "stack", 0, blame);
  if (!read) return null;
  const unit = read.counts.reduce(gcd, read.one);
  const large = read.counts.findIndex((count) => count / unit > MAX_STACK);
  if (large >= 0 || read.one / unit > MAX_STACK) {
    const limit = MAX_STACK.toLocaleString("en");
    blame(Math.max(large, 0), `A stack is limited to ${limit} of the table's smallest unit.`);
  }
  if (!read.counts.some(Boolean)) blame(0, "Somebody must have chips.");
  const stacks = read.counts.map((count) => Number(count / unit));
  return { stacks, bet: Number(read.one / unit), inBlinds: read.suffix === "bb" };
}

function readPrizes(typed, blame) {
  const texts = typed.map((text) => text.trim() || "0");
  const read = readAll(texts, "prize", CENT_PLACES, blame);
  if (!read) return null;
  const { counts, places, one, suffix } = read;
  if (!counts.some(Boolean)) blame(0, "There is nothing to share: give a prize above 0.");
  if (counts[0] > MAX_PRIZE * one || places > MAX_DECIMALS) {
    const limit = MAX_PRIZE.toLocaleString("en");
    blame(0, `A prize is limited to ${limit}, and to ${MAX_DECIMALS} decimal places.`);
  }
  counts.forEach((count, i) => {
    if (i && count > counts[i - 1]) {
      blame(i, `Prizes run from first place down, but ${texts[i]} comes after ${texts[i - 1]}.`);
    }
  });
  return {
    prizes: counts,
    places,
    cent: one / 10n ** BigInt(CENT_PLACES),
    inPercent: suffix === "%",
  };
}

/** The amounts as whole counts of one decimal unit, or null if any can't be read. */
function readAll(texts, what, fewestPlaces, blame) {
  const amounts = readAmounts(texts, what);
  for (const [index, { error }] of amounts.entries()) if (error) blame(index, error);
  if (amounts.some((amount) => amount.error)) return null;
  const places = Math.max(fewestPlaces, ...amounts.map((amount) => amount.places));
  const counts = amounts.map((amount) => amount.count * 10n ** BigInt(places - amount.places));
  const suffix = amounts.find((amount) => amount.count)?.unit;
  return { counts, places, one: 10n ** BigInt(places), suffix };
}

function gcd(a, b) {
  return b ? gcd(b, a % b) : a;
}
