// The explorer of deals. All that it shows is drawn from the address.

import { change, endStep, follow, texts } from "./address.mjs";
import { showDeal } from "./drawing/deal.mjs";
import { byId, showProblems, showValue } from "./drawing/elements.mjs";
import { drawTriangles, watchTriangle } from "./drawing/triangle.mjs";
import { exactRuin, gameOf } from "./maths/deal.mjs";
import { range } from "./maths/lists.mjs";
import { written } from "./maths/notation.mjs";
import { splitPrizes, splitStacks } from "./maths/pasted.mjs";
import { MAX_PLAYERS, MIN_PLAYERS, readTable } from "./maths/table.mjs";

// The last three of the 2019 World Series of Poker Main Event.
const EXAMPLE = { stack: ["67.6M", "120.4M", "326.8M"], prize: ["10M", "6M", "4M"] };
const LONGEST_PASTE = 5000;
const ORDINALS = ["1st", "2nd", "3rd"];
// A page on disk can't load a worker's file, so the worker's code is in the page.
const SAMPLING = URL.createObjectURL(
  new Blob([byId("sampling").textContent], { type: "text/javascript" }),
);

let pricing = null;

/** A name, a stack and a prize for each player, as typed. Any further prizes are already paid. */
function typed() {
  const given = (field) => (texts(field).length ? texts(field) : (EXAMPLE[field] ?? []));
  const players = Math.max(given("stack").length, MIN_PLAYERS);
  const filled = (field) => range(players).map((i) => given(field)[i] ?? "");
  const prize = [...filled("prize"), ...given("prize").slice(players)];
  return { name: filled("name"), stack: filled("stack"), prize };
}

function edit(fields, how) {
  const { name, ...amounts } = { ...typed(), ...fields };
  change({ ...amounts, name: name.some(Boolean) ? name : null, at: "deal" }, how);
}

function draw() {
  const fields = typed();
  const names = fields.name.map((name, i) => name.trim() || `Player ${i + 1}`);
  drawFields(fields, names);
  const table = readTable(fields.stack, fields.prize.slice(0, names.length));
  const problems = table.problems.map(({ field, index, message }) => ({
    field: byId(`${field}-${index + 1}`),
    message: `${field === "stack" ? names[index] : `${ordinal(index)} prize`}: ${message}`,
  }));
  showProblems(byId("deal"), problems);
  const game = problems.length ? null : gameOf(table);
  const ruin = ruinOf(game);
  const isTriangle = game?.stacks.length === 3 && names.length === 3;
  byId("deal-answer").hidden = !game;
  byId("triangles").hidden = !isTriangle;
  byId("chances").hidden = !isTriangle;
  if (game) showDeal(table, names, ruin);
  if (isTriangle) drawTriangles(table, names, Math.max(range(3).findIndex(isColoured), 0));
}

const isColoured = (seat) => texts("colour")[0] === String(seat + 1);
const ordinal = (index) => ORDINALS[index] ?? `${index + 1}th`;

/** What is known so far of this game's ruin equity. Work on any other game is dropped. */
function ruinOf(game) {
  const key = JSON.stringify(game);
  if (pricing?.key === key) return pricing.ruin;
  pricing?.worker?.terminate();
  const own = { key, ruin: game && exactRuin(game) };
  pricing = own;
  if (game && !own.ruin) {
    const report = (ruin) => {
      own.ruin = ruin;
      if (own === pricing) draw();
    };
    own.ruin = { games: 0 };
    own.worker = new Worker(SAMPLING);
    own.worker.onmessage = ({ data }) => report(data);
    own.worker.onerror = () => report({ failed: true });
    own.worker.postMessage(game);
  }
  return own.ruin;
}

function drawFields(fields, names) {
  const players = rowsOf("players", names.length);
  const prizes = rowsOf("prizes", names.length);
  names.forEach((name, i) => {
    const [nameField, stack, remove] = players[i].children;
    const [place, prize] = prizes[i].children;
    for (const input of [nameField, stack, prize]) {
      input.id = `${input.name}-${i + 1}`;
      showValue(input, fields[input.name][i]);
    }
    Object.assign(nameField, { placeholder: `Player ${i + 1}`, ariaLabel: `Name ${i + 1}` });
    Object.assign(remove, { ariaLabel: `Remove ${name}`, disabled: names.length <= MIN_PLAYERS });
    stack.ariaLabel = `Chips of ${name}`;
    place.textContent = ordinal(i);
  });
  byId("add-player").disabled = names.length >= MAX_PLAYERS;
}

/** Rows are kept, and not made again, so that typing keeps its focus. */
function rowsOf(id, count) {
  const list = byId(id);
  while (list.children.length > count) list.lastElementChild.remove();
  while (list.children.length < count) list.append(byId(`${id}-row`).content.cloneNode(true));
  return list.children;
}

const indexOf = (row) => [...row.parentElement.children].indexOf(row);

function onInput({ target }) {
  if (target.name === "colour") return edit({ colour: target.value });
  const values = typed()[target.name];
  values[indexOf(target.parentElement)] = target.value;
  edit({ [target.name]: values }, { step: target.id });
}

/** A list fills the fields from this one down. A field would run its lines together as one number. */
function onPaste(event) {
  const field = event.target.name;
  const text = event.clipboardData.getData("text").replaceAll("\r", "").trim();
  const isOne = !/[\t\n]/.test(text) && (field === "name" || written(text));
  if (isOne || text.length > LONGEST_PASTE || !(field in typed())) return;
  event.preventDefault();
  const [fields, index] = [typed(), indexOf(event.target.parentElement)];
  const from = (name, values) => [...fields[name].slice(0, index), ...values];
  const list = field === "prize" ? splitPrizes(text) : splitStacks(text);
  if (!list || list.length < 2) {
    edit({ [field]: fields[field].with(index, text.replace(/\s*[\t\n]\s*/g, " / ")) });
  } else if (field === "prize") {
    edit({ prize: from("prize", list) });
  } else if (list.some(({ name }) => name)) {
    const column = (name) =>
      from(
        name,
        list.map((player) => player[name]),
      );
    edit({ name: column("name"), stack: column("stack") });
  } else {
    const lines = field === "name" ? text.split(/[\t\n]+/) : list.map(({ stack }) => stack);
    edit({ [field]: from(field, lines) });
  }
}

function addPlayer() {
  const { name, stack } = typed();
  edit({ name: [...name, ""], stack: [...stack, ""] });
  byId(`stack-${stack.length + 1}`).focus();
}

function removePlayer({ target }) {
  if (!target.matches("button")) return;
  const { name, stack } = typed();
  const others = (values) => values.filter((_, i) => i !== indexOf(target.parentElement));
  edit({ name: others(name), stack: others(stack) });
  if (!target.isConnected || target.disabled) byId("add-player").focus();
}

export function exploreDeals() {
  byId("deal").addEventListener("input", onInput);
  byId("deal").addEventListener("change", endStep);
  byId("deal").addEventListener("paste", onPaste);
  byId("players").onclick = removePlayer;
  byId("add-player").onclick = addPlayer;
  byId("print").onclick = () => {
    edit({});
    print();
  };
  byId("deal-retry").onclick = () => {
    pricing = null;
    draw();
  };
  const move = (stacks, passing) =>
    edit({ stack: stacks.map((stack) => stack.toLocaleString("en")) }, { step: "drag", passing });
  watchTriangle(move, endStep);
  follow(draw);
}
