// What the charts share.

import { html, svg } from "./dom.js";

/**
 * An empty chart as wide as `parent`, and the edges of its plotting area.
 * @param {HTMLElement} parent
 * @param {number} height
 * @param {string} label
 */
export function canvas(parent, height, label) {
  const width = Math.max(parent.clientWidth, 200);
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
  return { chart, left: 38, right: width - 6, top: 6, bottom: height - 6 };
}

/**
 * @param {number} x1
 * @param {number} x2
 * @param {number} y
 * @param {string} label
 * @param {boolean} isAxis
 */
export function gridLine(x1, x2, y, label, isAxis) {
  return [
    svg("line", { class: isAxis ? "axis" : "grid", x1, x2, y1: y, y2: y }),
    svg("text", { x: x1 - 7, y: y + 4, "text-anchor": "end" }, label),
  ];
}

/** A bar of which `share` is filled. @param {number} share */
export function gauge(share) {
  const percent = Math.round(1000 * share) / 10;
  const attributes = { class: "gauge", role: "progressbar", "aria-valuenow": percent };
  return html("div", attributes, html("i", { style: `width: ${percent}%` }));
}
