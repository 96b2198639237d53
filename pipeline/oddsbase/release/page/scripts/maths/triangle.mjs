// The triangle of three stacks. x and y run from 0 to 1 across its box, with player 1's corner on top.

import { clamp, range, sum } from "./lists.mjs";

export const sharesAt = (x, y) => [1 - y, y / 2 - x + 0.5, y / 2 + x - 0.5];

export function pointOf(stacks) {
  const total = sum(stacks);
  return [0.5 + (stacks[2] - stacks[1]) / total / 2, 1 - stacks[0] / total];
}

/** A round number of chips, from a thousandth to a hundredth of the total. */
export const stepFor = (total) => 10 ** Math.max(0, Math.floor(Math.log10(total / 100)));

/** The stacks nearest to these shares of the total, in steps, with a step at least for everyone. */
export function stacksNear(shares, total, step) {
  const inside = shares.map((share) => clamp(share, 0, 1));
  const steps = Math.floor(total / step);
  const wanted = inside.map((share) => (share / sum(inside)) * steps);
  const counts = wanted.map((count) => Math.max(1, Math.round(count)));
  while (sum(counts) !== steps) {
    const excess = Math.sign(sum(counts) - steps);
    const off = (seat) => excess * (counts[seat] - wanted[seat]);
    const free = range(3).filter((seat) => counts[seat] > excess);
    counts[free.reduce((i, j) => (off(j) > off(i) ? j : i))] -= excess;
  }
  const stacks = counts.map((count) => count * step);
  stacks[counts.indexOf(Math.max(...counts))] += total - steps * step;
  return stacks;
}
