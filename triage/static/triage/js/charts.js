// Draws each {% chart %}. Plotly is large, so only pages that have a chart load it.
(() => {
  const charts = [...document.querySelectorAll(".chart[data-figure]")];
  if (!charts.length) return;

  // A figure may give any colour as "var(--name)", which Plotly cannot read for itself.
  function resolved(colour) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = colour;
    const value = getComputedStyle(probe).color;
    probe.remove();
    return value;
  }
  const themed = (json) => JSON.parse(json, (_, value) => (/^var\(--[\w-]+\)$/.test(value) ? resolved(value) : value));

  const axis = { gridcolor: "var(--line)", linecolor: "var(--line-strong)", zeroline: false, automargin: true, fixedrange: true };
  const defaults = JSON.stringify({
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "var(--muted)" },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 8, r: 8, t: 8, b: 8 },
    xaxis: { ...axis, showgrid: false, showline: true },
    yaxis: { ...axis, ticklabelstandoff: 6 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: "var(--surface)", bordercolor: "var(--line-strong)", font: { color: "var(--text)" }, align: "left" },
    bargap: 0.25,
  });

  function draw(chart) {
    const { data, layout } = themed(chart.dataset.figure);
    const template = { layout: themed(defaults) };
    return Plotly.react(chart, data, { ...layout, template }, { displayModeBar: false, responsive: true });
  }

  // A trace's `meta.urls` says what each of its points opens. A click above a stack opens its whole column.
  function urlAt(chart, points, x, y) {
    const urlOf = (trace, index) => chart.data[trace].meta?.urls?.[index];
    for (const shape of chart.querySelectorAll(".barlayer .point")) {
      const box = shape.getBoundingClientRect();
      if (x < box.left || x > box.right || y < box.top || y > box.bottom) continue;
      const url = urlOf(shape.closest(".trace").__data__[0].trace.index, shape.__data__.i);
      if (url) return url;
    }
    return points.map((point) => urlOf(point.curveNumber, point.pointIndex)).find(Boolean);
  }

  function followClicks(chart) {
    chart.on("plotly_click", ({ points, event }) => {
      const { clientX, clientY } = event.changedTouches?.[0] ?? event;
      const url = urlAt(chart, points, clientX, clientY);
      if (url) event.ctrlKey || event.metaKey ? open(url) : location.assign(url);
    });
  }

  const plotly = document.createElement("script");
  plotly.src = document.currentScript.dataset.plotly;
  plotly.onload = () => {
    for (const chart of charts) draw(chart).then(followClicks);
    document.addEventListener("themechange", () => charts.forEach(draw));
  };
  document.head.append(plotly);
})();
