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

  const plotly = document.createElement("script");
  plotly.src = document.currentScript.dataset.plotly;
  plotly.onload = () => {
    charts.forEach(draw);
    document.addEventListener("themechange", () => charts.forEach(draw));
  };
  document.head.append(plotly);
})();
