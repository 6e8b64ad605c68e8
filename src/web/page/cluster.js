// The cluster view: jobs, their bounds, workers and speed, asked for every second.

import { get } from "./api.js";
import { byId, html, notify, refill } from "./dom.js";
import { compact, duration, signed, squares, verdict } from "./format.js";
import { gauge, plotSpeed } from "./plots.js";

const PERIOD_MILLISECONDS = 1000;
const MOST_SAMPLES = 900;

/** @type {{seconds: number, speed: number}[]} */
const samples = [];

/**
 * For each job, the position that it is at, and the stage of the job when that was asked.
 * @type {Map<number, {stage: string, known: Known | undefined}>}
 */
const subjects = new Map();

/** @param {Job} job */
async function learnSubject(job) {
  const stage = `${job.state} ${job.answered}`;
  if (subjects.get(job.job)?.stage === stage) return;
  /** @type {{results: Known[]}} */
  const { results } = await get(`jobs/${job.job}`, { limit: 1 });
  subjects.set(job.job, { stage, known: results[0] });
}

/**
 * How far `job` has come, in words and as a bar: the share of a list that is answered, or the
 * scores that one position may still have.
 * @param {Job} job
 * @param {Known | undefined} known
 */
function progress(job, known) {
  if (job.positions > 1) {
    const words = html("span", {}, `${job.answered} of ${job.positions} answered`);
    return { words, bar: gauge("answered", 0, job.answered / job.positions) };
  }
  const highest = known ? squares(known) : 64;
  const lower = job.lower ?? known?.lower ?? -highest;
  const upper = job.upper ?? known?.upper ?? highest;
  /** @param {number} discs */
  const share = (discs) => 0.5 + discs / (2 * highest);
  const likely = job.likely === null ? undefined : share(job.likely);
  const bar = gauge(lower === upper ? "answered" : "open", share(lower), share(upper), likely);
  if (known && job.answered)
    return { words: html("span", { class: "result" }, verdict(known)), bar };
  const guess = job.likely === null ? "" : `, probably ${signed(job.likely)}`;
  const range = `from ${signed(lower)} to ${signed(upper)}${guess}`;
  return { words: html("span", { class: "bounds" }, range), bar };
}

/** @param {Job} job */
function describeJob(job) {
  const known = subjects.get(job.job)?.known;
  const { words, bar } = progress(job, known);
  const state = html("span", { class: `state ${job.state}` }, job.state);
  const title = html("p", {}, html("b", {}, `Job ${job.job}`), state, words);
  const effort = html(
    "p",
    { class: "quiet" },
    `${compact(job.units)} units, ${compact(job.nodes)} nodes`,
  );
  if (known) {
    const href = `?${new URLSearchParams({ q: known.position })}#board`;
    effort.append(
      html("a", { href }, job.positions > 1 ? "Open its first position" : "Open the position"),
    );
  }
  const failure = job.error ? html("p", { class: "failure" }, job.error) : "";
  return html("article", { class: "job" }, title, bar, effort, failure);
}

/** @param {ClusterStatus["workers"][number]} worker */
function describeWorker({ name, build, threads, leased, units, nodes_per_second: speed }) {
  const figures = [threads, leased, units, speed].map((count) => html("td", {}, compact(count)));
  return html(
    "tr",
    {},
    html("td", {}, html("bdi", {}, name), html("small", {}, build)),
    ...figures,
  );
}

async function refresh() {
  /** @type {ClusterStatus} */
  const status = await get("status");
  samples.push({ seconds: performance.now() / 1000, speed: status.nodes_per_second });
  samples.splice(0, samples.length - MOST_SAMPLES);
  if (byId("cluster").hidden) return;

  /** @type {Job[]} */
  const recent = await get("jobs", { watch: "true" });
  const jobs = [...new Map([...status.jobs, ...recent].map((job) => [job.job, job])).values()];
  /** @param {Job} job */
  const isRunning = (job) => Number(job.state === "running");
  jobs.sort((a, b) => isRunning(b) - isRunning(a) || b.job - a.job);
  await Promise.allSettled(jobs.map(learnSubject));

  byId("worker-count").textContent = compact(status.workers.length);
  byId("speed").textContent = compact(status.nodes_per_second);
  byId("units").textContent = `${compact(status.units.leased)} / ${compact(status.units.ready)}`;
  byId("time-left").textContent =
    status.seconds_left === null ? "–" : duration(status.seconds_left);
  refill(
    byId("jobs"),
    jobs.length ? jobs.map(describeJob) : [html("p", { class: "quiet" }, "None yet.")],
  );
  refill(byId("workers"), status.workers.map(describeWorker));
  plotSpeed(byId("speed-plot"), samples);
}

/** Keeps the view up to date. When the server goes, what it last said stays on show. */
export async function watchCluster() {
  const view = byId("cluster").classList;
  for (;;) {
    try {
      await refresh();
      view.remove("stale");
    } catch (error) {
      if (!view.contains("stale")) notify(error);
      view.add("stale");
    }
    await new Promise((wake) => setTimeout(wake, PERIOD_MILLISECONDS));
  }
}
