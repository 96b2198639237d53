// The page's one state, which is kept in the URL's fragment: names, each with a list of texts.

const PLACE = "at";
const OURS = "oddsbase"; // marks the steps of history that this page made
const listeners = [];
let state = read();
let openStep = null;

function read() {
  const fragment = location.hash.slice(1);
  // A plain anchor, such as #findings, is a place and nothing more.
  return new URLSearchParams(
    fragment && !fragment.includes("=") ? { [PLACE]: fragment } : fragment,
  );
}

export const texts = (name) => state.getAll(name);
export const text = (name) => state.get(name);

/** The id of the part of the page that was last used or gone to. */
export const place = () => state.get(PLACE);

/** Whether this address was typed or followed as a link. */
export const isFromOutside = () => history.state !== OURS;

/** Call `draw` now, and whenever the state changes. */
export function follow(draw) {
  listeners.push(draw);
  draw();
}

/**
 * Give each name a text, a list of texts, or null for none. Changes in a row with the same `step`,
 * such as the keys of one number, are one step for Back. Browsers limit how often an address can
 * change, so a change that is `passing` reaches it only with the next change, or with `endStep`.
 */
export function change(values, { step = null, passing = false } = {}) {
  const before = String(state);
  assign(values);
  if (String(state) === before) return;
  if (step === null || step !== openStep) history.pushState(OURS, "", `#${state}`);
  else if (!passing) write();
  openStep = step;
  redraw();
}

/** Say the same position in another way, which is no step for Back. */
export function restate(values) {
  assign(values);
  write();
  redraw();
}

export function endStep() {
  if (openStep !== null) write();
  openStep = null;
}

function assign(values) {
  for (const [name, value] of Object.entries(values)) {
    state.delete(name);
    for (const item of [value ?? []].flat()) state.append(name, item);
  }
  state.sort();
}

function write() {
  history.replaceState(OURS, "", `#${state}`);
}

function redraw() {
  for (const draw of listeners) draw();
}

addEventListener("popstate", () => {
  [state, openStep] = [read(), null];
  redraw();
});
