// The list of jobs: one page of them, below those that are open or were while it was watched.

import { get } from "../api.js";
import { button, byId, html, patch, sentence } from "../dom.js";
import { compact, duration, plural, rangeLeft, sides, signed, standing } from "../format.js";
import { count, widthOf } from "../game/rules.js";
import { gauge } from "../plots.js";

const PAGE = 20;

/** The most jobs that stay above the page after they have ended. */
const MOST_KEPT = 10;

/** @param {Job} job */
function isOpen({ state }) {
  return state === "running" || state === "paused";
}

/** What is asked, and of whom. @param {Job} job */
function question({ question, positions, answered, visitor }) {
  if (!question) return "";
  const { position, goal, all_moves, line, id } = question;
  const width = widthOf(position);
  const extras = [all_moves && "for every move", line && "with a perfect line"].filter(Boolean);
  const which = positions > 1 ? `${answered} of ${positions} answered. Entry ${id}: ` : "";
  const board = `${width}×${width}, ${count(position, "-")} empty`;
  if (visitor) return `A visitor’s Solve: ${sides(position)[0]} to move (${board})`;
  return `${which}${sides(position)[0]} to move (${board}): ${[goal, ...extras].join(", ")}`;
}

/** What is proven of the job's entry, as the database has it now. @param {Job} job */
function outcome({ entry, state, likely, positions, question, visitor }) {
  if (!entry) return "";
  if (entry.error) return sentence(entry.error);
  const notes = [
    !entry.settled &&
      likely !== null &&
      `probably ${signed(likely)} for ${sides(entry.position)[0]}`,
    entry.imported && "rests on imported values",
    !entry.settled && state === "done" && "its answer has been withdrawn",
  ];
  const which = positions > 1 && question && !visitor ? `Entry ${question.id}: ` : "";
  return which + [standing(entry), ...notes].filter(Boolean).join(" · ");
}

/** @param {Job} job */
function effort(job) {
  const { state, workers, nodes_per_second: speed, seconds_left: left } = job;
  const toGo = job.nodes_left > 0 ? `, ${compact(job.nodes_left)} to go (${rangeLeft(job)})` : "";
  const spent = `${plural(job.units, "unit")}, ${compact(job.nodes)} nodes${toGo}`;
  if (state !== "running") return job.out_of_budget ? `${spent} · its budget ran out` : spent;
  const parts = [spent, plural(workers, "worker"), speed > 0 && `${compact(speed)} nodes/s`];
  return [...parts, left !== null && `roughly ${duration(left)} left`].filter(Boolean).join(" · ");
}

/** @param {Job} job */
function describe(job) {
  const asked = job.question;
  const query = `?${new URLSearchParams({ q: asked?.position ?? "" })}`;
  return html(
    "article",
    { class: "job", id: `job-${job.job}`, "data-key": job.job },
    html(
      "p",
      {},
      html("b", {}, `Job ${job.job}`),
      html("span", { class: `state ${job.state}` }, job.state),
      html("span", { class: "result" }, outcome(job)),
    ),
    html("p", { class: "question quiet" }, question(job)),
    html("div", { hidden: !isOpen(job) }, gauge(job.progress)),
    html("p", { class: "waiting", hidden: !job.waiting }, sentence(job.waiting_reason ?? "")),
    html(
      "p",
      { class: "quiet" },
      html("span", { class: "effort" }, effort(job)),
      asked && html("a", { class: "to-board", href: query }, "Board"),
      asked && html("a", { href: `${query}#proof/${asked.alpha}/${asked.beta}` }, "Proof"),
      job.nodes + job.nodes_left > 0 &&
        button({ class: "inline", "data-history": job.job }, "Forecast"),
    ),
    job.error && html("p", { class: "failure" }, job.error),
  );
}

export class JobList {
  /** The page holds the jobs below this number, or else the newest. @type {number | undefined} */
  #before;
  /** Jobs that were seen open after newer ones had come: the long ones. @type {number[]} */
  #kept = [];
  #newest = 0;
  #oldestShown = 0;

  /** @param {() => unknown} refresh */
  constructor(refresh) {
    const turn = (/** @type {() => number} */ before) => () => {
      this.#before = before() > this.#newest ? undefined : before();
      refresh();
    };
    byId("older").onclick = turn(() => this.#oldestShown);
    byId("newer").onclick = turn(() => (this.#before ?? Infinity) + PAGE);
  }

  /** @param {Job[]} open the jobs that have not ended */
  async refresh(open) {
    const [before, ids] = [this.#before, open.map(({ job }) => job)];
    const ended = this.#kept.filter((id) => !ids.includes(id)).slice(0, MOST_KEPT);
    const also = [...ids.slice(0, PAGE), ...ended];
    const fields = { entries: true, also: also.join(), ...(before && { before }) };
    /** @type {Job[]} */
    const jobs = await get("jobs", fields);
    if (before !== this.#before) return;
    this.#newest = Math.max(this.#newest, ...jobs.map(({ job }) => job));
    this.#kept = [...ids.filter((id) => id < this.#newest), ...ended];
    this.#oldestShown = Math.max(1, (before ?? this.#newest + 1) - PAGE);

    const rank = (/** @type {Job} */ job) => (isOpen(job) ? 2 : Number(also.includes(job.job)));
    jobs.sort((a, b) => rank(b) - rank(a) || b.job - a.job);
    const none = jobs.length === 0 && html("p", { class: "quiet" }, "None yet.");
    patch(byId("jobs"), ...jobs.map(describe), none);
    byId("older").hidden = this.#oldestShown === 1;
    byId("newer").hidden = before === undefined;
  }
}
