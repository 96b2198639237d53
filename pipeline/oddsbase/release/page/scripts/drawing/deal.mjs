// A deal's answer: each player's money, how it was found, and what to know before agreeing.

import { inMoney, quickPrices } from "../maths/deal.mjs";
import { icmFirstOut } from "../maths/icm.mjs";
import { bigSum } from "../maths/lists.mjs";
import { byId, make, row, showLines } from "./elements.mjs";
import { fixed, money, percent, roughMoney, significant, WAITING } from "./numbers.mjs";

const LONGEST_IN_COLUMNS = 14; // characters of money, past which each amount takes a line
const LARGEST_TO_THE_UNIT = 10n ** 13n; // equities are floats before they are rounded
const SMALLEST_CHANCE = 1e-8; // under this, five digits would show the floats' own error

/** `ruin` is from `exactRuin` or the sampler. It has no `equities` until the first sample is in. */
export function showDeal(table, names, ruin) {
  const { icm, chop } = quickPrices(table);
  const prices = ruin.equities && inMoney(table, ruin.equities);
  const errors = [...(ruin.errors ?? [])];
  const pool = money(bigSum(table.prizes), table);
  const shares = byId("shares");
  const headings = shares.tHead.rows[0].cells;
  const noun = table.inBlinds ? "big blind" : "chip";
  const rows = table.stacks.map((stack, i) => {
    const error = stack ? errors.shift() : undefined;
    const gap = prices ? icm[i] - prices[i] : 0n;
    const isNoise = Math.abs(Number(gap)) <= 2 * error;
    const chips = (stack / table.bet).toLocaleString("en", { maximumFractionDigits: 14 });
    const line = row(
      make("bdi", {}, names[i]),
      prices ? money(prices[i], table) : WAITING,
      money(icm[i], table),
      money(chop[i], table),
      make("td", { className: isNoise ? "noise" : "" }, prices ? money(gap, table, "+") : WAITING),
    );
    line.cells[0].append(make("small", {}, `${chips} ${noun}${chips === "1" ? "" : "s"}`));
    if (error) line.cells[1].append(make("small", {}, `± ${roughMoney(error, table)}`));
    for (const cell of line.cells) cell.dataset.way = headings[cell.cellIndex].textContent;
    return line;
  });
  shares.tBodies[0].replaceChildren(...rows);
  shares.style.setProperty("--characters", pool.length);
  shares.classList.toggle("long", pool.length > LONGEST_IN_COLUMNS);
  shares.ariaBusy = String("games" in ruin && !ruin.isFinal);

  const paid = table.prizes.filter(Boolean).map((prize) => money(prize, table));
  byId("pool").textContent = `Each way shares out ${pool}.`;
  byId("paid").textContent = `The prizes are ${paid.join(" / ")}.`;
  byId("method").textContent = method(ruin);
  byId("deal-retry").hidden = !ruin.failed;
  showLines(byId("notices"), notices(table, chop));
  showFirstOut(table, names, ruin.outFirst);
}

function method({ games, isFinal, failed }) {
  if (failed) return "Ruin equity couldn't be sampled.";
  if (games === undefined) return "Ruin equity is solved, not sampled.";
  if (games === 0) return "Sampling ruin equity…";
  return (
    `Ruin equity is an estimate from ${fixed(games, 0)} games${isFinal ? "" : ", and improving"}.` +
    " The ± is one standard error, with an allowance for the method. A difference in italics is" +
    " within twice that, so it may be chance."
  );
}

function notices({ stacks, prizes }, chop) {
  return [
    stacks.includes(0) &&
      "A stack of 0 has just gone out, and takes the lowest prize still unpaid.",
    chop.some((share) => share > prizes[0]) && "The chip chop pays more than first prize.",
    prizes[0] > LARGEST_TO_THE_UNIT &&
      "Shares this large add up, but their last digits are not exact.",
  ].filter(Boolean);
}

function showFirstOut({ stacks }, names, outFirst) {
  byId("first-out").hidden = !outFirst;
  if (!outFirst) return;
  const icm = icmFirstOut(stacks.filter(Boolean));
  const chance = (p) => (p < SMALLEST_CHANCE ? "< 0.000001%" : percent(p));
  const rows = names
    .filter((_, seat) => stacks[seat])
    .map((name, i) => {
      const ratio = outFirst[i] < SMALLEST_CHANCE ? "" : significant(icm[i] / outFirst[i], 4);
      return row(make("bdi", {}, name), chance(outFirst[i]), chance(icm[i]), ratio);
    });
  byId("first-out").tBodies[0].replaceChildren(...rows);
}
