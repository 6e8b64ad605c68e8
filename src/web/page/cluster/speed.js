// The cluster's speed since the page was opened.

import { byId, patch, svg } from "../dom.js";
import { compact, duration } from "../format.js";
import { canvas, gridLine } from "../plots.js";

const SPAN_SECONDS = 900;

/** Nothing is known of the speed between two samples that are further apart than this. */
const GAP_SECONDS = 4;

/** Unbroken runs of samples, oldest first. @type {{seconds: number, speed: number}[][]} */
let runs = [];

/**
 * Adds a sample, or with none, ends the run because the server did not answer.
 * @param {number} [speed]
 */
export function addSample(speed) {
  const [seconds, last] = [performance.now() / 1000, runs.at(-1)?.at(-1)];
  runs = runs.map((run) => run.filter((sample) => seconds - sample.seconds < SPAN_SECONDS));
  if (speed === undefined || runs.length === 0 || (last && seconds - last.seconds > GAP_SECONDS)) {
    runs = [...runs.filter((run) => run.length > 0), []];
  }
  if (speed !== undefined) runs.at(-1)?.push({ seconds, speed });
}

export function drawSpeed() {
  const parent = byId("speed-plot");
  const { chart, left, right, top, bottom: foot } = canvas(parent, 150, "Nodes a second over time");
  const [bottom, now, samples] = [foot - 14, performance.now() / 1000, runs.flat()];
  const span = Math.max(30, now - (samples[0]?.seconds ?? now));
  const peak = Math.max(10, ...samples.map(({ speed }) => speed));
  const unit = 2 * 10 ** Math.floor(Math.log10(peak / 2));
  const most = Math.ceil(peak / unit) * unit;
  const x = (seconds = now) => right - ((right - left) * (now - seconds)) / span;
  const y = (/** @type {number} */ speed) => bottom - ((bottom - top) * speed) / most;
  const curves = runs.flatMap((run) => {
    const points = run.map(({ seconds, speed }) => `${x(seconds)},${y(speed)}`).join(" ");
    const area = `${x(run[0]?.seconds)},${bottom} ${points} ${x(run.at(-1)?.seconds)},${bottom}`;
    const line = svg("polyline", { class: "proven", points });
    return points ? [svg("polygon", { class: "area", points: area }), line] : [];
  });
  chart.append(
    ...[0, most / 2, most].flatMap((speed) =>
      gridLine(left, right, y(speed), compact(speed), !speed),
    ),
    svg("text", { x: left, y: foot + 2 }, `${duration(span)} ago`),
    svg("text", { x: right, y: foot + 2, "text-anchor": "end" }, "now"),
    ...curves,
  );
  patch(parent, chart);
}
