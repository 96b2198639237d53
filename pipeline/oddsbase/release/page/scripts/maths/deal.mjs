// The prices of a table from `readTable`. A stack of 0 has just gone out, so it is not in the game.

import { icmEquities } from "./icm.mjs";
import { bigSum, sum } from "./lists.mjs";
import { apportion } from "./money.mjs";
import { chainFirstOut, firstOut, isSmallChain, threeEquities } from "./three.mjs";

/** Those who still have chips, and the prizes that they play for, as floats. */
export function gameOf(table) {
  const stacks = table.stacks.filter(Boolean);
  return { stacks, bet: table.bet, prizes: table.prizes.slice(0, stacks.length).map(Number) };
}

/** Ruin equity and, for three, the chances of going out first. Null if it has to be sampled. */
export function exactRuin({ stacks, bet, prizes }) {
  if (stacks.length === 3 && (bet === 1 || isSmallChain(stacks, bet))) {
    const outFirst = bet === 1 ? firstOut(stacks) : chainFirstOut(stacks, bet);
    return { equities: threeEquities(stacks, outFirst, prizes), outFirst };
  }
  // Every fair game agrees with ICM if only winning matters, or if nobody has a lead.
  const agrees = new Set(prizes.slice(1)).size <= 1 || new Set(stacks).size === 1;
  return agrees ? { equities: icmEquities(stacks, prizes) } : null;
}

/** ICM and the chip chop, which is the lowest prize each and the rest by chips, for every seat. */
export function quickPrices(table) {
  const { stacks, prizes } = gameOf(table);
  const rest = sum(prizes) - prizes.at(-1) * stacks.length;
  const chop = stacks.map((stack) => prizes.at(-1) + (rest * stack) / sum(stacks));
  return {
    icm: inMoney(table, icmEquities(stacks, prizes)),
    chop: inMoney(table, chop, bigSum(table.prizes)),
  };
}

/** The game's equities for every seat, rounded so that they add up to the pool. */
export function inMoney({ stacks, prizes, cent }, equities, most = prizes[0]) {
  const live = stacks.filter(Boolean);
  const won = apportion(equities, live, prizes.slice(0, live.length), cent, most);
  const settled = prizes.slice(live.length);
  const even = settled.map(() => 0);
  const out = settled.length ? apportion(even, even, settled, cent) : [];
  return stacks.map((stack) => (stack ? won : out).shift());
}
