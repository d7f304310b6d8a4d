// The card of a name in a source, on hover or focus. src/site/names.rs says what the links' classes mean.
"use strict";
(() => {
  const { element, link, load, unfoldsCalls, callList } = libdoc;
  const DELAY = 250;
  const listing = document.querySelector(".listing code");
  const card = Object.assign(element("div", "card"), { id: "libdoc-card", role: "dialog", hidden: true, tabIndex: -1 });
  document.querySelector("main").append(card);
  /** The link that has the card, or is about to get it. */
  let owner = null;
  let timer;

  /** @param {Location | HTMLAnchorElement} place */
  const dataAt = (place) => load(place.href.replace(/[?#].*/, "").replace(/(\.html)?$/, ".js"));

  /** @param {HTMLAnchorElement} name @param {object} own the data of this file */
  function ofVariable(name, own) {
    const lines = (name.dataset.lines ?? name.hash.slice(2)).split(" ");
    const binding = (line) => {
      const recorded = own.variables[`${line}:${name.textContent}`];
      const text = document.getElementById(`L${line}`).textContent.trim();
      const number = Object.assign(element("a", "", `line ${line}`), { href: `#L${line}` });
      return [element("pre", "", number, "  ", text.slice(0, 300)), recorded && element("p", "recorded", recorded)];
    };
    return [lines.length > 1 && element("p", "", "It may have its value from:"), ...lines.flatMap(binding)];
  }

  /** @param {HTMLAnchorElement} name @param {object} own */
  async function ofDefinition(name, own) {
    const isHere = name.classList.contains("d");
    const data = isHere ? own : await dataAt(name);
    const line = Number(isHere ? name.closest("[id]").id.slice(1) : name.hash.slice(2));
    const onLine = data.symbols.filter((symbol) => symbol.line === line);
    const found = line ? onLine.find((symbol) => symbol.name.split(/[.:]/).pop() === name.textContent) ?? onLine[0] : data.module;
    if (!found) return [];
    const fold = ([list, title]) => {
      if (!found[list]) return null;
      const made = element("details", "", element("summary", "", `${title} (${found[list].length})`));
      made.dataset.list = list;
      unfoldsCalls(made, async () => data, found.id);
      return made;
    };
    return [
      element("p", "", element("small", "", `${found.kind} `), element("b", "", found.name), found.page && link(found.page, "Documentation")),
      found.signature && element("pre", "", found.signature),
      found.summary && element("p", "", found.summary),
      found.recorded && element("p", "recorded", [`Recorded in ${found.recordings.join(" and ")}`, ...found.recorded].join("\n")),
      ...[["callers", "Callers"], ["callees", "Callees"]].map(fold),
    ];
  }

  /** @param {HTMLAnchorElement} name */
  async function contentOf(name) {
    const own = await dataAt(location);
    const targets = own.targets[name.dataset.call];
    const about = name.classList.contains("v") ? ofVariable(name, own) : await ofDefinition(name, own);
    const calls = targets ? [element("p", "", "This call can get to:"), callList("callees", own, targets, [])] : [];
    return (name.classList.contains("p") ? [...calls, ...about] : [...about, ...calls]).filter(Boolean);
  }

  /** Below the name, or above it where there is more room. @param {HTMLAnchorElement} name */
  function place(name) {
    const { left, top, bottom } = name.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    Object.assign(card.style, { left: "0", maxHeight: "" });
    const [roomBelow, roomAbove] = [clientHeight - bottom - 12, top - document.querySelector("header").offsetHeight - 12];
    const isBelow = roomBelow >= card.offsetHeight || roomBelow >= roomAbove;
    card.style.maxHeight = `${isBelow ? roomBelow : roomAbove}px`;
    card.style.left = `${Math.max(8, Math.min(left, clientWidth - card.offsetWidth - 8))}px`;
    Object.assign(card.style, isBelow ? { top: `${bottom + 2}px`, bottom: "" } : { top: "", bottom: `${clientHeight - top + 2}px` });
  }

  function hide() {
    clearTimeout(timer);
    owner?.removeAttribute("aria-describedby");
    owner = null;
    card.hidden = true;
  }

  /** @param {HTMLAnchorElement} name */
  async function show(name) {
    hide();
    owner = name;
    const content = await contentOf(name).catch(() => []);
    if (owner !== name || content.length === 0) return;
    card.replaceChildren(...content);
    Object.assign(card, { hidden: false, ariaLabel: `About ${name.textContent}` });
    name.setAttribute("aria-describedby", card.id);
    place(name);
  }

  // The delay lets the pointer cross other names on its way into the card.
  addEventListener("pointerover", ({ target, pointerType }) => {
    clearTimeout(timer);
    const name = listing.contains(target) ? target.closest("a") : null;
    if (pointerType === "touch" || card.contains(target) || (name && name === owner)) return;
    if (name) timer = setTimeout(show, DELAY, name);
    else if (owner && owner !== document.activeElement && !card.contains(document.activeElement)) timer = setTimeout(hide, DELAY);
  });
  addEventListener("focusin", ({ target }) => {
    if (listing.contains(target) && target.matches("a:focus-visible")) target === owner || show(target);
    else if (!card.contains(target)) hide();
  });
  addEventListener("keydown", (event) => {
    if (card.hidden) return;
    if (event.key === "Escape") {
      if (card.contains(event.target)) owner.focus();
      hide();
    } else if (event.key === "ArrowDown" && event.target === owner) {
      event.preventDefault();
      (card.querySelector("a, summary") ?? card).focus();
    }
  });
  addEventListener("scroll", () => card.hidden || place(owner), { passive: true });
  addEventListener("hashchange", hide);
  addEventListener("click", ({ target }) => target.isConnected && !card.contains(target) && hide());
})();
