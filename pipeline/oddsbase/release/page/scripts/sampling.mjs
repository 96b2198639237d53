// The worker that samples ruin equity, off the main thread. It reports until it is done or ended.

import { sampleEquities } from "./maths/sampler.mjs";

self.onmessage = ({ data: game }) => {
  for (const report of sampleEquities(game)) self.postMessage(report);
};
