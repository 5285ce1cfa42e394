// Keeps the inputs and buttons of controls.py in sync with the address.
{
  const TEXTS = ["match", "text", "since", "until"];
  const CHOICES = ["depth", "level"];
  const LISTS = ["relation", "service", "host", "log", "field"];
  // These boxes take any text, and not only one of their choices.
  const TYPED = [...TEXTS, "service", "host", "log", "field"];
  const all = (selector) => document.querySelectorAll(selector);

  // These defaults must agree with logs/listings.py.
  const usual = (address) => ({
    dir: "up",
    scope: address.get("dir") === "down" ? "down" : "up",
    order: curator.page(address) === "lineage" ? "oldest" : "newest",
  });

  function valuesOf(parameter, address = curator.address()) {
    return address.getAll(parameter).map((value) => (parameter === "level" ? value.toUpperCase() : value));
  }

  function show(parameter) {
    const values = valuesOf(parameter);
    const none = TEXTS.includes(parameter) ? "" : null;
    curator.set({ parameter }, { value: LISTS.includes(parameter) ? values : (values[0] ?? none) });
  }

  for (const parameter of [...TEXTS, ...CHOICES, ...LISTS]) {
    curator.watch(
      (address) => JSON.stringify(valuesOf(parameter, address)),
      () => show(parameter),
    );
  }

  // An input echoes each value that it is given, perhaps after the next Back or Forward.
  // So a value counts as an edit only if the user has touched the page since then.
  let isTouched = false;
  addEventListener("popstate", () => (isTouched = false));
  for (const type of ["pointerdown", "click", "keydown", "input"]) {
    addEventListener(type, () => (isTouched = true), { capture: true });
  }

  window.dash_clientside.curator.edited = () => {
    for (const { prop_id, value } of window.dash_clientside.callback_context.triggered) {
      const { parameter } = JSON.parse(prop_id.slice(0, prop_id.lastIndexOf(".")));
      const values = [value].flat().filter(Boolean);
      if (JSON.stringify(values) === JSON.stringify(valuesOf(parameter))) continue;
      if (isTouched) curator.change({ [parameter]: [...new Set(values)] });
      show(parameter);
    }
  };

  // Dash reports an edit only a moment after its box is left. A button that is pressed meanwhile,
  // such as Download, must already see it in the address.
  function applyTyped({ target }) {
    const parameter = TYPED.find((each) => target.id === JSON.stringify({ parameter: each }));
    if (!parameter || !isTouched) return;
    const typed = LISTS.includes(parameter) ? [...valuesOf(parameter), target.value.trim()] : [target.value];
    const values = [...new Set(typed)].filter(Boolean);
    if (JSON.stringify(values) !== JSON.stringify(valuesOf(parameter))) curator.change({ [parameter]: values });
  }
  addEventListener("focusout", applyTyped, { capture: true });

  // A field's value in the event panel joins the filters as they are at the click.
  function addField({ target }) {
    const link = target.closest("a[data-field]");
    if (link) link.dataset.set = JSON.stringify({ field: [...new Set([...valuesOf("field"), link.dataset.field])] });
  }
  addEventListener("click", addField, { capture: true });

  curator.listeners.push((address) => {
    const root = document.documentElement;
    root.classList.toggle("as-table", address.has("table"));
    root.classList.toggle("has-subject", address.has("id") || address.has("of"));
    for (const button of all("[data-parameter]")) {
      const { parameter, value } = button.dataset;
      const forced = parameter === "order" && address.has("live") ? "newest" : null;
      button.ariaPressed = (forced ?? address.get(parameter) ?? usual(address)[parameter]) === value;
    }
    for (const button of all("[data-switch]")) button.ariaPressed = address.has(button.dataset.switch);
    document.querySelector("[data-switch=only]").disabled = !address.has("match") && !address.has("only");
    document.querySelector(".lineage [download]").search = address;
    showHiddenFilters(address);
  });

  // Shows a removable chip for each active filter that has no input on this page.
  function showHiddenFilters(address) {
    const isViewer = curator.page(address) === "logs";
    const inViewer = ["service", "host", "log", "field", "since", "until", "prov"];
    const names = ["origin", "pattern", ...(isViewer ? ["q"] : inViewer)];
    if (curator.page(address) === "search") names.push("text");
    const chips = names.flatMap((name) => address.getAll(name).map((text) => {
      const short = name === "origin" ? `…${text.slice(-35)}` : `${text.slice(0, 35)}…`;
      const others = address.getAll(name).filter((each) => each !== text);
      return chip(`${name === "q" ? "search" : name}: ${text.length > 36 ? short : text}`, { [name]: others }, text);
    }));
    if (isViewer && (address.has("id") || address.has("of"))) {
      chips.push(chip("this lineage only", { id: null, of: null, scope: null, dir: null, when: null }));
    }
    if (isViewer && (address.has("since") || address.has("until"))) {
      chips.push(chip("this time only", { since: null, until: null }));
    }
    document.getElementById("hidden-filters").replaceChildren(...chips);
  }

  function chip(text, changes, whole = "") {
    const button = curator.element("button", "chip", `${text} ✕`);
    return Object.assign(button, { title: `${whole}\nRemove this filter`.trim(), onclick: () => curator.change(changes) });
  }

  document.addEventListener("click", ({ target }) => {
    const { parameter, value, switch: toggled, action } = target.closest("button")?.dataset ?? {};
    const address = curator.address();
    if (parameter) {
      const also = { order: { live: null }, scope: { of: address.get("sel") ?? address.get("of") } }[parameter];
      curator.change({ [parameter]: value === usual(address)[parameter] ? null : value, ...also });
    }
    if (toggled) {
      const also = toggled === "live" && { at: null, event: null, until: null };
      curator.change(address.has(toggled) ? { [toggled]: null } : { [toggled]: "1", ...also });
    }
    if (action) curator.actions[action]();
  });
}
