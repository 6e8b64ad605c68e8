// How a job's forecast of its whole cost has changed, beside what it has spent.

import { get } from "../api.js";
import { byId, patch, svg } from "../dom.js";
import { compact, duration } from "../format.js";
import { canvas, gridLine } from "../plots.js";

/** The most labelled lines across the chart. */
const MOST_LINES = 5;

/** @param {Moment[]} moments at least one, oldest first */
function draw(moments) {
  const parent = byId("forecast-plot");
  const label = "The forecast of the job’s total nodes over time, with its interval";
  const { chart, left, right, top, bottom: foot } = canvas(parent, 170, label);
  const points = moments.map((moment) => ({
    seconds: Date.parse(moment.time) / 1000,
    spent: moment.nodes,
    total: moment.nodes + moment.nodes_left,
    low: moment.nodes + moment.nodes_left_low,
    high: moment.nodes + moment.nodes_left_high,
  }));
  const times = points.map(({ seconds }) => seconds);
  const [bottom, start] = [foot - 14, Math.min(...times)];
  const span = Math.max(...times) - start;
  const least = Math.floor(Math.log10(Math.max(1, Math.min(...points.map(({ low }) => low)))));
  const decades = Math.ceil(Math.log10(Math.max(...points.map(({ high }) => high), 1))) - least;
  const stride = Math.max(1, Math.ceil(decades / (MOST_LINES - 1)));
  const lines = Math.max(1, Math.ceil(decades / stride));
  const y = (/** @type {number} */ nodes) =>
    bottom - ((bottom - top) * Math.max(0, Math.log10(nodes) - least)) / (lines * stride);
  /** A forecast holds until the next. @param {"spent" | "total" | "low" | "high"} field */
  const curve = (field) => {
    const x = (seconds = start) => left + ((right - left) * (seconds - start)) / (span || 1);
    return points.flatMap((point, index) => {
      const next = points[index + 1];
      return [x(point.seconds), next ? x(next.seconds) : right].map(
        (at) => `${at},${y(point[field])}`,
      );
    });
  };
  chart.append(
    svg("polygon", {
      class: "area",
      points: [...curve("high"), ...curve("low").reverse()].join(" "),
    }),
    ...Array.from({ length: lines + 1 }, (_, line) => 10 ** (least + line * stride)).flatMap(
      (nodes, line) => gridLine(left, right, y(nodes), compact(nodes), line === 0),
    ),
    svg("text", { x: left, y: foot + 2 }, "start"),
    svg("text", { x: right, y: foot + 2, "text-anchor": "end" }, `${duration(span)} later`),
    svg("polyline", { class: "guessed", fill: "none", points: curve("spent").join(" ") }),
    svg("polyline", { class: "proven", points: curve("total").join(" ") }),
  );
  patch(parent, chart);
}

export class HistoryView {
  /** The job that the user has asked for. @type {number | undefined} */
  chosen;
  /** The job that is shown until then. @type {number | undefined} */
  #usual;

  /** @param {Job[]} open the jobs that have not ended, of which it prefers the largest */
  async refresh(open) {
    const size = (/** @type {Job} */ job) => job.nodes + job.nodes_left;
    this.#usual = open.toSorted((a, b) => size(b) - size(a))[0]?.job ?? this.#usual;
    const job = this.chosen ?? this.#usual;
    /** @type {Moment[]} */
    const moments = job === undefined ? [] : await get(`jobs/${job}/history`);
    if (job !== (this.chosen ?? this.#usual)) return;
    const last = moments.at(-1);
    byId("forecast").hidden = !last;
    if (!last) return;
    const [total, low, high] = [last.nodes_left, last.nodes_left_low, last.nodes_left_high].map(
      (nodes) => compact(last.nodes + nodes),
    );
    const ratio = last.cost_ratio?.toPrecision(2);
    patch(byId("forecast-title"), `Forecast of job ${job}`);
    patch(
      byId("forecast-summary"),
      last.nodes_left > 0 ? `About ${total} nodes in all (${low} to ${high}).` : `${total} nodes.`,
      ratio && ` Finished parts took ${ratio} times their predicted cost.`,
    );
    draw(moments);
  }
}
