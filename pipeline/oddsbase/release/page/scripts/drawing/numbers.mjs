// Numbers as the page writes them.

export const WAITING = "…";

const digits = (count) => ({ minimumSignificantDigits: count, maximumSignificantDigits: count });
export const percent = new Intl.NumberFormat("en", { style: "percent", ...digits(5) }).format;
export const significant = (value, count) => value.toLocaleString("en", digits(count));

export function fixed(value, places, signDisplay = "auto") {
  const rounded = Math.abs(value) < 0.5 * 10 ** -places ? 0 : value;
  const options = { minimumFractionDigits: places, maximumFractionDigits: places, signDisplay };
  return rounded.toLocaleString("en", options).replace("-", "−");
}

/** A BigInt count of the table's smallest unit of money, with every digit. */
export function money(count, { places, inPercent }, plus = "") {
  const [size, one] = [count < 0n ? -count : count, 10n ** BigInt(places)];
  const sign = count < 0n ? "−" : count > 0n ? plus : "";
  const decimals = String(size % one).padStart(places, "0");
  return `${sign}${(size / one).toLocaleString("en")}.${decimals}${inPercent ? "%" : ""}`;
}

/** A float count of that unit, to two digits. */
export function roughMoney(count, { places, inPercent }) {
  return `${count ? significant(count / 10 ** places, 2) : 0}${inPercent ? "%" : ""}`;
}
