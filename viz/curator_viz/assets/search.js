// The search box: Enter searches, the arrows walk the suggestions, and `/` comes back to it.
{
  const box = () => document.getElementById("search");

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "/" && !target.matches("input, .search *")) {
      event.preventDefault();
      box().select();
    }
    if (!target.closest(".search") || event.isComposing) return;
    const stops = [box(), ...document.querySelectorAll("#suggestions a")];
    if (key === "ArrowDown" || key === "ArrowUp") {
      event.preventDefault();
      stops.at((stops.indexOf(target) + (key === "ArrowDown" ? 1 : -1)) % stops.length).focus();
    } else if (key === "Escape") {
      target.blur();
    } else if (key === "Enter" && target === box() && target.value.trim()) {
      target.blur();
      curator.go({ q: target.value.trim() });
    } else if (key.length === 1 || key === "Backspace") {
      box().focus();
    }
  });

  // Safari would take the focus, and so the list, away before the click.
  document.addEventListener("mousedown", (event) => {
    if (event.target.closest("#suggestions")) event.preventDefault();
  });

  curator.watch(String, (_, address) => {
    if (curator.page(address) === "start") box().focus();
    else if (document.activeElement.closest(".search")) document.activeElement.blur();
  });
  curator.watch(
    (address) => address.get("q") ?? "",
    (value) => curator.set("search", { value }),
  );
}
