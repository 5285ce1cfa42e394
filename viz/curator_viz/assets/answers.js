// A form on an answer's page changes the address, as a link does.
document.addEventListener("submit", (event) => {
  if (!event.target.matches(".asking")) return;
  event.preventDefault();
  const typed = [...new FormData(event.target)].map(([name, text]) => [name, text.trim()]);
  document.activeElement.blur();
  // The list will be another, so it starts at its first page.
  curator.change({ ...Object.fromEntries(typed), after: null }, { afresh: true });
});
