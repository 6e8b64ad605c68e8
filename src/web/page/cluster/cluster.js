// The cluster view: jobs, workers and speed. When the server goes, what it last said stays on show.

import { get } from "../api.js";
import { byId, html, onClick, patch, sentence } from "../dom.js";
import { compact, duration, rangeLeft } from "../format.js";
import { HistoryView } from "./history.js";
import { JobList } from "./jobs.js";
import { addSample, drawSpeed } from "./speed.js";

/**
 * @param {ClusterWorker} worker
 * @param {"" | "silent" | "lost"} trouble
 */
function describe(worker, trouble) {
  const { name, build, threads, leased, units, nodes_per_second: speed } = worker;
  const silence = `${trouble}: no word for ${duration(Math.round(worker.seconds_silent))}`;
  const figures = [threads, leased, units, trouble ? undefined : speed];
  return html(
    "tr",
    { class: trouble },
    html("td", {}, html("bdi", {}, name), html("small", {}, trouble ? silence : build)),
    ...figures.map((figure) => html("td", {}, figure === undefined ? "–" : compact(figure))),
  );
}

/** @param {ClusterStatus} status */
function draw(status) {
  const { workers, lost, units, nodes_per_second: speed, seconds_left: left } = status;
  const silent = workers.filter(({ silent }) => silent).length;
  const missing = [silent && `${silent} silent`, lost.length && `${lost.length} lost`];
  patch(byId("worker-count"), compact(workers.length - silent));
  patch(byId("missing"), missing.filter(Boolean).join(", "));
  patch(byId("speed"), compact(speed));
  patch(byId("units"), `${compact(units.leased)} / ${compact(units.ready)}`);
  patch(byId("nodes-left"), status.nodes_left > 0 ? compact(status.nodes_left) : "–");
  patch(byId("nodes-range"), status.nodes_left > 0 && rangeLeft(status));
  patch(byId("time-left"), left === null ? "–" : duration(left));
  patch(
    byId("workers"),
    ...workers.map((worker) => describe(worker, worker.silent ? "silent" : "")),
    ...lost.map((worker) => describe(worker, "lost")),
  );
}

export class ClusterView {
  #jobs = new JobList(() => this.refresh());
  #history = new HistoryView();

  constructor() {
    onClick("history", async (job) => {
      this.#history.chosen = Number(job);
      await this.refresh();
      byId("forecast").scrollIntoView({ block: "nearest" });
    });
  }

  /** It samples the speed even while it is not on show. With `isLast`, it does all else too. */
  async refresh(isLast = false) {
    try {
      /** @type {ClusterStatus} */
      const status = await get("status").catch((error) => {
        addSample();
        throw error;
      });
      addSample(status.nodes_per_second);
      if (byId("cluster").hidden && !isLast) return;
      draw(status);
      await this.#jobs.refresh(status.jobs);
      await this.#history.refresh(status.jobs);
      patch(byId("cluster-error"));
    } catch (error) {
      // The banner tells of a server that says nothing at all.
      patch(byId("cluster-error"), error instanceof Error && !!error.cause && sentence(error));
    }
    drawSpeed();
  }
}
