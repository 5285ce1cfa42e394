// Draws the plots that plots.py describes. Dash would take a component for every point.
{
  const PLOT_MARGIN = 7;

  function shape(tag, className, place, text) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries({ class: className, ...place })) made.setAttribute(name, value);
    if (text) made.append(text);
    return made;
  }

  const percent = (fraction) => `${fraction * 100}%`;

  // Each run has a column, in which it can be pointed at and, in a history, picked.
  function column(at, count, text) {
    const made = shape("rect", "run", { x: percent(at / count), width: percent(1 / count), height: "100%", "data-at": at });
    made.append(shape("title", "", {}, text));
    return made;
  }

  function plot({ points, ticks, marked }) {
    const x = (at) => percent((at + 0.5) / points.length);
    const y = (height) => `${PLOT_MARGIN + (1 - height) * (100 - 2 * PLOT_MARGIN)}%`;
    const [bands, lines, dots] = [[], [], []];
    let before;
    points.forEach((point, at) => {
      if (!point) return;
      const [value, low, high] = point.heights;
      const here = { x2: x(at), y2: y(value) };
      if (high !== null) {
        const height = `${(high - low) * (100 - 2 * PLOT_MARGIN)}%`;
        bands.push(shape("rect", "band", { x: percent(at / points.length), width: percent(1 / points.length), y: y(high), height }));
      }
      if (before) lines.push(shape("line", "line", { x1: before.x2, y1: before.y2, ...here }));
      const isOdd = point.unusual || at === marked;
      const r = (isOdd ? 2 : 0) + (points.length > 40 ? 2 : 3);
      dots.push(shape("circle", `dot ${isOdd ? "odd" : ""} ${at === marked ? "marked" : ""}`, { cx: x(at), cy: y(value), r }));
      before = here;
    });
    const scale = ticks.flatMap(([height, text]) => [
      shape("line", "rule", { x1: 0, x2: "100%", y1: y(height), y2: y(height) }),
      shape("text", "tick", { x: -6, y: y(height) }, text),
    ]);
    const columns = points.map((point, at) => column(at, points.length, point?.text));
    return [...bands, ...scale, ...lines, ...dots, ...columns];
  }

  // A row of signs, one for each run: how it ended, or what changed at it.
  function marks(runs) {
    return runs.flatMap((mark, at) => [
      ...(mark ? [shape("text", `sign ${mark.tone}`, { x: percent((at + 0.5) / runs.length), y: "50%" }, mark.sign)] : []),
      column(at, runs.length, mark?.text),
    ]);
  }

  const drawn = new WeakMap();

  curator.afterRender.push(() => {
    for (const holder of document.querySelectorAll("[data-draw]")) {
      const { draw, values } = holder.dataset;
      if (drawn.get(holder) === values) continue;
      drawn.set(holder, values);
      const picture = shape("svg", "", {});
      picture.append(...{ plot, marks }[draw](JSON.parse(values)));
      holder.replaceChildren(picture);
    }
  });
}
