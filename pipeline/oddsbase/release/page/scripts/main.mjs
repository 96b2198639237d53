// The page: its explorers, its links to its own parts, its snippets and its list of versions.

import { change, follow, isFromOutside, place } from "./address.mjs";
import { exploreDeals } from "./deals.mjs";
import { byId, make } from "./drawing/elements.mjs";
import { release } from "./rows.mjs";
import { exploreSnakes } from "./snakes.mjs";

function goToPlace() {
  const target = byId(place() ?? "");
  if (target instanceof HTMLDetailsElement) target.open = true;
  target?.scrollIntoView();
  return target;
}

/** A link within the page would replace the whole fragment, and so forget the explorers. */
function followInnerLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  change({ at: link.hash.slice(1) });
  const target = goToPlace();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** With no address in the config, the one at which this page is being read stands in. */
function locate() {
  const url = new URL(release.prefix, location.href);
  const isFile = url.protocol === "file:";
  const path = () => decodeURIComponent(url.pathname).replace(/^\/(?=[A-Z]:)/i, "");
  const base = isFile ? (url.host && `//${url.host}`) + path() : url.origin + url.pathname;
  if (/["'`$\\{}\n]/.test(base)) return;
  for (const code of document.querySelectorAll("#use pre")) {
    for (const quote of `"'`) {
      code.textContent = code.textContent.replaceAll(quote + release.prefix, quote + base);
    }
  }
  if (isFile) return;
  byId("citation").append(` ${base}`);
  const entry = byId("bibtex");
  entry.textContent = entry.textContent.replace(/,?\n}$/, `,\n  url = {${base}},\n}`);
}

function addCopyButton(snippet) {
  const caption = snippet.querySelector("figcaption");
  const button = make(
    "button",
    { type: "button", ariaLabel: `Copy ${caption.textContent}` },
    "Copy",
  );
  button.onclick = async () => {
    await navigator.clipboard.writeText(snippet.querySelector("pre").textContent);
    button.textContent = "Copied";
    setTimeout(() => button.replaceChildren("Copy"), 1500);
  };
  caption.append(button);
}

/** A version never changes, so only the pointer beside it knows of later ones. */
async function listVersions() {
  const reply = await fetch(`${release.prefix}../latest.json`, { cache: "no-cache" });
  const { version: latest, versions } = await reply.json();
  const names = versions.filter((name) => /^v\d+$/.test(name));
  if (!names.includes(release.version)) return;
  const item = (name) =>
    document.querySelector(`#versions [data-version="${name}"]`) ??
    make(
      "li",
      {},
      make("a", { href: `${release.prefix}../${name}/index.html` }, `Version ${name.slice(1)}`),
    );
  byId("versions").replaceChildren(...names.reverse().map(item));
  if (!byId("latest")) return;
  byId("latest").hidden = latest === release.version;
  byId("latest").querySelector("span").textContent = `The latest is version ${latest.slice(1)}.`;
}

exploreDeals();
if (release.games.length) exploreSnakes();
follow(() => {
  const part = byId(place() ?? "deal") ?? byId("deal");
  document.body.classList.toggle("prints-deal", part.contains(byId("deal")));
});
document.addEventListener("click", followInnerLink);
addEventListener("hashchange", () => isFromOutside() && goToPlace());
// After a reload or Back, the browser puts the page where it was.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") goToPlace();
if (!release.hasAddress) locate();
if (navigator.clipboard) document.querySelectorAll(".snippet").forEach(addCopyButton);
// A version that is hosted alone has no pointer, and keeps the list that it was published with.
if (location.protocol !== "file:") listVersions().catch(() => {});
