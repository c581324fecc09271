"use strict";
// What the other scripts share. Text from the result reaches the page only through textContent,
// and reaches Plotly, which reads some HTML in its labels, only through plotText.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { genes, colours, legend } = data;
const INK = "#1f2933";
const GREY = "#7b8794";
const count = (number) => number.toLocaleString("en");
const plotText = (text) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

function rowsOf(columns) {
  const values = Object.entries(columns).map(([name, column]) => [
    name,
    column.codes ? column.codes.map((code) => column.labels[code] ?? null) : column,
  ]);
  return values[0][1].map((_, row) => Object.fromEntries(values.map(([k, v]) => [k, v[row]])));
}

function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(key(row))) groups.set(key(row), []);
    groups.get(key(row)).push(row);
  }
  return groups;
}

const edges = rowsOf(data.edges);
const sets = [...groupBy(rowsOf(data.sets), (member) => member.set).values()];
const signs = { activates: "→", represses: "⊣", regulates: "→", associates: "↔" };
const edgeName = (edge) => `${genes[edge.regulator]} ${signs[edge.kind]} ${genes[edge.target]}`;

function onChoose(element, action) {
  element.tabIndex = 0;
  element.onclick = action;
  element.onkeydown = (event) => event.key === "Enter" && action();
}

function draw(id, traces, layout, buttons = []) {
  byId(id).hidden = false;
  const font = { family: "system-ui, sans-serif", size: 12, color: INK };
  const margin = { l: 55, r: 10, t: 28, b: 45 };
  return Plotly.react(id, traces, { font, margin, showlegend: false, ...layout }, {
    responsive: true,
    displaylogo: false,
    showTips: false,
    modeBarButtons: [[...buttons, "resetScale2d", "toImage"]],
  });
}
