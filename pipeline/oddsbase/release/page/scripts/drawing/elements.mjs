// Small jobs on the document. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A table's row. A cell is text, or an element of its own. */
export function row(heading, ...cells) {
  const cell = (content) =>
    content instanceof HTMLTableCellElement ? content : make("td", {}, content);
  return make("tr", {}, make("th", { scope: "row" }, heading), ...cells.map(cell));
}

/** Setting a field to what it holds already would move the caret. */
export function showValue(field, value) {
  if (field.value !== value) field.value = value;
}

/** The same for text, which a screen reader would read out again. */
export function showLines(element, lines) {
  if (element.textContent === lines.join("")) return;
  element.replaceChildren(...lines.map((line) => make("p", {}, line)));
}

export function showOptions(select, values, chosen) {
  if (String([...select.options].map((option) => option.value)) !== String(values)) {
    const label = (value) => value[0].toUpperCase() + value.slice(1);
    select.replaceChildren(...values.map((value) => new Option(label(value), value)));
  }
  select.value = chosen;
}

/** List an explorer's problems, and mark their fields and no others. */
export function showProblems(explorer, problems) {
  const list = explorer.querySelector(".problems");
  showLines(
    list,
    problems.map((problem) => problem.message),
  );
  for (const field of explorer.querySelectorAll("input, select")) {
    const isWrong = problems.some((problem) => problem.field === field);
    field.setAttribute("aria-invalid", isWrong);
    field.setAttribute("aria-errormessage", list.id);
  }
}

export const blend = (from, to, share) =>
  from.map((value, i) => Math.round(value + (to[i] - value) * share));
