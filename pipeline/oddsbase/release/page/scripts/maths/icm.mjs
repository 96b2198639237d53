// The Independent Chip Model: each place in turn goes to one of those left, by their chips.

import { range, sum } from "./lists.mjs";

/** Each player's mean prize. There is one prize for each player. */
export function icmEquities(stacks, prizes) {
  const seats = range(stacks.length);
  const equities = seats.map(() => 0);
  // The chance that a set of players, a bit each, took the top places.
  const chances = new Float64Array(2 ** seats.length);
  chances[0] = 1;
  chances.forEach((chance, placed) => {
    const left = seats.filter((seat) => !(placed & (1 << seat)));
    const chips = sum(left.map((seat) => stacks[seat]));
    for (const seat of left) {
      const next = (chance * stacks[seat]) / chips;
      chances[placed | (1 << seat)] += next;
      equities[seat] += next * prizes[seats.length - left.length];
    }
  });
  return equities;
}

/** Each of three players' chance of finishing last. */
export function icmFirstOut(stacks) {
  const total = sum(stacks);
  return range(3).map((seat) => {
    const [a, b] = [stacks[(seat + 1) % 3], stacks[(seat + 2) % 3]];
    return ((a * b) / total) * (1 / (total - a) + 1 / (total - b));
  });
}
