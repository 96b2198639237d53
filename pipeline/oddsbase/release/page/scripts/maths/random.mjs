// Seeded random numbers, so that a link gives everyone the same sample.

/** Doty-Humphrey's Small Fast Chaotic generator, with normals by Marsaglia's polar method. */
export class Random {
  constructor(seed) {
    this.words = Int32Array.of(0, seed, 0, 1);
    this.spare = Number.NaN;
    for (let i = 0; i < 16; i++) this.uniform();
  }

  /** Between 0 and 1, and never either. */
  uniform() {
    const words = this.words;
    const next = (words[0] + words[1] + words[3]++) | 0;
    words[0] = words[1] ^ (words[1] >>> 9);
    words[1] = words[2] + (words[2] << 3);
    words[2] = ((words[2] << 21) | (words[2] >>> 11)) + next;
    return (next + 0.5) / 2 ** 32 + 0.5;
  }

  normal() {
    const spare = this.spare;
    this.spare = Number.NaN;
    if (!Number.isNaN(spare)) return spare;
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const square = x * x + y * y;
      if (square >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      this.spare = y * scale;
      return x * scale;
    }
  }
}
