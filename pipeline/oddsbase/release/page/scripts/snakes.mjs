// The explorer of Snakes and Ladders. All that it shows is drawn from the address.

import { change, endStep, follow, restate, text } from "./address.mjs";
import { drawBoard } from "./drawing/board.mjs";
import { byId, showLines, showOptions, showProblems, showValue } from "./drawing/elements.mjs";
import { placeNote, showRace } from "./drawing/race.mjs";
import { range } from "./maths/lists.mjs";
import { restingPlace, rowOf } from "./maths/race.mjs";
import { forgetFailures, load, release } from "./rows.mjs";

const SIDES = ["roller", "opponent"];

/** The state. `game` is undefined if the address names one that this version doesn't have. */
function chosen() {
  const [first] = release.games;
  const [board, rules] = [text("board") ?? first.board, text("rules") ?? first.rules];
  const cube = text("cube") ?? "1";
  return {
    board,
    rules,
    game: release.games.find((game) => game.board === board && game.rules === rules),
    roller: text("roller") ?? String(first.example[0]),
    opponent: text("opponent") ?? String(first.example[1]),
    cube,
    owner: cube === "1" ? "centre" : text("owner") === "opponent" ? "opponent" : "roller",
  };
}

/** The whole position goes in the address, so that a link doesn't depend on the defaults. */
function edit(values, how) {
  const { board, rules, roller, opponent, cube, owner } = chosen();
  const next = { board, rules, roller, opponent, cube, owner, at: "snakes", ...values };
  change({ ...next, owner: next.cube === "1" ? null : next.owner }, how);
}

const put = (side, square, how) => edit({ [side]: square, [`${side}_from`]: null }, how);
const placing = () => (text("place") === "opponent" ? "opponent" : "roller");

function draw() {
  const state = chosen();
  const { game } = state;
  const places = game ? SIDES.map((side) => placeOf(game, side, state[side])) : [];
  // Once its field is left, a counter that took a jump is listed where it ended.
  const jumped = places.find(
    ({ side, isTyped, problem }) => isTyped && !problem && document.activeElement !== byId(side),
  );
  if (jumped)
    return restate({ [jumped.side]: jumped.square, [`${jumped.side}_from`]: jumped.from });

  drawFields(state);
  const problems = problemsOf(state, places);
  showProblems(byId("snakes"), problems);
  const notes = places.filter(({ problem }) => !problem).map((place) => placeNote(game, place));
  showLines(byId("moves"), notes.filter(Boolean));

  const loads = problems.length ? [] : scriptsOf(state).map((name) => load(name, draw));
  const failed = loads.some((status) => status.failed);
  const isReady = loads.length > 0 && loads.every((status) => status.rows);
  const rows = isReady ? Object.assign({}, ...loads.map((status) => status.rows)) : null;
  const squares = places.map((place) => place.square);
  byId("snakes-failed").hidden = !failed;
  byId("snakes-answer").hidden = failed || problems.length > 0;
  byId("board").parentElement.hidden = !game;
  byId("choices").hidden = true;
  if (!game) return;
  showRace(state, rows, rowOf(game, ...squares));
  const winWith = (square) =>
    rows.win[rowOf(game, ...squares.with(SIDES.indexOf(placing()), square))];
  drawBoard(game, squares, rows && winWith);
}

function placeOf(game, side, typed) {
  const place = restingPlace(game, typed);
  const earlier = restingPlace(game, text(`${side}_from`) ?? "");
  const from = place.from ?? (earlier.square === place.square ? earlier.from : undefined);
  return { ...place, side, from, isTyped: place.from !== undefined };
}

const cubeValues = (game) => range(Math.log2(game?.cubeLimit ?? 1) + 1).map((i) => String(2 ** i));

function scriptsOf({ game, cube }) {
  return game.cubeLimit ? [game.script, `${game.script}-cube-${cube}`] : [game.script];
}

function problemsOf({ game, board, rules, cube }, places) {
  if (!game) {
    const message = `This version has no board “${board}” with rules “${rules}”. Choose a game.`;
    return [{ field: byId("game"), message }];
  }
  const problems = places
    .filter((place) => place.problem)
    .map((place) => ({ field: byId(place.side), message: placeNote(game, place) }));
  if (!cubeValues(game).includes(cube)) {
    const message = `This game has no cube of “${cube}”. Choose one of its values.`;
    problems.push({ field: byId("cube"), message });
  }
  return problems;
}

function drawFields(state) {
  const { game, cube, owner } = state;
  byId("game").selectedIndex = release.games.indexOf(game);
  const limit = game?.cubeLimit ? `The cube can be doubled up to ${game.cubeLimit}.` : "";
  byId("rules").textContent = game ? `${game.meaning} ${limit}` : "";
  showOptions(byId("cube"), cubeValues(game), cube);
  showOptions(byId("owner"), cube === "1" ? ["centre"] : SIDES, owner);
  byId("owner").disabled = cube === "1";
  for (const side of SIDES) {
    showValue(byId(side), state[side]);
    byId(`place-${side}`).checked = placing() === side;
  }
}

function onInput({ target }) {
  if (SIDES.includes(target.id)) return put(target.id, target.value, { step: target.id });
  if (target.id !== "game") return edit({ [target.name]: target.value });
  const { board, rules } = release.games[target.selectedIndex];
  edit({ board, rules, roller_from: null, opponent_from: null });
}

function passTurn() {
  const { roller, opponent, owner } = chosen();
  const swapped = { roller: opponent, opponent: roller, roller_from: null, opponent_from: null };
  edit({ ...swapped, owner: owner === "roller" ? "opponent" : "roller" });
}

function stepSquare(event) {
  const { game, [event.target.id]: typed } = chosen();
  const { square } = game ? restingPlace(game, typed) : {};
  const next = {
    ArrowUp: game?.squares.find((other) => other > square),
    ArrowDown: game?.squares.findLast((other) => other < square),
  }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  put(event.target.id, next, { step: event.target.id });
}

export function exploreSnakes() {
  byId("snakes").addEventListener("input", onInput);
  for (const field of SIDES.map(byId)) {
    field.onkeydown = stepSquare;
    field.onblur = () => {
      endStep();
      draw();
    };
  }
  byId("board").onclick = ({ target }) => {
    if (!target.dataset.square) return;
    byId(placing()).blur();
    put(placing(), target.dataset.square);
  };
  byId("pass-turn").onclick = passTurn;
  byId("snakes-retry").onclick = () => {
    forgetFailures();
    draw();
  };
  follow(draw);
}
