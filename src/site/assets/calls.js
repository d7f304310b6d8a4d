// Callers and callees that unfold in place. src/site/symbol_data.rs writes the data.
"use strict";
(() => {
  const { element, link, load, root } = libdoc;
  const FIRST_ROWS = 12;

  /** @param {string} listing the address of a source, from the top of the site */
  const dataOf = (listing) => load(new URL(listing.replace(/\.html$/, ".js"), root));

  /** @param {string} list @param {object} data of the file that has the row @param {Array} row
   * @param {string[]} above the symbols from which the list has come */
  function item(list, data, [source, id, name, line, lines, through, when, goesOn], above) {
    const [path, listing] = data.sources[source];
    const label = name ?? "module level";
    // A call stands in its caller.
    const at = (number) => `${list === "callers" ? listing : data.sources[0][1]}#L${number}`;
    const calls = lines.flatMap((number, position) => [position ? ", " : "", link(at(number), `${number}`)]);
    const file = Object.assign(element("span", "", path.split("/").pop()), { title: path });
    const place = list === "callers" ? [file, ":", ...calls] : [file, calls.length > 0 && ", called at line ", ...calls];
    const identity = `${listing}#${id}`;
    const isCycle = above.includes(identity);
    const remarks = [through, when && `when ${when}`, isCycle && "already above"].filter(Boolean).join("; ");
    const target = link(list === "callers" ? at(lines[0]) : `${listing}#L${line}`, element("code", "", label));
    const row = element("li", through ? "possible" : "certain", target, " ", element("small", "", ...place, remarks && ` · ${remarks}`));
    if (!goesOn || isCycle) return row;
    const button = Object.assign(element("button", "unfold"), { type: "button", ariaLabel: `The ${list} of ${label}`, ariaExpanded: false });
    let inner;
    button.addEventListener("click", async () => {
      const isOpen = button.ariaExpanded !== "true";
      button.ariaExpanded = isOpen;
      inner ??= tree(list, dataOf(listing), id, above).then((made) => row.appendChild(made));
      (await inner).hidden = button.ariaExpanded !== "true";
    });
    row.prepend(button);
    return row;
  }

  /** @param {string} list @param {object} data @param {Array[]} rows @param {string[]} above */
  function listOf(list, data, rows, above) {
    const items = (some) => some.map((row) => item(list, data, row, above));
    const shown = rows.length > FIRST_ROWS + 2 ? FIRST_ROWS : rows.length;
    const made = element("ul", "call-list", ...items(rows.slice(0, shown)));
    if (shown === rows.length) return made;
    const more = Object.assign(element("button", "more", `Show ${rows.length - shown} more`), { type: "button" });
    more.addEventListener("click", () => {
      const rest = items(rows.slice(shown));
      more.parentElement.after(...rest);
      rest[0].querySelector("a").focus();
      more.parentElement.remove();
    });
    made.append(element("li", "", more));
    return made;
  }

  /** @param {string} list @param {Promise<object>} loading @param {number} id @param {string[]} above */
  async function tree(list, loading, id, above) {
    const data = await loading.catch(() => null);
    const symbol = data?.symbols.find((other) => other.id === id);
    if (!symbol) return element("p", "", "This list cannot be loaded.");
    const made = listOf(list, data, symbol[list] ?? [], [...above, `${data.sources[0][1]}#${id}`]);
    for (const [line, text] of (list === "callees" && symbol.unknown) || []) {
      const call = link(`${data.sources[0][1]}#L${line}`, element("code", "", text));
      made.append(element("li", "unknown", call, " ", element("small", "", "target unknown")));
    }
    return made;
  }

  /** Fills `fold` when it is first opened. @param {HTMLDetailsElement} fold @param {() => Promise<object>} data @param {number} id */
  function unfoldsCalls(fold, data, id) {
    fold.addEventListener("toggle", async () => fold.append(await tree(fold.dataset.list, data(), id, [])), { once: true });
  }

  for (const fold of document.querySelectorAll(".calls > details")) {
    const { from, symbol } = fold.parentElement.dataset;
    unfoldsCalls(fold, () => load(from), Number(symbol));
  }
  Object.assign(libdoc, { unfoldsCalls, callList: listOf });
})();
