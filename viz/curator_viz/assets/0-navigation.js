// The address (query string) is the state. Every change goes through here, and the rest listens.
// Dash loads these files in order of name, so the `0-` makes this one first.
const curator = (window.curator = {
  actions: {},
  // These are called when the address changes, and when Dash has changed the page.
  listeners: [],
  afterRender: [],
  // How often the user has asked for the same address again, and how often the store has been read.
  repeats: 0,
  turn: 0,
  set: (id, props) => window.dash_clientside.set_props(id, props),
  address: () => new URLSearchParams(location.search),

  // Returns the kind of page. It must agree with Address.page in address.py.
  page(address = curator.address()) {
    if (address.get("view")) return address.get("view") === "logs" ? "logs" : "answer";
    return address.get("id") ? "lineage" : address.get("q") ? "search" : "start";
  },

  pick(names, address = curator.address()) {
    return new URLSearchParams(names.flatMap((name) => address.getAll(name).map((v) => [name, v])));
  },

  // Going to the current address reads it afresh, as a reload would.
  go(query, { replace = false, afresh = true } = {}) {
    const text = String(new URLSearchParams(query)).replace(/%(2F|3A|40)/g, decodeURIComponent);
    if (text !== location.search.slice(1)) {
      history[replace ? "replaceState" : "pushState"](null, "", text ? `?${text}` : "./");
    } else if (afresh) {
      curator.repeats++;
      curator.turn++;
    }
    curator.announce();
  },

  // Has the server fill the page. With `again`, it reads the store though the address is the same.
  read({ again = false } = {}) {
    if (again) curator.turn++;
    curator.set("address", { data: { url: location.href, turn: curator.turn } });
  },

  // Changes parameters of the address. A value is a string, an array, or null to remove it.
  change(changes, { replace = false, afresh = false } = {}) {
    const address = curator.address();
    for (const [name, values] of Object.entries(changes)) {
      address.delete(name);
      for (const value of [values].flat()) if (value) address.append(name, value);
    }
    curator.go(address, { replace, afresh });
  },

  announce() {
    const address = curator.address();
    for (const listener of curator.listeners) listener(address);
  },

  // Calls `changed` with the new value whenever the result of `read(address)` changes, or the
  // address is asked for again.
  watch(read, changed) {
    let last, repeats;
    curator.listeners.push((address) => {
      const value = read(address);
      if (value === last && repeats === curator.repeats) return;
      repeats = curator.repeats;
      changed((last = value), address);
    });
  },

  // Creates an element. String children become text nodes, and are never parsed as HTML.
  element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  },
});

window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
  curator: {
    begin(styles) {
      curator.styles = styles;
      curator.applyTheme();
      addEventListener("popstate", curator.announce);
      curator.announce();
      const rendered = new MutationObserver(() => curator.afterRender.forEach((each) => each()));
      const changes = { childList: true, subtree: true, attributeFilter: ["data-values", "data-entries", "data-key"] };
      rendered.observe(document.querySelector("main"), changes);
    },

    // Dash calls this once the server has filled the page.
    shown({ goTo, from, title, chosen, route, hasLines, searched, isNew, isEmpty, refreshIn }) {
      if (goTo && curator.address().get("q") === from) return curator.go(goTo, { replace: true });
      document.documentElement.classList.remove("turning");
      if (isNew || refreshIn !== undefined) curator.refreshIn(refreshIn);
      document.documentElement.classList.toggle("pending", refreshIn === 0);
      if (isEmpty !== undefined) document.documentElement.classList.toggle("is-empty", isEmpty);
      if (title) document.title = `${title.split("/").slice(-2).join("/")} · Curator`;
      if (hasLines !== undefined) curator.makeRoom(!hasLines);
      if (chosen !== undefined) curator.choose(chosen, route);
      if (searched === curator.address().get("q")) curator.listLinesFound();
    },
  },
});

curator.watch(curator.page, (page) => {
  document.documentElement.dataset.page = page;
  document.documentElement.classList.add("turning");
  document.title = { logs: "Logs · Curator", search: "Search · Curator" }[page] ?? "Curator";
  curator.set("page-name", { data: page });
});
curator.watch(String, () => curator.read());
curator.listeners.push((address) => {
  const isAboutVertex = address.has("id") && address.get("view") === "why";
  const view = isAboutVertex ? null : (address.get("view") ?? { start: "map" }[curator.page(address)]);
  for (const link of document.querySelectorAll("[data-views]")) {
    link.ariaCurrent = link.dataset.views.split(" ").includes(view) ? "page" : null;
  }
});
curator.watch(
  (address) => address.get("event"),
  (id) => curator.set("event-id", { data: id }),
);

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (link.dataset.set) curator.change(JSON.parse(link.dataset.set));
  else curator.go(link.search);
});

// Text that a narrow place cuts short is shown whole under the pointer.
document.addEventListener("mouseover", ({ target }) => {
  if (target instanceof HTMLElement && !target.title && getComputedStyle(target).textOverflow === "ellipsis") {
    if (target.scrollWidth > target.clientWidth) target.title = target.textContent;
  }
});
