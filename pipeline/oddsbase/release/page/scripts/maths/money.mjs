// Rounding shares of a pool so that they still add up to it, as deals/money.py does.

import { bigSum, clamp, range } from "./lists.mjs";

/**
 * Whole amounts near `values`, in multiples of `unit`, that add up to the prizes. All money but the
 * values is BigInt. Each value is rounded down. What is left goes, a unit each, to those who lost
 * most by that, and among equals to the larger stack, then to the earlier seat. Nobody gets less
 * than the lowest prize, or more than `most`.
 */
export function apportion(values, stacks, prizes, unit, most = prizes[0]) {
  const [least, pool] = [prizes.at(-1), bigSum(prizes)];
  // Exact arithmetic on the values' proportions leaves no float error to break the sum.
  const over = values.map((v) => BigInt(Math.round(Math.max(v - Number(least), 0) * 2 ** 64)));
  const weights = over.some(Boolean) ? over : over.map(() => 1n);
  const [scale, above] = [bigSum(weights), pool - least * BigInt(values.length)];
  const scaled = weights.map((weight) => least * scale + above * weight);
  const amounts = scaled.map((ideal) => clamp((ideal / (scale * unit)) * unit, least, most));
  const lost = scaled.map((ideal, seat) =>
    Math.round((1e6 * Number(ideal - amounts[seat] * scale)) / Number(scale * unit)),
  );
  const queue = range(values.length).sort((a, b) => lost[b] - lost[a] || stacks[b] - stacks[a]);
  for (let left = pool - bigSum(amounts); left > 0n; ) {
    for (const seat of queue) {
      const share = clamp(clamp(unit - (amounts[seat] % unit), 0n, most - amounts[seat]), 0n, left);
      amounts[seat] += share;
      left -= share;
    }
  }
  return amounts;
}
