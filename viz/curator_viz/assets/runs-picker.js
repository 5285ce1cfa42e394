// Picks one or two entries of a history, in a plot or in the table, and offers what to do with them.
{
  const picker = () => document.getElementById("picked");
  const entries = () => JSON.parse(picker().dataset.entries);

  function pick(at) {
    const [{ key }, picked] = [entries()[at], curator.address().getAll("pick")];
    const next = picked.includes(key) ? picked.filter((each) => each !== key) : [...picked.slice(-1), key];
    curator.change({ pick: next }, { replace: true });
  }

  function link(text, className, parameters) {
    const given = Object.entries(parameters).filter(([, value]) => value);
    return Object.assign(curator.element("a", `button ${className}`, text), { href: `?${new URLSearchParams(given)}` });
  }

  function offers([first, second]) {
    if (!first) return ["Choose a point to open its lineage, or two to compare them."];
    const clear = Object.assign(curator.element("button", "button", "Clear"), {
      onclick: () => curator.change({ pick: null }, { replace: true }),
    });
    if (!second) {
      const open = link("Open its lineage", "primary", { id: first.id, when: first.when });
      return [curator.element("b", "", first.time), open, "or choose another to compare.", clear];
    }
    // The later one is in doubt, unless only the earlier one shows trouble.
    const [good, bad] = first.isTroubled && !second.isTroubled ? [second, first] : [first, second];
    const sides = { good: good.id, good_when: good.when, bad: bad.id, when: bad.when };
    const compare = link("Compare them", "primary", { view: "diff", ...sides });
    return [curator.element("b", "", `${first.time} and ${second.time}`), compare, clear];
  }

  function show() {
    if (!picker()) return;
    const [all, keys] = [entries(), curator.address().getAll("pick")];
    const picked = all.filter(({ key }) => keys.includes(key));
    for (const part of document.querySelectorAll(".history [data-at]")) {
      const isPicked = picked.includes(all[part.dataset.at]);
      part.classList.toggle("picked", isPicked);
      if (part.matches("button")) part.ariaPressed = isPicked;
    }
    const shown = JSON.stringify(picked);
    if (picker().shown !== shown) picker().replaceChildren(...offers(picked));
    picker().shown = shown;
  }

  document.addEventListener("click", ({ target }) => {
    const part = target.closest(".history [data-at]");
    if (part) pick(Number(part.dataset.at));
  });
  curator.listeners.push(show);
  curator.afterRender.push(show);
}
