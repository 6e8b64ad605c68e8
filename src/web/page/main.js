// Starts the page, and shows the view and the game that the address names.

import { awaitEnd, get } from "./api.js";
import { ClusterView } from "./cluster/cluster.js";
import { ProofView } from "./cluster/proof.js";
import { connectToken, ended } from "./connection.js";
import { byId, onClick, sleep } from "./dom.js";
import { Study } from "./study/study.js";
import { BoardView } from "./study/view.js";

const VIEWS = ["explorer", "proof", "cluster"];

/**
 * Calls `task` again and again, with a pause after each call has ended, until the server has.
 * @param {number} milliseconds
 * @param {() => unknown} task
 */
async function repeat(milliseconds, task) {
  for (await sleep(milliseconds); byId("ended").hidden; await sleep(milliseconds)) await task();
}

/** Waits for a server that is down. One that refuses the token is left to the banner. */
async function learnInfo() {
  for (; ; await sleep(2000)) {
    try {
      return /** @type {Info} */ (await get("info"));
    } catch (error) {
      if (error instanceof Error && [401, 403].includes(Number(error.cause))) return undefined;
    }
  }
}

/** Points an address that names no game at the proof that is running. */
async function aimAtProof() {
  /** @type {Job[]} */
  const jobs = await get("jobs").catch(() => []);
  const asked = jobs.findLast(({ visitor }) => !visitor)?.question;
  if (!asked) return;
  const view = location.hash || `#proof/${asked.alpha}/${asked.beta}`;
  history.replaceState(null, "", `?${new URLSearchParams({ q: asked.position })}${view}`);
}

/** @param {Info} info */
async function start(info) {
  const end = info.proving && awaitEnd();
  if (info.proving && !location.search) await aimAtProof();
  const study = new Study(info);
  const [board, proof] = [new BoardView(study), new ProofView(study)];
  const cluster = info.cluster ? new ClusterView() : undefined;

  const showView = () => {
    const named = location.hash.slice(1).split("/")[0];
    const shown = named === "proof" || (named === "cluster" && cluster) ? named : "explorer";
    for (const view of VIEWS) {
      byId(view).hidden = view !== shown;
      byId(`to-${view}`).ariaCurrent = `${view === shown}`;
    }
    board.draw();
    if (shown === "proof") proof.refresh();
    if (shown === "cluster") cluster?.refresh();
  };
  const restore = async () => {
    await study.restore();
    showView();
  };
  addEventListener("popstate", restore);
  study.addEventListener("view", showView);
  onClick("view", (hash, event) => {
    event.preventDefault();
    if (hash !== location.hash) study.showView(hash);
  });
  addEventListener("resize", () => board.draw());
  document.addEventListener("visibilitychange", () => board.draw());

  byId("to-cluster").hidden = !cluster;
  byId("views").hidden = false;
  await restore();
  // Workers, other visitors and other processes may be proving more.
  repeat(3000, () => byId("explorer").hidden || document.hidden || study.refresh());
  repeat(2000, () => byId("proof").hidden || document.hidden || proof.refresh());
  if (cluster) repeat(1000, () => cluster.refresh());
  if (!end) return;

  await end;
  await study.refresh();
  await Promise.all([proof.refresh(), cluster?.refresh(true)]);
  Object.assign(info, { may_solve: false, solve_queue: 0 });
  ended();
  study.changed();
  await get("end", { seen: true }).catch(() => {});
}

connectToken();
onClick("close", (_, { target }) => target instanceof Element && target.closest("dialog")?.close());
const info = await learnInfo();
if (info) await start(info);
