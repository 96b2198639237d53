// Means with less noise: controls whose true mean is zero are regressed out.

import { range } from "./lists.mjs";

export class ControlledMeans {
  /** A row is a 1, then the controls, then the values. */
  constructor(controls, values) {
    this.controls = controls;
    this.width = 1 + controls + values;
    this.moments = range(this.width).map(() => new Float64Array(this.width));
  }

  add(row) {
    for (let i = 0; i < this.width; i++) {
      const moments = this.moments[i];
      const factor = row[i];
      if (factor !== 0) for (let j = 0; j <= i; j++) moments[j] += factor * row[j];
    }
  }

  /** Each value's mean, and that mean's standard error. */
  estimates() {
    const { controls, width, moments } = this;
    const count = moments[0][0];
    const left = range(width).map((i) =>
      range(width).map((j) => moments[Math.max(i, j)][Math.min(i, j)]),
    );
    for (let k = 1; k <= controls; k++) {
      // The ridge keeps a control that was seen only a few times from being trusted.
      const pivot = left[k].slice();
      pivot[k] += 1;
      for (const row of left) {
        const slope = row[k] / pivot[k];
        for (let j = 0; j < width; j++) row[j] -= slope * pivot[j];
      }
    }
    return range(width)
      .slice(1 + controls)
      .map((i) => {
        const mean = left[0][i] / left[0][0];
        const squares = Math.max(left[i][i] - mean * left[0][i], 0);
        return { mean, error: Math.sqrt(squares / (count - 2 * controls) / left[0][0]) };
      });
  }
}
