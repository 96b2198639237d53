// The explorer of Snakes and Ladders.

const CELL = 40;
const PALE = [250, 248, 242], SKY = [110, 180, 226];

function unpackGame(game) {
  const cube = game.cube && {
    ...game.cube, noDouble: floats(game.cube.noDouble), doubleTake: floats(game.cube.doubleTake),
  };
  const place = new Map(game.squares.map((square, i) => [square, i]));
  const row = (roller, opponent) => place.get(roller) * place.size + place.get(opponent);
  return { ...game, win: floats(game.win), cube, place, row };
}

function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// The rows run left and right by turns, from the bottom. Square 0 is below square 1.
function layOut(size) {
  const columns = Math.ceil(Math.sqrt(size)), rows = Math.ceil(size / columns);
  const centre = (square) => {
    if (square === 0) return [CELL / 2, (rows + 0.5) * CELL];
    const row = Math.floor((square - 1) / columns), along = (square - 1) % columns;
    return [((row % 2 ? columns - 1 - along : along) + 0.5) * CELL, (rows - row - 0.5) * CELL];
  };
  return { columns, rows, centre };
}

function drawJump(board, [x1, y1], [x2, y2], isLadder) {
  const length = Math.hypot(x2 - x1, y2 - y1), degrees = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
  const group = draw(board, "g", {
    class: isLadder ? "ladder" : "snake", transform: `translate(${x1} ${y1 + 4}) rotate(${degrees})`,
  });
  if (isLadder) {
    const rungs = Array.from({ length: Math.floor(length / 9) }, (_, i) => `M${9 * i + 4} -3.5v7`);
    return draw(group, "path", { d: `M0 -3.5H${length}M0 3.5H${length}${rungs.join("")}` });
  }
  const bends = Math.max(2, Math.round(length / 28)), stride = length / bends;
  draw(group, "path", { d: `M0 0q${stride / 2} 10 ${stride} 0${`t${stride} 0`.repeat(bends - 1)}` });
  draw(group, "circle", { r: 4 });
}

function drawBoard(game) {
  const board = byId("board"), { columns, rows, centre } = layOut(game.size);
  const first = game.place.has(0) ? 0 : 1, cells = new Map();
  board.replaceChildren();
  board.setAttribute("viewBox", `0 0 ${columns * CELL} ${(rows + 1 - first) * CELL}`);
  const [ground, jumps, labels] = [0, 1, 2].map(() => draw(board, "g", {}));
  for (let square = first; square <= game.size; square++) {
    const [x, y] = centre(square).map((middle) => middle - CELL / 2 + 1);
    const cell = draw(ground, "rect", { x, y, width: CELL - 2, height: CELL - 2, rx: 4 });
    draw(labels, "text", { x: x + 3, y: y + 11 }, square);
    if (!game.place.has(square)) continue;
    cell.dataset.square = square;
    cells.set(square, cell);
  }
  for (const [from, to] of game.jumps) drawJump(jumps, centre(from), centre(to), to > from);
  const counters = ["roller", "opponent"].map((side) => {
    const counter = draw(board, "g", { class: `counter ${side}` });
    draw(counter, "circle", { r: 11 });
    draw(counter, "text", { y: 4 }, side[0].toUpperCase());
    return counter;
  });
  return { cells, counters, centre };
}

function exploreSnakes() {
  const lists = [byId("roller"), byId("opponent")];
  let game, picture, squares = [65, 81];

  async function chooseGame() {
    const index = byId("game").selectedIndex, isWanted = () => index === byId("game").selectedIndex;
    try {
      const loaded = await loadRows(release.games[index].script, unpackGame);
      if (!isWanted()) return;
      game = loaded;
    } catch (error) {
      if (!isWanted()) return;
      Object.assign(byId("snakes-problem"), { hidden: false, textContent: error.message });
      byId("snakes-answer").hidden = true;
      game = null;
      return;
    }
    picture = drawBoard(game);
    lists.forEach((list, side) => {
      list.replaceChildren(...game.squares.map((square) => new Option(square)));
      list.value = game.place.has(squares[side]) ? squares[side] : game.squares[0];
    });
    show();
  }

  function show() {
    if (!game) return;
    squares = lists.map((list) => Number(list.value));
    const row = game.row(...squares), cube = game.cube;
    byId("snakes-problem").hidden = true;
    byId("snakes-answer").hidden = false;
    byId("win").textContent = percent(game.win[row]);
    byId("win-bar").style.width = `${100 * game.win[row]}%`;
    byId("cube").hidden = !cube;
    byId("no-cube").hidden = Boolean(cube);
    if (cube) {
      byId("verdict").textContent = cube.verdicts[cube.verdict[row]];
      const choices = [["No double", cube.noDouble[row]], ["Double, take", cube.doubleTake[row]], ["Double, pass", 1]];
      fillTable("cube-equities", choices.map(([name, value]) => [name, fixed(value, 4, "exceptZero")]));
    }
    for (const [square, cell] of picture.cells) {
      const pair = chosen("placing") === "roller" ? [square, squares[1]] : [squares[0], square];
      cell.style.fill = `rgb(${blend(PALE, SKY, game.win[game.row(...pair)])})`;
    }
    picture.counters.forEach((counter, side) => {
      const [x, y] = picture.centre(squares[side]), apart = squares[0] === squares[1] ? 16 * side - 8 : 4;
      counter.style.transform = `translate(${x + apart}px, ${y + 5}px)`;
    });
  }

  byId("board").onclick = (event) => {
    if (!event.target.dataset.square) return;
    byId(chosen("placing")).value = event.target.dataset.square;
    show();
  };
  byId("snakes").addEventListener("change", (event) => (event.target.id === "game" ? chooseGame() : show()));
  chooseGame();
}

if (release.games.length) exploreSnakes();
