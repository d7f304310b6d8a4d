// Ranks as src/query/search.rs does: change both together.
"use strict";
(() => {
  const FIELD_WEIGHTS = [10, 4, 2];
  const WHOLE_NAME_WEIGHT = 60;
  const COVERAGE_WEIGHT = 8;
  const STOP_WORDS = new Set("a an the of to in is and for how what where does are".split(" "));
  const MOST_RESULTS = 30;

  /** @param {string} text @returns {string[]} */
  function words(text) {
    const spaced = text.replace(/(?<=\p{Ll})(?=\p{Lu})|(?=\p{Lu}\p{Ll})/gu, " ");
    return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  }

  /** Whether `slips` edits, a swap of neighbours among them, make the rest of `a` the rest of `b`.
   * @param {string} a @param {string} b @param {number} i @param {number} j @param {number} slips @returns {boolean} */
  function isWithin(a, b, i, j, slips) {
    while (i < a.length && a[i] === b[j]) i++, j++;
    if (i >= a.length || j >= b.length) return Math.max(a.length - i, b.length - j) <= slips;
    if (slips === 0) return false;
    return (
      isWithin(a, b, i + 1, j + 1, slips - 1) ||
      isWithin(a, b, i + 1, j, slips - 1) ||
      isWithin(a, b, i, j + 1, slips - 1) ||
      (a[i] === b[j + 1] && a[i + 1] === b[j] && isWithin(a, b, i + 2, j + 2, slips - 1))
    );
  }

  /** @param {string} typed @param {string} known */
  function isTypo(typed, known) {
    const allowed = (typed.length >= 4) + (typed.length >= 10);
    return allowed > 0 && Math.abs(typed.length - known.length) <= allowed && isWithin(typed, known, 0, 0, allowed);
  }

  /** @param {string} typed @param {string} known */
  function likeness(typed, known) {
    if (known === typed) return 1;
    if (typed.length >= 2 && known.startsWith(typed)) return 0.7;
    if (isTypo(typed, known)) return 0.5;
    return typed.length >= 4 && known.includes(typed) ? 0.4 : 0;
  }

  /** @param {string} query @returns {Array[]} entries: kind, symbol, path, href, summary, name, length, weight */
  function search(query) {
    const { entries, words: vocabulary, postings } = window.libdocIndex;
    let wanted = words(query.trim().replace(/\.(py|rs)$/, ""));
    const whole = wanted.join("");
    const last = words(query.split(/[.:/]/).pop()).join("");
    if (wanted.some((word) => !STOP_WORDS.has(word))) wanted = wanted.filter((word) => !STOP_WORDS.has(word));
    const [sums, matched, inName] = [0, 0, 0].map(() => new Float64Array(entries.length));
    for (const word of wanted) {
      const best = new Float64Array(entries.length);
      const isName = new Uint8Array(entries.length);
      vocabulary.forEach((known, position) => {
        const alike = likeness(word, known);
        if (alike === 0) return;
        for (const posting of postings[position]) {
          const at = posting >> 2;
          const score = alike * FIELD_WEIGHTS[posting & 3];
          if (score > best[at]) (best[at] = score), (isName[at] = (posting & 3) === 0);
        }
      });
      for (let at = 0; at < entries.length; at++) {
        if (best[at] > 0) (sums[at] += best[at]), matched[at]++, (inName[at] += isName[at]);
      }
    }
    const found = [];
    entries.forEach((entry, at) => {
      const name = entry[5];
      const share = matched[at] / wanted.length;
      const asWhole = !name ? 0 : name === whole || (name === last && share === 1) ? 1 : isTypo(whole, name) ? 0.4 : 0;
      const byWords = share > 0.5 ? sums[at] / wanted.length : 0;
      const coverage = byWords > 0 ? Math.min(inName[at], entry[6]) / Math.max(entry[6], 1) : 0;
      const score = ((byWords + COVERAGE_WEIGHT * coverage) * share * share + WHOLE_NAME_WEIGHT * asWhole) * entry[7];
      if (score > 0 && entry[3]) found.push([score, entry]);
    });
    return found.sort((a, b) => b[0] - a[0]).slice(0, MOST_RESULTS).map(([, entry]) => entry);
  }

  const root = document.documentElement.dataset.root;
  const box = document.getElementById("libdoc-search");
  const panel = document.getElementById("libdoc-results");
  const [status, list] = panel.children;
  const { element } = libdoc;
  const indexAddress = new URL("search-index.js", document.currentScript.src);
  let isRequested = false;
  /** Enter was pressed before the index had loaded. */
  let isEnterPending = false;
  let chosen = 0;

  /** @param {boolean} isOpen */
  function setOpen(isOpen) {
    panel.hidden = !isOpen;
    isEnterPending &&= isOpen;
    box.setAttribute("aria-expanded", isOpen);
  }

  /** @param {number} position */
  function choose(position) {
    const options = list.querySelectorAll("a");
    if (options.length === 0) return box.removeAttribute("aria-activedescendant");
    chosen = (position + options.length) % options.length;
    options.forEach((option, at) => option.setAttribute("aria-selected", at === chosen));
    box.setAttribute("aria-activedescendant", options[chosen].id);
    if (position === 0) panel.scrollTop = 0;
    else options[chosen].scrollIntoView({ block: "nearest" });
  }

  function show() {
    setOpen(box.value.trim() !== "");
    if (panel.hidden) return;
    const options = (window.libdocIndex ? search(box.value) : []).map(([kind, symbol, path, href, summary], at) => {
      const option = Object.assign(document.createElement("a"), { href: root + href, id: `libdoc-result-${at}`, role: "option" });
      option.append(element("span", "kind", kind), element("b", "", symbol ?? path.split("/").pop()), element("small", "", path));
      if (summary) option.append(element("span", "summary", summary.replaceAll("`", "")));
      return option;
    });
    list.replaceChildren(...options);
    list.hidden = options.length === 0;
    status.textContent = options.length ? "" : window.libdocIndex ? "Nothing matches." : "Loading…";
    choose(0);
    if (isEnterPending && window.libdocIndex) {
      isEnterPending = false;
      options[0]?.click();
    }
  }

  function begin() {
    const onerror = () => ((isRequested = false), (status.textContent = "The search index cannot be loaded."));
    if (!isRequested) document.head.append(Object.assign(document.createElement("script"), { src: indexAddress, onload: show, onerror }));
    isRequested = true;
    show();
  }

  function enter() {
    if (panel.hidden) show();
    if (window.libdocIndex) list.querySelectorAll("a")[chosen]?.click();
    else isEnterPending = !panel.hidden;
  }

  box.addEventListener("focus", begin);
  if (document.activeElement === box) begin();
  box.addEventListener("input", () => ((isEnterPending = false), show()));
  box.parentElement.addEventListener("focusout", (event) => {
    if (event.relatedTarget && !box.parentElement.contains(event.relatedTarget)) setOpen(false);
  });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") choose(chosen + 1);
    else if (event.key === "ArrowUp") choose(chosen - 1);
    else if (event.key === "Enter" && box.value.trim()) enter();
    else if (event.key === "Escape") setOpen(false), box.blur();
    else return;
    event.preventDefault();
  });
  addEventListener("click", (event) => {
    if (event.target !== box) setOpen(false);
    if (list.contains(event.target)) box.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches?.("input[type=search], select") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    box.focus({ preventScroll: true });
    box.select();
  });
})();
