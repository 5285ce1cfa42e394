// The buttons of the Checks page, which dismiss findings or restore them.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-dismiss]");
  if (!button) return;
  const headers = { "Content-Type": "application/json" };
  // connection.js already shows that the server is gone, or that the session has ended.
  const reply = await fetch("data/dismiss", { method: "POST", headers, body: button.dataset.dismiss }).catch(() => null);
  if (!reply || reply.status === 401) return;
  const { problem, detail } = await reply.json().catch(() => ({}));
  if (reply.ok && !problem) return curator.read({ again: true });
  const said = curator.element("p", "doubt not-dismissed", `Nothing was changed. ${problem ?? detail ?? ""}`);
  said.role = "alert";
  document.querySelector(".not-dismissed")?.remove();
  button.parentElement.after(said);
});

// The message belongs to the page on which it was shown.
curator.watch(String, () => document.querySelector(".not-dismissed")?.remove());
