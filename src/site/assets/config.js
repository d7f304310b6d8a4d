// The configuration reference: its filter, and the values under a chosen file. src/site/config_explorer.rs writes the data.
"use strict";
(() => {
  const { element, link, load, fit } = libdoc;
  const box = document.getElementById("libdoc-filter");
  const code = (text) => element("code", "", text);
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  /** Shows the rows and the items that hold every word. */
  function filter() {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (node) => words.every((word) => node.textContent.toLowerCase().includes(word));
    const rows = [...document.querySelectorAll("main :is(tbody tr, li)")];
    for (const row of rows) {
      const isSame = "same" in row.dataset && row.closest(".explorer").querySelector("input").checked;
      row.hidden = words.length ? !matches(row) : isSame;
      if (words.length && !row.hidden) row.closest("details")?.setAttribute("open", "");
    }
    // A split reference lists many keys in one item.
    for (const item of document.querySelectorAll("main > ul > li")) {
      const names = [...item.querySelectorAll(":scope > a[href]")];
      const isNarrowed = words.length > 0 && names.some(matches);
      item.classList.toggle("narrowed", isNarrowed);
      names.forEach((name) => (name.hidden = isNarrowed && !matches(name)));
    }
    for (const holder of document.querySelectorAll("main :is(.table, .outcome details)")) {
      holder.hidden = !holder.querySelector(":is(tbody tr, li):not([hidden])");
      delete holder.dataset.fitted;
    }
    let [hasRows, hasRowsBelow] = [false, false];
    for (const part of [...document.querySelectorAll("main > :is(h2, h3, p, ul, details, .table, .explorer)")].reverse()) {
      hasRows ||= Boolean(part.querySelector(":is(tbody tr, li):not([hidden])"));
      hasRowsBelow ||= hasRows || part.matches(".explorer");
      if (part.matches("h2, h3, p, details")) part.hidden = words.length > 0 && !(part.matches("h2") ? hasRowsBelow : hasRows);
      if (part.matches("h2, h3")) hasRows = false;
      if (part.matches("h2")) hasRowsBelow = false;
    }
    box.nextElementSibling.textContent = words.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows` : "";
    fit();
  }

  /** @param {object} data @param {string | [number, number]} place an option, or a source and a line */
  function placeLink(data, place) {
    if (typeof place === "string") return code(place);
    const [path, listing] = data.sources[place[0]];
    const name = (of) => of.split("/").pop();
    const hasNamesake = data.sources.some(([other]) => other !== path && name(other) === name(path));
    const label = hasNamesake ? path.split("/").slice(-2).join("/") : name(path);
    return Object.assign(link(listing && `${listing}#L${place[1]}`, code(`${label}:${place[1]}`)), { title: path });
  }

  /** @param {Node[]} nodes */
  const listed = (nodes) => nodes.flatMap((node, at) => (at ? [", ", node] : [node]));

  /** @param {object} data @param {object} base @param {string} baseName */
  function valuesTable(data, base, baseName) {
    const isCompared = data !== base && base.values?.length > 0;
    const before = new Map(base.values?.map(([key, value]) => [key, value]));
    const titles = ["Key", "Value", ...(isCompared ? [`Under ${baseName}`] : []), "From, the deciding line first"];
    const row = (key, value, from, isSame) => {
      const other = isSame ? "" : before.has(key) ? code(before.get(key)) : base.unknown?.[key] ? "unknown" : "not set";
      const [entry, meaning] = base.entries?.[key] ?? [];
      const cells = [[link(entry, code(key)), meaning && element("small", "", meaning)], [value], ...(isCompared ? [[other]] : []), from];
      const made = element("tr", "", ...cells.map((cell) => element("td", "", ...cell)));
      titles.forEach((title, at) => (made.cells[at].dataset.title = title));
      if (isSame && isCompared) made.dataset.same = "";
      return [key, made];
    };
    const rows = [
      ...data.values.map(([key, value, from]) => row(key, code(value), listed(from.map((it) => placeLink(data, it))), before.get(key) === value)),
      ...Object.entries(data.unknown).map(([key, why]) => row(key, "unknown", [why], key in (base.unknown ?? {}))),
    ];
    const own = new Set(rows.map(([key]) => key));
    rows.push(...[...before.keys()].filter((key) => !own.has(key)).map((key) => row(key, "not set", [], false)));
    rows.sort(([a], [b]) => (a < b ? -1 : 1));
    const head = element("thead", "", element("tr", "", ...titles.map((title) => element("th", "", title))));
    const differing = rows.filter(([, made]) => !("same" in made.dataset)).length;
    return [
      element("p", "", `${counted(rows.length, "key")}${isCompared ? `, of which ${differing} differ from ${baseName}` : ""}.`),
      element("div", "table", element("table", "", head, element("tbody", "", ...rows.map(([, made]) => made)))),
    ];
  }

  /** @param {object} data @param {Array[]} rows source, line, name and reason */
  function definitions(data, rows) {
    return [...Map.groupBy(rows, ([source]) => source)].map(([source, own]) => {
      const [path, listing] = data.sources[source];
      return element("li", "", `${path}: `, ...listed(own.map(([, line, name]) => link(`${listing}#L${line}`, code(name)))));
    });
  }

  /** @param {object} data @param {object} base @param {string} baseName */
  function switchedOff(data, base, baseName) {
    if (!data.entry) return [element("p", "", "No entry point was found that reads this configuration, so no code is known to be off.")];
    const identity = (of) => ([source, line]) => `${of.sources[source][0]}:${line}`;
    const fold = (title, of, rows) => element("details", "", element("summary", "", title), element("ul", "", ...definitions(of, rows)));
    const off = new Set(data.off.map(identity(data)));
    const on = (base.off ?? []).filter((row) => !off.has(identity(base)(row)));
    const reasons = [...Map.groupBy(data.off, (row) => row[3])].sort((a, b) => b[1].length - a[1].length);
    return [
      element("h3", "", "Code that these values switch off"),
      element("p", "", "Of what can run from ", code(data.entry), `: ${counted(data.off.length, "definition")}. A class stands for its methods.`),
      ...reasons.map(([because, rows]) => fold(`Because ${because} (${rows.length})`, data, rows)),
      on.length > 0 && element("h3", "", `Code that is off under ${baseName}, and not here`),
      on.length > 0 && element("ul", "", ...definitions(base, on)),
    ];
  }

  /** @param {object} data @param {object} base @param {string} baseName */
  function outcome(data, base, baseName) {
    const chosenBy = data.setting && element("p", "", "A run picks this file with ", code(data.setting), ".");
    if (data.rejected?.length) {
      const refusal = ([message, place]) => element("p", "", placeLink(data, place), `: ${message}`);
      return [chosenBy, element("div", "problems", element("p", "", "The loader refuses this file without further settings."), ...data.rejected.map(refusal))];
    }
    if (data.failure) return [chosenBy, element("p", "", `The values are unknown: ${data.failure}`)];
    return [chosenBy, ...valuesTable(data, base, baseName), ...switchedOff(data, base, baseName)];
  }

  /** @param {HTMLElement} explorer */
  async function choose(explorer) {
    const select = explorer.querySelector("select");
    const [chosen, base] = [select.selectedOptions[0], select.querySelector("[data-base]")];
    const loading = chosen.value && Promise.all([chosen, base].map((option) => load(option.dataset.from)));
    const nodes = loading ? await loading.then((both) => outcome(...both, base.text), (error) => [error.message]) : [];
    if (select.selectedOptions[0] !== chosen) return;
    explorer.querySelector(".outcome").replaceChildren(...nodes.filter(Boolean));
    explorer.querySelector("input").parentElement.hidden = !explorer.querySelector("[data-same]");
    filter();
  }

  box?.addEventListener("input", () => {
    // The page of a split reference has only names, so the values and meanings come from the base.
    const select = document.querySelector("main > ul") && document.querySelector(".explorer select");
    if (!select || select.value) return filter();
    select.value = select.querySelector("[data-base]").value;
    choose(select.closest(".explorer"));
  });
  const wanted = new URLSearchParams(location.search).get("file");
  for (const explorer of document.querySelectorAll(".explorer")) {
    const select = explorer.querySelector("select");
    select.addEventListener("change", () => {
      // The address then leads back to this choice.
      history.replaceState(null, "", `?${new URLSearchParams(select.value ? { file: select.value } : {})}`);
      choose(explorer);
    });
    explorer.querySelector("input").addEventListener("change", filter);
    if ([...select.options].some((option) => option.value === wanted)) {
      select.value = wanted;
      if (!location.hash) explorer.scrollIntoView({ block: "center" });
    }
    if (select.value) choose(explorer);
  }
})();
