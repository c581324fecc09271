// The small charts of diagnostics and accuracy.

function chart(id, traces, across, up, shapes = [], upward = {}) {
  const axis = (text) => ({ title: { text }, gridcolor: "#eef1f4", zerolinecolor: "#c3cbd4", rangemode: "tozero" });
  draw(id, traces, { xaxis: axis(across), yaxis: { ...axis(up), ...upward }, shapes, bargap: 0.08 });
}

const curve = (points, shape) => ({ ...points, mode: "lines", line: { color: colours.activates, shape } });
const guide = (ends, text) => ({
  type: "line",
  line: { color: GREY, dash: "dash", width: 1 },
  label: { text, font: { color: GREY }, yanchor: "bottom" },
  ...ends,
});

const shares = data.explained.filter((share) => share !== null);
if (shares.length) {
  const bars = { type: "histogram", x: shares, xbins: { size: 0.05 }, marker: { color: colours.activates } };
  chart("explained", [bars], "share of variance explained", "targets");
}
if (data.discoveries) {
  const cut = { x0: data.fdr, x1: data.fdr, yref: "paper", y0: 0, y1: 1 };
  const shapes = data.fdr ? [guide(cut, "")] : [];
  // High rates let in thousands of edges, which would flatten the part that matters.
  const upward = data.discoveries.y.at(-1) > 200 ? { type: "log", dtick: 1 } : {};
  chart("discoveries", [curve(data.discoveries, "hv")], "false discovery rate", "edges selected", shapes, upward);
}
if (data.accuracy) {
  const { precision, roc, chance } = data.accuracy;
  const level = guide({ x0: 0, x1: 1, y0: chance, y1: chance }, "chance");
  chart("precision", [curve(precision, "vh")], "recall", "precision", [level]);
  const diagonal = guide({ x0: 0, x1: 1, y0: 0, y1: 1 }, "chance");
  chart("roc", [curve(roc, "linear")], "false positive rate", "true positive rate", [diagonal]);
}
