// Reads a page again when the server has asked for that, as it does for what changes by itself.
{
  const RETRY_MS = 2000;
  let timer, pause;

  // A refresh would lose what the user has typed, opened or selected, or move what they aim at.
  function isInUse() {
    const boxes = [...document.querySelectorAll(".asking input")];
    const isEdited = (box) => box === document.activeElement || box.value !== box.closest("label").dataset.value;
    const held = "main details[open], #page :focus-visible, #details :focus-visible, [data-dismiss]:hover";
    return boxes.some(isEdited) || document.querySelector(held) || !getSelection().isCollapsed;
  }

  function refresh() {
    const isBusy = document.documentElement.classList.contains("busy");
    if (pause && (document.hidden || isBusy || isInUse())) return curator.refreshIn(pause, RETRY_MS);
    // If the server does not answer, this timer tries again.
    curator.refreshIn(pause || 5 * RETRY_MS);
    curator.read({ again: true });
  }

  // With no time, the page is not read again.
  curator.refreshIn = (milliseconds, wait = milliseconds) => {
    clearTimeout(timer);
    pause = milliseconds;
    if (milliseconds !== undefined) timer = setTimeout(refresh, wait);
  };
  curator.watch(curator.page, () => curator.refreshIn());
}
