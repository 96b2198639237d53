// The explorer of three stacks. A point of the triangle is a split of the chips.

const PLAYERS = [0, 1, 2];
const NEUTRAL = [243, 240, 232], PURPLE = [84, 39, 136], ORANGE = [201, 96, 6], BLUE = [4, 66, 122];
// Each key takes a chip from the first player, and gives it to the second.
const CHIP_MOVES = { ArrowLeft: [2, 1], ArrowRight: [1, 2] };
const sum = (values) => values.reduce((a, b) => a + b, 0);

// A total's rows are its sorted states, in the order of their two largest stacks.
function firstOutLookup(total, packed) {
  const [leader, middle] = packed.map(floats);
  const starts = [];
  for (let a = Math.ceil(total / 3), row = 0; a <= total - 2; a++) {
    const lowest = Math.ceil((total - a) / 2);
    starts[a] = row - lowest;
    row += Math.min(a, total - a - 1) - lowest + 1;
  }
  return (stacks, player) => {
    const a = Math.max(...stacks), b = total - a - Math.min(...stacks), row = starts[a] + b;
    if (stacks[player] === a) return leader[row];
    return stacks[player] === b ? middle[row] : 1 - leader[row] - middle[row];
  };
}

function icmFirstOut(stacks, player) {
  const total = sum(stacks), a = stacks[(player + 1) % 3], b = stacks[(player + 2) % 3];
  return (a * b / total) * (1 / (total - a) + 1 / (total - b));
}

// In both models a player wins with the chance stack / total.
function equity(stacks, player, firstOut, prizes) {
  const wins = stacks[player] / sum(stacks);
  return wins * prizes[0] + (1 - wins - firstOut) * prizes[1] + firstOut * prizes[2];
}

// The state nearest to these shares of the total, with a chip at least for everyone.
function nearestState(shares, total) {
  const wanted = shares.map((share) => share * total);
  const stacks = wanted.map((chips) => Math.max(1, Math.round(chips)));
  for (let excess; (excess = Math.sign(sum(stacks) - total)); ) {
    const free = PLAYERS.filter((i) => stacks[i] - excess >= 1);
    const off = (i) => excess * (stacks[i] - wanted[i]);
    stacks[free.reduce((i, j) => (off(j) > off(i) ? j : i))] -= excess;
  }
  return stacks;
}

// x and y run from 0 to 1 across the triangle's box. Player 1's corner is at the top.
const sharesAt = (x, y) => [1 - y, y / 2 - x + 0.5, y / 2 + x - 0.5];

