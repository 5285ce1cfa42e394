// Fills the log list, a block at a time, and follows the log when it is live.
{
  const FILTERS = ["level", "service", "host", "log", "field", "origin", "since", "until", "text", "pattern", "prov"];
  const LINEAGE = ["id", "when", "history", "edges", "of", "scope", "dir"];
  const PARAMETERS = ["view", "q", ...LINEAGE, "order", "live", ...FILTERS];
  const BLOCK = 100;
  const WIDE_PX = 900;
  const COUNT_AFTER_MS = 100;
  const LIVE_PAUSE_MS = 1000;
  const RETRY_MS = 1000;
  // The id of the box for each parameter that the server may refuse.
  const BOXES = { jump_to: "jump" };
  for (const parameter of ["since", "until", "field", "log"]) BOXES[parameter] = { parameter };
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const say = (id, text) => (document.getElementById(id).textContent = text);
  const subjectOf = (query) => String(curator.pick(["view", "q", ...LINEAGE], new URLSearchParams(query)));
  let list, ready, searched;

  // The events that one address selects, up to the event whose id is `asOf`.
  // `times` holds what its typed times, such as "15s", meant when its first rows were read.
  class List {
    constructor(grid, query, earlierRows) {
      Object.assign(this, { grid, query, earlierRows, asOf: "", times: {}, total: undefined });
      this.stop = new AbortController();
    }

    // Returns the query that selects what is on the screen.
    shown(more) {
      const query = new URLSearchParams(this.query);
      for (const [name, value] of Object.entries({ as_of: this.asOf, ...this.times, ...more })) query.set(name, value);
      return query;
    }

    async ask(route, query = this.shown()) {
      const answer = await (await fetch(`data/${route}?${query}`, this.stop)).json();
      this.stop.signal.throwIfAborted();
      if (answer.problem) throw Object.assign(new Problem(answer.problem), answer);
      return answer;
    }

    clear() {
      for (const id of ["log-count", "log-paused", "log-trouble"]) say(id, "");
      say("log-state", "Loading…");
      markBox();
      curator.drawHistogram([]);
      this.showOnly([]);
    }

    showOnly(rows) {
      this.grid.setGridOption("datasource", { getRows: (asked) => asked.successCallback(rows, rows.length) });
    }

    // Reads the list, and tries again while the server is down. In Live, it never stops.
    async open() {
      this.isOpen = true;
      const isLive = curator.address().has("live");
      while (!this.stop.signal.aborted) {
        const started = performance.now();
        try {
          if (!this.first || !isLive) await this.load();
          else if (!this.isPaused()) await this.catchUp();
          if (!isLive) return;
        } catch (error) {
          this.report(error);
          if (isMistake(error) && !isLive) return;
        }
        // A slow filter is run less often.
        await pause(this.isStale ? RETRY_MS : Math.max(LIVE_PAUSE_MS, 3 * (performance.now() - started)));
      }
    }

    async load() {
      this.take(await this.ask("rows", this.query));
      this.grid.setGridOption("datasource", { getRows: (asked) => this.giveRows(asked) });
      this.grid.ensureIndexVisible(0);
      // Count a little later: it is heavy, and would delay the rows on a server with few cores.
      await (this.counted = pause(COUNT_AFTER_MS).then(() => this.count()));
      await this.reveal();
    }

    take({ asOf, times, rows, advice }) {
      Object.assign(this, { asOf, times, first: rows, isStale: false });
      this.total = rows.length < BLOCK ? rows.length : undefined;
      say("log-state", rows.length ? "" : whyEmpty(advice));
      say("log-trouble", "");
      if (this.isRefused) markBox();
      this.isRefused = false;
      if (rows.length) this.chooseColumns();
    }

    report(error) {
      if (this.stop.signal.aborted) return;
      if (isMistake(error)) return this.refuse(error);
      this.isStale = true;
      const cause = error instanceof Problem ? error.message : "The lines could not be loaded.";
      const isEarlier = !this.first && this.earlierRows?.length;
      if (isEarlier && !this.showsEarlier) this.showOnly(this.earlierRows);
      this.showsEarlier = isEarlier;
      if (!this.first) say("log-state", "");
      const note = isEarlier ? " The lines below are from before you changed the filter." : "";
      say("log-trouble", `${cause} Trying again.${note}`);
    }

    // Says what is wrong with a filter, beside its box if that is on this page.
    refuse({ message, parameter }) {
      // A message about two parameters names them in backticks, as in "`since` is later than `until`".
      const name = parameter ?? message.match(/^`(\w+)`/)?.[1];
      const text = parameter ? message : message.replaceAll("`", "");
      const hasBox = name in BOXES && curator.page() === "logs";
      if (hasBox) markBox(name, text);
      if (name === "jump_to" && hasBox) return;
      this.isRefused = true;
      say("log-trouble", "");
      say("log-state", hasBox ? "Correct the filter that is marked above." : text);
    }

    // Hides columns in a narrow list, as beside an open event, to leave room for the message.
    chooseColumns() {
      const mayHaveSteps = !this.first || this.first.length === BLOCK || this.first.some((row) => row.step);
      const isWide = document.getElementById("log-list").clientWidth > WIDE_PX;
      this.grid.setColumnsVisible(["host"], isWide && Boolean(this.first?.some((row) => row.host)));
      this.grid.setColumnsVisible(["step"], curator.page() === "lineage" || (isWide && mayHaveSteps));
    }

    async giveRows({ startRow, successCallback, failCallback }) {
      try {
        const rows = startRow ? (await this.ask("rows", this.shown({ start: startRow }))).rows : this.first;
        if (startRow) say("log-trouble", "");
        successCallback(rows, rows.length < BLOCK ? (this.total ?? startRow + rows.length) : this.total);
      } catch (error) {
        // Keep the block waiting, and not failed, so that it fills in when the server is back.
        this.report(error);
        if (isMistake(error) || this.stop.signal.aborted) return failCallback();
        await pause(RETRY_MS);
        await this.giveRows({ startRow, successCallback, failCallback });
      }
    }

    async count() {
      const { total, buckets } = await this.ask("histogram");
      this.grid.setRowCount((this.total = total), true);
      say("log-count", `${total.toLocaleString("en")} line${total === 1 ? "" : "s"}`);
      curator.drawHistogram((this.buckets = buckets));
    }

    // Scrolls to the event or the time in the address.
    async reveal() {
      const [event, at] = ["event", "at"].map((name) => curator.address().get(name) ?? "");
      const inSight = this.grid.getRenderedNodes().find((row) => String(row.data?.id) === event);
      if (inSight) return this.grid.ensureIndexVisible(inSight.rowIndex);
      if (!(event || at) || !this.counted) return;
      await this.counted;
      const position = await this.ask("position", this.shown({ event, at }));
      if (!this.total) return;
      this.grid.ensureIndexVisible(position, "middle");
      if (!event) this.grid.setFocusedCell(position, "time");
    }

    // Live pauses while the user has scrolled down, because new lines would move what they read.
    isPaused() {
      const isScrolled = this.grid.getVerticalPixelRange().top > 0;
      say("log-paused", isScrolled ? "Paused: scroll to the top to go on" : "");
      return isScrolled || document.hidden;
    }

    async catchUp() {
      // With no new event, lines can still grow too old for a time such as "15s".
      const hasTimes = Object.keys(this.times).length > 0;
      if (!hasTimes && !this.isStale && (await this.ask("last")) === this.asOf) return;
      const now = await this.ask("rows", this.query);
      if (!this.isStale && JSON.stringify([now.asOf, now.times]) === JSON.stringify([this.asOf, this.times])) return;
      this.take(now);
      this.grid.setRowCount(this.total ?? BLOCK + 1, this.total !== undefined);
      this.grid.refreshInfiniteCache();
      await (this.counted = this.count());
    }

    // Gives a bare time of day a date: that of the rows in sight, or the next or last day if the list has it only then.
    dated(at) {
      const day = this.grid.getRenderedNodes().find((row) => row.data)?.data.time.slice(0, 10);
      if (!day || !/^([01]?\d|2[0-3])(:[0-5]\d){1,2}(\.\d+)?$/.test(at)) return at;
      const dayAt = (days) => new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);
      const times = [0, -1, 1].map((days) => `${dayAt(days)} ${at.replace(/^\d:/, "0$&")}`);
      const [first, last] = [this.buckets?.[0]?.label, this.buckets?.at(-1)?.end];
      return times.find((time) => first?.slice(0, time.length) <= time && time <= last) ?? times[0];
    }
  }

  class Problem extends Error {}

  // Returns whether the request itself is wrong, so that trying again would not help.
  const isMistake = (error) => error instanceof Problem && !error.mayPass;

  // Shows a message beside one box, and takes away any other.
  let marked;
  function markBox(name, message) {
    if (marked && marked !== name) curator.set(BOXES[marked], { error: null });
    if ((marked = name)) curator.set(BOXES[name], { error: message });
  }

  function reveal() {
    const asked = list;
    asked?.reveal().catch((error) => asked.report(error));
  }

  function whyEmpty(advice) {
    const address = curator.address();
    if (FILTERS.some((name) => address.has(name))) return "No line matches. Remove a filter, or widen the time.";
    if (curator.page() === "search") return "No log line has this either.";
    if (address.has("id") || address.has("of")) return advice || "No log line belongs to this.";
    return "There are no log lines yet. The start page says how to send some.";
  }

  function select({ id, activity }) {
    const event = curator.address().get("event") === String(id) ? null : String(id);
    const selects = event && activity && curator.page() === "lineage";
    curator.change({ event, at: null, ...(selects && { sel: activity, edge: null, fold: null }) });
  }

  async function prepareGrid() {
    const grid = await dash_ag_grid.getApiAsync("grid");
    grid.addEventListener("cellClicked", ({ data }) => {
      if (data && getSelection().isCollapsed) select(data);
    });
    grid.addEventListener("cellKeyDown", ({ data, event }) => {
      if (data && event.key === "Enter") select(data);
    });
    grid.addEventListener("gridSizeChanged", () => list?.chooseColumns());
    // The arrow keys move within the list, so let Tab leave it.
    grid.setGridOption("tabToNextCell", () => false);
    return grid;
  }

  curator.watch(
    (address) => String(curator.pick(PARAMETERS, address)),
    async (query) => {
      const grid = await (ready ??= prepareGrid());
      list?.stop.abort();
      const isSameSubject = list && subjectOf(list.query) === subjectOf(query);
      list = new List(grid, query, isSameSubject ? (list.first ?? list.earlierRows) : undefined);
      list.clear();
      // Wait for a search's result: a single match opens its lineage, so the log need not be read.
      const isSettled = curator.page() !== "search" || searched === curator.address().get("q");
      if (!["start", "answer"].includes(curator.page()) && isSettled) list.open();
    },
  );

  curator.listLinesFound = () => {
    searched = curator.address().get("q");
    if (list && !list.isOpen) list.open();
  };

  curator.watch(
    (address) => String(curator.pick(["event", "sel", "at"], address)),
    (_, address) => {
      curator.set("jump", { value: address.get("at") ?? "" });
      for (const row of list?.grid.getRenderedNodes() ?? []) if (row.data) row.updateData(row.data);
      if (marked === "jump_to") markBox();
      reveal();
    },
  );

  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && !target.matches("input")) curator.change({ event: null });
    if (key !== "Enter" || target.id !== "jump") return;
    const at = list.dated(target.value.trim());
    if (at === curator.address().get("at")) reveal();
    curator.change({ at, event: null, live: null });
  });

  // The link is made as it is used, so that it has a filter that was typed a moment ago.
  for (const type of ["click", "auxclick", "contextmenu"]) {
    document.addEventListener(type, ({ target }) => {
      if (target.matches(".logs .bar [download]")) target.search = list.shown();
    });
  }

  curator.actions.patterns = () => {
    curator.go(`view=patterns&${curator.pick(["q", ...LINEAGE, ...FILTERS])}`);
  };

  curator.actions.viewer = () => {
    const address = curator.pick(["q", ...LINEAGE, "live", "event", ...FILTERS]);
    curator.go(`view=logs&${address}`);
  };
}
