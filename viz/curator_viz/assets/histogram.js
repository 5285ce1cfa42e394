// A histogram of events over time, stacked by level. Dragging across it narrows the time range.
{
  const LEVELS = ["CRITICAL", "ERROR", "WARNING", "INFO", "DEBUG", "TRACE", "NONE"];
  const { element } = curator;
  const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);
  const named = (level) => (level === "NONE" ? "no level" : level.toLowerCase());

  curator.drawHistogram = (buckets) => {
    const holder = document.getElementById("histogram");
    if (!buckets.length) return holder.replaceChildren();
    // Live must not take the bars from under a drag.
    if (holder.querySelector(".brushed")) return;
    const tallest = Math.max(1, ...buckets.map(({ counts }) => sum(counts)));
    const bars = element("div", "bars", ...buckets.map((bucket) => bar(bucket, tallest)));
    bars.onpointerdown = (event) => brush(event, bars, buckets);
    holder.replaceChildren(bars, axis(buckets));
  };

  function bar({ label, end, counts, hasStrays }, tallest) {
    const levels = LEVELS.filter((level) => counts[level]);
    const parts = levels.map((level) => {
      const part = element("div", `fill ${level}`);
      part.style.height = `${(100 * counts[level]) / tallest}%`;
      return part;
    });
    const lines = levels.map((level) => `${counts[level].toLocaleString("en")} ${named(level)}`);
    const title = [hasStrays ? `${label} to ${end}` : label, ...lines].join("\n");
    return Object.assign(element("div", hasStrays ? "column strays" : "column", ...parts), { title });
  }

  function axis(buckets) {
    const keys = LEVELS.flatMap((level) => {
      const count = buckets.reduce((total, { counts }) => total + (counts[level] ?? 0), 0);
      const text = `${count.toLocaleString("en")} ${named(level)}`;
      return count ? [element("span", "", element("i", `fill ${level}`), text)] : [];
    });
    const even = buckets.filter(({ hasStrays }) => !hasStrays);
    let [first, last] = [even[0].label, even.at(-1).end].map((label) => label.replace(/\.000$/, ""));
    if (buckets[0].hasStrays) first = `${sum(buckets[0].counts)} much earlier · ${first}`;
    if (buckets.at(-1).hasStrays) last = `${last} · ${sum(buckets.at(-1).counts)} much later`;
    const middle = element("span", "row", ...keys, "Drag to narrow the time");
    return element("div", "axis", element("span", "", first), middle, element("span", "", last));
  }

  function brush(down, bars, buckets) {
    if (down.button) return;
    const { left, width } = bars.getBoundingClientRect();
    const last = buckets.length - 1;
    const at = ({ clientX }) => Math.max(0, Math.min(last, Math.floor(((clientX - left) / width) * (last + 1))));
    const ends = (event) => [at(down), at(event)].sort((a, b) => a - b);
    bars.setPointerCapture(down.pointerId);
    bars.onpointermove = (event) => {
      const [from, to] = ends(event);
      [...bars.children].forEach((each, n) => each.classList.toggle("brushed", from <= n && n <= to));
    };
    bars.onpointermove(down);
    bars.onlostpointercapture = () => {
      bars.onpointermove = bars.onpointerup = null;
      for (const each of bars.children) each.classList.remove("brushed");
    };
    bars.onpointerup = (event) => {
      const [from, to] = ends(event);
      curator.change({ since: buckets[from].since, until: buckets[to].until, live: null, at: null });
    };
  }
}
