// What the explorers share, and the snippets' address and copy buttons.

const byId = (id) => document.getElementById(id);
const release = JSON.parse(byId("release").textContent);
const requests = new Map();
window.oddsbaseRows = {};

// Each file of rows is a script that adds itself to oddsbaseRows.
function loadRows(name, unpack) {
  if (!requests.has(name)) {
    requests.set(name, new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = `${release.prefix}page/${name}.js`;
      script.onload = script.onerror = () => {
        script.remove();
        if (name in window.oddsbaseRows) return resolve(unpack(window.oddsbaseRows[name]));
        requests.delete(name);
        reject(new Error("These rows didn't load. Check the connection, and try again."));
      };
      document.head.append(script);
    }));
  }
  return requests.get(name);
}

function floats(base64) {
  const bytes = new DataView(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer);
  return Float64Array.from({ length: bytes.byteLength / 8 }, (_, i) => bytes.getFloat64(8 * i, true));
}

const numbers = (options) => new Intl.NumberFormat("en", options).format;
const percent = numbers({ style: "percent", minimumSignificantDigits: 5, maximumSignificantDigits: 5 });

function fixed(value, digits, signDisplay = "auto") {
  const rounded = Math.abs(value) < 0.5 * 10 ** -digits ? 0 : value;
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay };
  return numbers(options)(rounded).replace("-", "−");
}

function fillTable(id, rows) {
  const body = byId(id).tBodies[0];
  body.replaceChildren();
  for (const [heading, ...cells] of rows) {
    const row = body.insertRow();
    row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: heading }));
    for (const text of cells) row.insertCell().textContent = text;
  }
}

const chosen = (name) => document.querySelector(`[name="${name}"]:checked`).value;
const blend = (from, to, share) => from.map((value, i) => Math.round(value + (to[i] - value) * share));

// With no address in the config, the snippets use the one at which this page is being read.
function locateSnippets() {
  const url = new URL(release.prefix, location.href);
  const isFile = url.protocol === "file:";
  const base = isFile ? decodeURIComponent(url.pathname) : url.origin + url.pathname;
  if (/["'`$\\\n]/.test(base)) return;
  for (const code of document.querySelectorAll(".snippet pre")) {
    for (const quote of `"'`) {
      code.textContent = code.textContent.replaceAll(quote + release.prefix + quote, quote + base + quote);
    }
  }
}

function addCopyButton(snippet) {
  const caption = snippet.querySelector("figcaption");
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.ariaLabel = `Copy the code for ${caption.textContent}`;
  button.onclick = async () => {
    await navigator.clipboard.writeText(snippet.querySelector("pre").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  caption.append(button);
}

function openLinkedTable() {
  const target = byId(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

if (!release.hasAddress) locateSnippets();
if (navigator.clipboard) document.querySelectorAll(".snippet").forEach(addCopyButton);
addEventListener("hashchange", openLinkedTable);
openLinkedTable();
