// Zooms, pans and selects in the drawing. The server places the nodes, so nothing here moves one.
{
  const READABLE_ZOOM = 0.55;
  const MARGIN = 24;
  // The tools and the legend float on the drawing, and take this much of it.
  const TOOLS_HEIGHT = 44;
  const UNSELECTED = { sel: null, of: null, scope: null, edge: null, fold: null, event: null, node: null, listed: null };
  let cy, chosen, framed;
  let route = [];
  // Whether the user has moved the drawing since it was framed.
  let isMoved = false;

  // Cytoscape stores its instance on the container. dash-cytoscape offers no other way to reach it.
  curator.listeners.push(() => {
    if (cy) return;
    cy = document.getElementById("graph")._cyreg.cy;
    cy.on("layoutstop", frame);
    cy.on("tap", ({ target }) => curator.change(selection(target)));
    cy.on("mouseover", "node, edge", ({ target }) => point(target, true));
    cy.on("mouseout", "node, edge", ({ target }) => point(target, false));
    cy.on("dragpan scrollzoom pinchzoom", () => (isMoved = true));
    new ResizeObserver(reframe).observe(cy.container());
  });

  function selection(target) {
    if (target === cy) return UNSELECTED;
    const { id, vertex, edge, from, changes } = target.data();
    if (curator.page() === "start") return { ...UNSELECTED, ...changes };
    if (edge) return { ...UNSELECTED, sel: from, edge };
    return { ...UNSELECTED, ...(vertex ? { sel: vertex, of: vertex, scope: "own" } : { fold: id }) };
  }

  function point(target, isOver) {
    target.toggleClass("pointed", isOver);
    cy.container().style.cursor = isOver ? "pointer" : "";
    cy.container().title = (isOver && target.data("hint")) || "";
  }

  // Fits the whole drawing if it stays readable, or else zooms in on the selection or the start.
  function frame() {
    cy.resize();
    // A drawing that is read again stays where the user has put it, unless it has other nodes.
    const keys = String(cy.nodes().map((node) => node.id()).sort());
    if (cy.width() && keys && keys !== framed) {
      [framed, isMoved] = [keys, false];
      fit();
      const wanted = [cy.getElementById(chosen), cy.getElementById(route[0]), ...["[?isStart]", '[tone="bad"]', '[tone="odd"]', "node"].map((each) => cy.$(each))];
      const focus = wanted.find((each) => each.nonempty());
      if (cy.zoom() < READABLE_ZOOM && focus) frameAround(focus[0]);
    }
    curator.choose(chosen, route);
  }

  function reframe() {
    framed = null;
    frame();
  }

  function fit() {
    const { w, h } = cy.elements().boundingBox();
    cy.zoom(Math.min((cy.width() - 2 * MARGIN) / w, (cy.height() - 2 * TOOLS_HEIGHT) / h, 1.1)).center();
  }

  function frameAround(focus) {
    cy.zoom(0.75).center(focus);
    const box = cy.elements().renderedBoundingBox();
    const shift = (low, high, room, margin) => {
      if (high - low < room - 2 * margin) return (room - low - high) / 2;
      return low > margin ? margin - low : Math.max(0, room - margin - high);
    };
    cy.panBy({ x: shift(box.x1, box.x2, cy.width(), MARGIN), y: shift(box.y1, box.y2, cy.height(), TOOLS_HEIGHT) });
  }

  // Gives the drawing the log list's space if the lineage has no lines, as when it was imported.
  curator.makeRoom = (isLarge) => document.documentElement.classList.toggle("no-lines", isLarge);

  function markRow() {
    for (const row of document.querySelectorAll("#table [data-key]")) {
      row.ariaSelected = row.dataset.key === chosen;
    }
  }
  curator.afterRender.push(markRow);

  // Marks the selected element, and the edges between the nodes that lead from a finding.
  curator.choose = (key, keys) => {
    // The findings come after the drawing. The first is brought into view, unless the user is busy.
    const isFirstRoute = keys.length > 1 && route.length === 0 && !key && !isMoved;
    [chosen, route] = [key, keys];
    if (isFirstRoute) return reframe();
    markRow();
    cy.elements().removeClass("chosen beside route");
    const nodes = route.map((each) => cy.getElementById(each));
    nodes.slice(1).forEach((node, at) => node.edgesWith(nodes[at]).addClass("route"));
    document.documentElement.classList.toggle("has-route", route.length > 1);
    const element = cy.getElementById(key).addClass("chosen");
    if (element.empty()) return;
    element.connectedEdges().addClass("beside");
    const { x1, x2, y1, y2 } = element.renderedBoundingBox();
    if (x2 < 0 || y2 < 0 || x1 > cy.width() || y1 > cy.height()) cy.center(element);
  };

  const zoomBy = (factor) => () =>
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });

  Object.assign(curator.actions, {
    fit,
    zoomIn: zoomBy(1.3),
    zoomOut: zoomBy(1 / 1.3),
    png() {
      const { w, h } = cy.elements().boundingBox();
      const bg = getComputedStyle(document.body).backgroundColor;
      // A browser refuses a canvas much larger than this.
      const scale = Math.min(2, 16000 / Math.max(w, h), Math.sqrt(1e8 / (w * h)));
      const href = URL.createObjectURL(cy.png({ full: true, bg, scale, output: "blob" }));
      Object.assign(document.createElement("a"), { href, download: curator.page() === "start" ? "map.png" : "lineage.png" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  });
}
