// The board of Snakes and Ladders, with both counters.

import { range } from "../maths/lists.mjs";
import { blend, byId } from "./elements.mjs";

const CELL = 40;
const PALE = [250, 248, 242];
const SKY = [110, 180, 226];

let drawn = {};

/** `squares` are the roller's and the opponent's. `winWith` shades each square, if it is given. */
export function drawBoard(game, squares, winWith) {
  if (drawn.game !== game) drawn = { game, ...drawEmpty(game) };
  for (const square of game.squares) {
    drawn.cells.get(square).style.fill = winWith ? `rgb(${blend(PALE, SKY, winWith(square))})` : "";
  }
  drawn.counters.forEach((counter, side) => {
    counter.style.display = drawn.cells.has(squares[side]) ? "" : "none";
    const [x, y] = drawn.centre(squares[side] ?? 0);
    const apart = squares[0] === squares[1] ? 16 * side - 8 : 4;
    counter.setAttribute("transform", `translate(${x + apart} ${y + 5})`);
  });
}

function drawEmpty(game) {
  const board = byId("board");
  const { columns, rows, centre } = layOut(game.size);
  const first = game.squares.includes(0) ? 0 : 1;
  board.replaceChildren();
  board.setAttribute("viewBox", `0 0 ${columns * CELL} ${(rows + 1 - first) * CELL}`);
  const [ground, jumps, labels] = range(3).map(() => draw(board, "g", {}));
  const cells = new Map();
  for (let square = first; square <= game.size; square++) {
    const [x, y] = centre(square).map((middle) => middle - CELL / 2);
    const box = { x, y, width: CELL, height: CELL, rx: 5, "data-square": square };
    cells.set(square, draw(ground, "rect", { ...box, class: square === game.goal ? "goal" : "" }));
    draw(labels, "text", { x: x + 4, y: y + 13 }, square);
  }
  for (const [from, to] of Object.entries(game.jumps)) {
    drawJump(jumps, centre(Number(from)), centre(to), to > Number(from));
  }
  const counters = ["roller", "opponent"].map((side) => {
    const counter = draw(board, "g", { class: `counter ${side}` });
    draw(counter, "circle", { r: 12 });
    draw(counter, "text", { y: 5 }, side[0].toUpperCase());
    return counter;
  });
  return { cells, counters, centre };
}

/** The rows run left and right by turns, from the bottom. Square 0 is below square 1. */
function layOut(size) {
  const columns = Math.ceil(Math.sqrt(size));
  const rows = Math.ceil(size / columns);
  const centre = (square) => {
    if (square === 0) return [CELL / 2, (rows + 0.5) * CELL];
    const [row, along] = [Math.floor((square - 1) / columns), (square - 1) % columns];
    return [((row % 2 ? columns - 1 - along : along) + 0.5) * CELL, (rows - row - 0.5) * CELL];
  };
  return { columns, rows, centre };
}

function drawJump(board, [x1, y1], [x2, y2], isLadder) {
  const length = Math.hypot(x2 - x1, y2 - y1);
  const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const group = draw(board, "g", {
    class: isLadder ? "ladder" : "snake",
    transform: `translate(${x1} ${y1 + 4}) rotate(${degrees})`,
  });
  if (isLadder) {
    const rungs = range(Math.floor(length / 9)).map((i) => `M${9 * i + 4} -3.5v7`);
    draw(group, "path", { d: `M0 -3.5H${length}M0 3.5H${length}${rungs.join("")}` });
    return;
  }
  const bends = Math.max(2, Math.round(length / 28));
  const stride = length / bends;
  draw(group, "path", {
    d: `M0 0q${stride / 2} 10 ${stride} 0${`t${stride} 0`.repeat(bends - 1)}`,
  });
  draw(group, "circle", { r: 4 });
}

function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}
