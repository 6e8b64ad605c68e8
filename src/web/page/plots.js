// What the charts share, and the small ones of the cluster view.

import { html, svg } from "./dom.js";
import { compact, duration } from "./format.js";

/**
 * An empty chart that fills `parent`, and the edges of its plotting area.
 * @param {HTMLElement} parent
 * @param {number} height
 * @param {string} label
 */
export function canvas(parent, height, label) {
  const width = Math.max(parent.clientWidth, 200);
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
  parent.replaceChildren(chart);
  return { chart, left: 40, right: width - 6, top: 6, bottom: height - 6 };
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

/**
 * @param {HTMLElement} parent
 * @param {{seconds: number, speed: number}[]} samples oldest first
 */
export function plotSpeed(parent, samples) {
  const { chart, left, right, top, bottom: foot } = canvas(parent, 170, "Nodes a second over time");
  const [bottom, now] = [foot - 14, samples.at(-1)?.seconds ?? 0];
  const span = Math.max(30, now - (samples[0]?.seconds ?? 0));
  const peak = Math.max(10, ...samples.map(({ speed }) => speed));
  const unit = 2 * 10 ** Math.floor(Math.log10(peak / 2));
  const most = Math.ceil(peak / unit) * unit;
  /** @param {number} speed */
  const y = (speed) => bottom - ((bottom - top) * speed) / most;
  const xs = samples.map(({ seconds }) => right - ((right - left) * (now - seconds)) / span);
  const points = samples.map(({ speed }, index) => `${xs[index]},${y(speed)}`).join(" ");
  chart.append(
    ...[0, most / 2, most].flatMap((speed) =>
      gridLine(left, right, y(speed), compact(speed), speed === 0),
    ),
    svg("polygon", {
      class: "area",
      points: `${xs[0] ?? right},${bottom} ${points} ${right},${bottom}`,
    }),
    svg("polyline", { class: "proven", points }),
    svg("text", { x: left, y: foot + 2 }, `${duration(span)} ago`),
    svg("text", { x: right, y: foot + 2, "text-anchor": "end" }, "now"),
  );
}

/**
 * A bar that is filled from `from` to `to`, with a tick at `likely`. All are shares of its length.
 * @param {"answered" | "open"} filling
 * @param {number} from
 * @param {number} to
 * @param {number} [likely]
 */
export function gauge(filling, from, to, likely) {
  /** @type {(kind: string, start: number, end: number) => HTMLElement} */
  const part = (kind, start, end) => {
    const element = html("i", { class: kind });
    element.style.setProperty("--from", `${100 * start}%`);
    element.style.setProperty("--to", `${100 * end}%`);
    return element;
  };
  const tick = likely === undefined ? "" : part("likely", likely, likely);
  return html("div", { class: "gauge", "aria-hidden": "true" }, part(filling, from, to), tick);
}
