// One game, up to its next ruin. `chips` is changed in place, and its first `live` seats are in.

// A stride's standard deviation is the second shortest stack over this.
const CAUTION = 3.2;
/** Strides misprice a place by under 0.2·Φ(−CAUTION) of what it is worth over the next. */
export const STRIDE_GAP = 1.4e-4;
const ROUNDS_BETWEEN_LOOKS = 32;

/** Play by the rules. Returns the ruined seat, or −1 once all stacks but one are `deep`. */
export function playRounds(chips, live, bet, deep, random) {
  while (secondShortest(chips, live) < deep) {
    for (let round = 0; round < ROUNDS_BETWEEN_LOOKS; round++) {
      const draw = random.uniform() * live;
      const winner = draw | 0;
      const other = ((draw - winner) * (live - 1)) | 0;
      const loser = other + (other >= winner);
      const stake = Math.min(bet, chips[winner], chips[loser]);
      chips[winner] += stake;
      chips[loser] -= stake;
      if (chips[loser] === 0) return loser;
    }
  }
  return -1;
}

/**
 * Follow the small-bet limit, which is Brownian motion, and return the ruined seat.
 *
 * A stride is Gaussian, and the law of the Brownian bridge says whether a stack touched zero on the
 * way. That is exact unless two stacks touch zero in one stride. Once a player is out, the others
 * move as they would have, less their part of that player's later gains.
 */
export function playLimit(chips, live, random) {
  const moves = chips.slice();
  for (;;) {
    const stride = secondShortest(chips, live) / CAUTION;
    const scale = stride * Math.sqrt(live / (live - 1));
    const reach = (-Math.log(random.uniform()) * stride * stride) / 2;
    let drift = 0;
    for (let seat = 0; seat < live; seat++) {
      moves[seat] = scale * random.normal();
      drift += moves[seat] / live;
    }
    let out = -1;
    for (let seat = 0; seat < live; seat++) {
      moves[seat] -= drift;
      const touched = chips[seat] * (chips[seat] + moves[seat]) <= reach;
      if (touched && (out < 0 || chips[seat] < chips[out])) out = seat;
    }
    const returned = out < 0 ? 0 : (chips[out] + moves[out]) / (live - 1);
    for (let seat = 0; seat < live; seat++) {
      chips[seat] = Math.max(chips[seat] + moves[seat] + returned, 1e-3 * chips[seat]);
    }
    if (out >= 0) {
      chips[out] = 0;
      return out;
    }
  }
}

function secondShortest(chips, live) {
  let least = Infinity;
  let second = Infinity;
  for (let seat = 0; seat < live; seat++) {
    second = Math.min(second, Math.max(least, chips[seat]));
    least = Math.min(least, chips[seat]);
  }
  return second;
}
