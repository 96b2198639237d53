// Ruin equity from seeded games: by the rules while the stacks are short, then in the limit.

import { ascending, range, sum } from "./lists.mjs";
import { playLimit, playRounds, STRIDE_GAP } from "./play.mjs";
import { Random } from "./random.mjs";
import { ControlledMeans } from "./regression.mjs";
import { limitFirstOut, threeEquities } from "./three.mjs";

const DEEP_BETS = 30;
const FIRST_GAMES = 2000;
const GAMES_BETWEEN_REPORTS = 16_000;
const MAX_GAMES = 1_000_000;
const TARGET = 4e-5; // the standard error at which to stop, as a part of the pool

/**
 * Yields ever better `{ equities, errors, games, isFinal }` for three players or more. An error is
 * one standard error, with an allowance for how far the limit can be from the rules.
 */
export function* sampleEquities({ stacks, bet, prizes }, seed = 1) {
  // Sorted, so that the seating doesn't change the sample.
  const sorted = ascending(stacks);
  const players = stacks.length;
  const means = new ControlledMeans(players * (players - 2), players);
  const random = new Random(seed);
  const allowance = limitGap(sorted, bet, prizes);
  for (let games = 0, isFinal = false; !isFinal; ) {
    const batch = Math.min(games || FIRST_GAMES, GAMES_BETWEEN_REPORTS);
    for (let game = 0; game < batch; game++) means.add(playGame(sorted, bet, prizes, random));
    games += batch;
    const found = means.estimates();
    const unseen = (prizes[0] - prizes.at(-1)) / games;
    const noise = found.map(({ error }) => Math.hypot(error, unseen));
    const equities = neverFalling(
      sorted,
      found.map(({ mean }) => mean),
    );
    const seated = (values) => stacks.map((stack) => values[sorted.indexOf(stack)]);
    isFinal =
      games >= MAX_GAMES || Math.max(...noise) <= Math.max(TARGET * sum(prizes), allowance / 2);
    const errors = noise.map((error) => Math.hypot(error, allowance));
    yield { equities: seated(equities), errors: seated(errors), games, isFinal };
  }
}

/**
 * A row for `ControlledMeans`. The controls are each share's swing from one ruin to the next, which
 * has mean zero and explains most of the luck. The last players get their mean prize, by formula.
 */
function playGame(stacks, bet, prizes, random) {
  const players = stacks.length;
  const total = sum(stacks);
  const row = new Array(1 + players * (players - 1)).fill(0);
  const paid = row.length - players;
  const [chips, seats] = [stacks.slice(), range(players)];
  row[0] = 1;
  let deep = DEEP_BETS * bet;
  for (let live = players; live > 2; live--) {
    const swings = 1 + (players - live) * players;
    for (let i = 0; i < live; i++) row[swings + seats[i]] = -chips[i] / total;
    let out = playRounds(chips, live, bet, deep, random);
    if (out < 0) deep = 0; // a game that has reached the limit stays there
    if (out < 0 && live > 3) out = playLimit(chips, live, random);
    for (let i = 0; i < live; i++) row[swings + seats[i]] += chips[i] / total;
    if (live === 3) {
      const outFirst = out < 0 ? limitFirstOut(chips) : chips.map((stack) => Number(stack === 0));
      threeEquities(chips, outFirst, prizes).forEach((equity, i) => {
        row[paid + seats[i]] = equity;
      });
    } else {
      row[paid + seats[out]] = prizes[live - 1];
      chips.splice(out, 1);
      seats.splice(out, 1);
    }
  }
  return row;
}

/**
 * The most that the limit misprices a player. Whether one finishes in the first r places is decided
 * on the scale of the r-th largest stack. The constants are the library's: see docs/methods.md.
 */
function limitGap(sorted, bet, prizes) {
  const size = sorted.some((stack) => stack % bet) ? 0.1 : 0.04;
  const gaps = range(sorted.length - 2).map((i) => {
    const bets = Math.max(sorted.at(-i - 2) / bet, DEEP_BETS);
    const crowd = Math.min(i + 4, sorted.length);
    return (prizes[i + 1] - prizes[i + 2]) * (STRIDE_GAP + (size * crowd) / bets ** 2);
  });
  return Math.max(...gaps);
}

/** The nearest values, with the same sum, that rise with the sorted stacks and tie where they do. */
function neverFalling(sorted, values) {
  const pools = [];
  const mean = (pool) => sum(pool) / pool.length;
  for (const stack of new Set(sorted)) {
    let pool = values.filter((_, i) => sorted[i] === stack);
    while (pools.length && mean(pools.at(-1)) > mean(pool)) pool = [...pools.pop(), ...pool];
    pools.push(pool);
  }
  return pools.flatMap((pool) => pool.map(() => mean(pool)));
}