function paint(id, width, total, colourOf) {
  const canvas = byId(id).querySelector("canvas");
  const height = Math.round(width * Math.sqrt(3) / 2);
  Object.assign(canvas, { width, height });
  const image = new ImageData(width, height), colours = new Map();
  for (let y = 0; y < height; y++) {
    const half = (y + 2) / height * width / 2;
    for (let x = Math.max(0, Math.floor(width / 2 - half)); x < Math.min(width, width / 2 + half); x++) {
      const stacks = nearestState(sharesAt((x + 0.5) / width, (y + 0.5) / height), total);
      const key = stacks[0] * total + stacks[1];
      if (!colours.has(key)) colours.set(key, [...colourOf(stacks), 255]);
      image.data.set(colours.get(key), 4 * (y * width + x));
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function exploreTowers() {
  const stackFields = PLAYERS.map((i) => byId(`stack-${i + 1}`));
  const prizeFields = PLAYERS.map((i) => byId(`prize-${i + 1}`));
  const values = (fields) => fields.map((field) => field.valueAsNumber);
  const covers = (total) => release.totals.some(([first, last]) => first <= total && total <= last);
  const largest = release.totals.at(-1)[1];
  let latest = 0, shown = null, paintedGap = "", paintedChances = "";

  function setStacks(stacks) {
    stackFields.forEach((field, i) => (field.value = stacks[i]));
    update();
  }

  function complain(message, offer) {
    const problem = byId("towers-problem"), button = problem.querySelector("button");
    problem.hidden = !message;
    byId("towers-answer").hidden = Boolean(message);
    byId("triangles").classList.toggle("stale", Boolean(message));
    problem.querySelector("span").textContent = message;
    button.hidden = !offer;
    if (!offer) return;
    button.textContent = `Use ${offer.join(", ")}`;
    button.onclick = () => { setStacks(offer); stackFields[0].focus(); };
  }

  async function update() {
    const turn = ++latest, stacks = values(stackFields), prizes = values(prizeFields), total = sum(stacks);
    if (!stacks.every((stack) => Number.isSafeInteger(stack) && stack >= 1)) {
      return complain("Each stack must be a whole number of chips, at least 1.");
    }
    if (!prizes.every((prize) => prize >= 0 && prize <= 1e12)) {
      return complain("Each prize must be a number from 0 to a million million.");
    }
    if (!covers(total)) {
      const offer = nearestState(stacks.map((stack) => stack / total), largest);
      return complain(`A total of ${fixed(total, 0)} is outside this explorer's range. `
        + `The nearest proportions with ${largest} chips give an approximation.`, offer);
    }
    try {
      const ruin = await loadRows(`total-${total}`, (packed) => firstOutLookup(total, packed));
      if (turn === latest) show(stacks, prizes, ruin);
    } catch (error) {
      if (turn === latest) complain(error.message);
    }
  }

  function show(stacks, prizes, ruin) {
    const digits = sum(prizes) < 1000 ? 4 : 2;
    const rows = PLAYERS.map((i) => [`Player ${i + 1}`, ruin(stacks, i), icmFirstOut(stacks, i)]);
    fillTable("first-out", rows.map(([name, a, b]) => [name, percent(a), percent(b), fixed(b / a, 3)]));
    fillTable("equities", rows.map(([name, ...chances], i) => {
      const [a, b] = chances.map((chance) => equity(stacks, i, chance, prizes));
      return [name, fixed(a, digits), fixed(b, digits), fixed(b - a, digits, "exceptZero")];
    }));
    complain("");
    shown = stacks;
    byId("triangles").hidden = false;
    drawTriangles(stacks, prizes, ruin, digits);
  }

  function drawTriangles(stacks, prizes, ruin, digits) {
    const total = sum(stacks), player = Number(chosen("shown-player"));
    for (const marker of byId("triangles").querySelectorAll(".triangle i")) {
      marker.style.left = `${50 + 50 * (stacks[2] - stacks[1]) / total}%`;
      marker.style.top = `${100 - 100 * stacks[0] / total}%`;
    }
    // Only second and third prize differ between the models.
    const chanceGap = (state) => icmFirstOut(state, player) - ruin(state, player);
    const step = prizes[2] - prizes[1];
    let widest = 0;
    for (let a = 1; a < total; a++) {
      for (let b = 1; a + b < total; b++) widest = Math.max(widest, Math.abs(chanceGap([a, b, total - a - b])));
    }
    byId("gap-low").textContent = fixed(-widest * Math.abs(step), digits, "exceptZero");
    byId("gap-high").textContent = fixed(widest * Math.abs(step), digits, "exceptZero");
    if (paintedGap !== (paintedGap = `${total} ${player} ${Math.sign(step)}`)) {
      paint("gap-triangle", 560, total, (state) => {
        const share = widest > 1e-12 ? Math.sign(step) * chanceGap(state) / widest : 0;
        return blend(NEUTRAL, share < 0 ? PURPLE : ORANGE, Math.abs(share));
      });
    }
    if (paintedChances !== (paintedChances = `${total} ${player}`)) {
      for (const [id, model] of [["ruin-triangle", ruin], ["icm-triangle", icmFirstOut]]) {
        paint(id, 260, total, (state) => blend(NEUTRAL, BLUE, Math.floor(model(state, player) * 10 + 1e-9) / 9));
      }
    }
  }

  const triangle = byId("gap-triangle");
  triangle.onpointerdown = triangle.onpointermove = (event) => {
    if (event.buttons !== 1 || (event.type === "pointermove" && event.pointerType === "touch")) return;
    const box = triangle.getBoundingClientRect();
    const shares = sharesAt((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
    if (Math.min(...shares) > -0.03) setStacks(nearestState(shares, sum(shown)));
  };
  triangle.onkeydown = (event) => {
    const stacks = [...shown], [rich, poor] = stacks[1] >= stacks[2] ? [1, 2] : [2, 1];
    const move = { ...CHIP_MOVES, ArrowUp: [rich, 0], ArrowDown: [0, poor] }[event.key];
    if (!move) return;
    event.preventDefault();
    stacks[move[0]] -= 1;
    stacks[move[1]] += 1;
    if (stacks[move[0]] >= 1) setStacks(stacks);
  };
  byId("towers").addEventListener("input", update);
  setStacks(nearestState([5 / 9, 3 / 9, 1 / 9], covers(180) ? 180 : largest));
}

if (release.totals.length) exploreTowers();
