// What scripts add to a page that is readable without them.
"use strict";
(() => {
  const root = document.documentElement;

  document.getElementById("libdoc-theme").addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    try {
      localStorage.setItem("libdoc-theme", root.dataset.theme);
    } catch {
      // The choice then lasts for this page only.
    }
  });

  /** @param {HTMLElement} code */
  async function copy(code) {
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      // Over plain HTTP there is no clipboard object.
      getSelection().selectAllChildren(code);
      document.execCommand("copy");
    }
  }

  for (const block of document.querySelectorAll(".code")) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
    button.addEventListener("click", async () => {
      await copy(block.querySelector("code"));
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    block.append(button);
  }

  /** @param {string} hash */
  function targetOf(hash) {
    try {
      return document.getElementById(decodeURIComponent(hash.slice(1)));
    } catch {
      return null;
    }
  }

  function unfoldTarget() {
    const target = targetOf(location.hash);
    const fold = target?.closest("details:not([open])");
    if (fold) {
      fold.open = true;
      target.scrollIntoView();
    }
  }
  addEventListener("hashchange", unfoldTarget);
  unfoldTarget();

  /** @param {HTMLElement} pane @param {HTMLElement | null} item */
  function keepInView(pane, item) {
    if (item && (item.offsetTop < pane.scrollTop || item.offsetTop > pane.scrollTop + pane.clientHeight - 60)) {
      pane.scrollTop = item.offsetTop - pane.clientHeight / 2;
    }
  }
  const tree = document.querySelector(".tree");
  keepInView(tree, tree.querySelector("[aria-current]"));

  const outline = document.querySelector(".outline");
  const marks = [...(outline?.querySelectorAll("a") ?? [])].map((link) => [link, targetOf(link.hash)]);
  function markPlace() {
    const link = marks.findLast(([, heading]) => heading?.getBoundingClientRect().top < 140)?.[0];
    if (!link || link.classList.contains("here")) return;
    outline.querySelector(".here")?.classList.remove("here");
    link.classList.add("here");
    keepInView(outline, link);
  }
  addEventListener("scroll", markPlace, { passive: true });
  markPlace();

  for (const node of document.querySelectorAll(".diagram .node")) {
    const edges = node.closest("svg").querySelectorAll(`[data-ends~="${node.dataset.id}"]`);
    node.addEventListener("pointerenter", () => edges.forEach((edge) => edge.classList.add("lit")));
    node.addEventListener("pointerleave", () => edges.forEach((edge) => edge.classList.remove("lit")));
  }

  /** Under `libdoc serve`. An empty version means that the site cannot be built just now. @param {number} pause */
  async function watch(pause) {
    try {
      const version = await (await fetch(`${root.dataset.root}libdoc-version`)).text();
      if (version && version !== root.dataset.version) return location.reload();
      pause = 800;
    } catch {
      pause = Math.min(pause * 2, 10000);
    }
    setTimeout(watch, pause, pause);
  }
  if (root.dataset.version) setTimeout(watch, 800, 800);
})();
