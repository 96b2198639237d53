// Who of three is ruined first. The formulas are those of ruin/formulas/triangle.py.

import { ascending, dot, range, sum } from "./lists.mjs";

const MAX_SUMMED_TOTAL = 3000; // up to this total, the whole series is quick to sum
const LIMIT_FROM_STACK = 1000; // from this middle stack, the limit is exact in floats
const DIXON_SIDE = 1.76663875028545; // Γ(1/3)² / 3Γ(2/3)
const DIXON_SERIES = dixonSeries(26);

/** Each player's chance of being ruined first, with bets of one chip, to about 1e-13. */
export function firstOut(stacks) {
  const [low, middle, high] = ascending(stacks);
  if (sum(stacks) <= MAX_SUMMED_TOTAL) return fourierSum(stacks);
  if (middle >= LIMIT_FROM_STACK) return limitFirstOut(stacks);
  // The game differs from its limit only near a corner, and by the same amount at any total.
  const smaller = stacks.map((stack) => (stack === high ? MAX_SUMMED_TOTAL - low - middle : stack));
  const [exact, limit] = [fourierSum(smaller), limitFirstOut(smaller)];
  return limitFirstOut(stacks).map((chance, i) => Math.max(chance + (exact[i] - limit[i]), 0));
}

/**
 * The same in the limit of small bets. The cube of Dixon's function sm maps the triangle onto the
 * upper half plane, where the chance of reaching a side is the angle that it subtends, over π.
 */
export function limitFirstOut(stacks) {
  const [low, middle, high] = ascending(stacks);
  const scale = DIXON_SIDE / (low + middle + high);
  const point = [(middle + low / 2) * scale, low * Math.sqrt(0.75) * scale];
  const [x, y] = cubed(point);
  let [real, imaginary] = [0, 0];
  for (let n = DIXON_SERIES.length - 1; n >= 0; n--) {
    const next = real * x - imaginary * y + DIXON_SERIES[n];
    imaginary = real * y + imaginary * x;
    real = next;
  }
  const image = times(point, [real, imaginary]);
  const [across, up] = cubed(image);
  const second = (3 * Math.atan2(image[1], image[0])) / Math.PI;
  return inSeatOrder(stacks, Math.atan2(up, 1 - across) / Math.PI, second);
}

/** Mean prizes from those chances. In a fair game each player wins with their share of chips. */
export function threeEquities(stacks, outFirst, [first, second, third]) {
  const total = sum(stacks);
  return stacks.map(
    (stack, i) => second + (first - second) * (stack / total) - (second - third) * outFirst[i],
  );
}

function fourierSum(stacks) {
  const total = sum(stacks);
  const [low, middle, high] = ascending(stacks);
  const terms = Math.floor(Math.min((3 * total - 1) / 2, (22 * total) / low));
  const angle = (multiple) => ((multiple % (6 * total)) * Math.PI) / (3 * total);
  const modes = range(terms).map((i) => {
    const [k, theta] = [i + 1, angle(i + 1)];
    const mu = 2 * Math.asinh(Math.sin(theta / 2) * Math.sqrt(2 / Math.cos(theta) + 1));
    const weight = Math.sin(angle((total - 1) * k)) / Math.sin(theta);
    return { k, mu, weight: weight / -Math.expm1(-2 * total * mu), sign: k % 2 ? -1 : 1 };
  });

  function h(t, d) {
    let series = 0;
    for (const { k, mu, weight, sign } of modes) {
      const [near, far] = [Math.exp(-mu * d), Math.exp(-mu * (total - d))];
      const row = far * (1 - near * near) - sign * near * (1 - far * far);
      series += weight * row * Math.cos(angle(k * t));
    }
    return (((total - 1) * (2 * d - total)) / total + 2 * series) / (3 * total);
  }

  const ruined = (c, a, b) => -h(a - b + 3 * total, c) - h(-2 * a - b, b) - h(a + 2 * b, a);
  return inSeatOrder(stacks, ruined(high, low, middle), ruined(middle, low, high));
}

function inSeatOrder(stacks, leader, second) {
  const [, middle, high] = ascending(stacks);
  return stacks.map((s) => (s === high ? leader : s === middle ? second : 1 - leader - second));
}

function times([a, b], [c, d]) {
  return [a * c - b * d, a * d + b * c];
}

function cubed(z) {
  return times(z, times(z, z));
}

/** The coefficients of z, z⁴, z⁷, … in sm z, from sm′ = cm² and cm′ = −sm². */
function dixonSeries(terms) {
  const [sm, cm] = [[1], [1]];
  for (let n = 1; n < terms; n++) {
    cm.push(-dot(sm, [...sm].reverse()) / (3 * n));
    sm.push(dot(cm, [...cm].reverse()) / (3 * n + 1));
  }
  return sm;
}
