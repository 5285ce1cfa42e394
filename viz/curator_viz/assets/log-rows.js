// The grid's renderers for a log line. React treats each value as text, never as HTML.
{
  const span = (className, text, more) => text && React.createElement("span", { className, ...more }, text);
  const isChosen = (row) => Boolean(row) && String(row.id) === curator.address().get("event");

  window.dashAgGridFunctions = {
    isChosen,
    isKin: (row) => Boolean(row?.activity) && row.activity === curator.address().get("sel"),
  };

  window.dashAgGridComponentFunctions = {
    Level: ({ value }) => span(`level ${value}`, value) ?? null,
    Message: ({ data }) =>
      data
        ? React.createElement(
            React.Fragment,
            null,
            data.isRejected && span("badge bad", "rejected"),
            data.more > 0 && span("more", `${data.more} more line${data.more > 1 ? "s" : ""}`),
            span("text", data.text),
            span("fields faint", data.fields),
          )
        : span("faint", "…"),
  };
}
