// What scripts add to a page that is readable without them.
"use strict";

/** What the other scripts share. */
const libdoc = {
  /** The top of the site. */
  root: new URL(document.documentElement.dataset.root || ".", location.href),

  /** Strings become text, never markup.
   * @param {string} tag @param {string} className @param {...(Node | string | false | null | undefined)} children */
  element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children.filter(Boolean));
    return made;
  },

  /** @param {string | null} address from the top of the site @param {...(Node | string)} children */
  link(address, ...children) {
    if (!address) return libdoc.element("span", "", ...children);
    return Object.assign(libdoc.element("a", "", ...children), { href: new URL(address, libdoc.root) });
  },

  /** @type {Map<string, Promise<object>>} */
  loaded: new Map(),

  /** Runs a data script, which leaves its value on its own element. @param {string | URL} address */
  load(address) {
    const src = new URL(address, location.href).href;
    const start = (resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src });
      script.onload = () => resolve(script.libdoc);
      script.onerror = () => (libdoc.loaded.delete(src), reject(new Error(`${src} cannot be loaded`)));
      document.head.append(script);
    };
    if (!libdoc.loaded.has(src)) libdoc.loaded.set(src, new Promise(start));
    return libdoc.loaded.get(src);
  },

  /** Stacks the cells of each table that is too wide, and lets the keyboard reach whatever still scrolls. */
  fit() {
    const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
    const tables = [...document.querySelectorAll(".table")].filter((box) => box.checkVisibility());
    const stale = tables.filter((box) => box.dataset.fitted !== `${box.clientWidth}`);
    stale.forEach((box) => box.classList.remove("stacked"));
    for (const [box, isWide, width] of stale.map((box) => [box, overflows(box), box.clientWidth])) {
      box.classList.toggle("stacked", isWide);
      box.dataset.fitted = width;
    }
    [...document.querySelectorAll("main :is(pre, .diagram)")].filter(overflows).forEach((box) => (box.tabIndex = 0));
  },
};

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
      libdoc.fit();
      target.scrollIntoView();
    }
  }
  libdoc.fit();
  addEventListener("resize", libdoc.fit);
  addEventListener("toggle", libdoc.fit, { capture: true });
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
    const link = marks.findLast(([, heading]) => heading?.getBoundingClientRect().top < Math.max(150, innerHeight / 4))?.[0];
    if (!link || link.classList.contains("here")) return;
    outline.querySelector(".here")?.classList.remove("here");
    link.classList.add("here");
    keepInView(outline, link);
  }
  addEventListener("scroll", markPlace, { passive: true });
  markPlace();
  outline?.addEventListener("click", () => outline.matches(":popover-open") && outline.hidePopover());
  outline?.addEventListener("toggle", () => keepInView(outline, outline.querySelector(".here")));

  // A line's number is drawn by the line itself, at its left end.
  document.querySelector(".listing code")?.addEventListener("click", (event) => {
    if (!event.target.id || event.offsetX > parseFloat(getComputedStyle(event.target, "::before").width)) return;
    const { scrollX, scrollY } = window;
    location.hash = event.target.id;
    scrollTo(scrollX, scrollY);
  });

  for (const node of document.querySelectorAll(".diagram .node")) {
    const edges = node.closest("svg").querySelectorAll(`[data-ends~="${node.dataset.id}"]`);
    const light = (isLit) => () => edges.forEach((edge) => edge.classList.toggle("lit", isLit));
    for (const [type, isLit] of [["pointerenter", true], ["pointerleave", false]]) node.addEventListener(type, light(isLit));
    for (const [type, isLit] of [["focus", true], ["blur", false]]) node.closest("a")?.addEventListener(type, light(isLit));
  }

  /** Under `libdoc serve`. @param {number} pause */
  async function watch(pause) {
    try {
      const version = await (await fetch(`${root.dataset.root}libdoc-version`)).text();
      if (version !== root.dataset.version) return location.reload();
      pause = 800;
    } catch {
      pause = Math.min(pause * 2, 10000);
    }
    setTimeout(watch, pause, pause);
  }
  if (root.dataset.version) setTimeout(watch, 800, 800);
})();
