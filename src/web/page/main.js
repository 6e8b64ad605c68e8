// Starts the page, and connects its buttons, keys and address to the two views.

import { askForToken, get, hasToken } from "./api.js";
import { watchCluster } from "./cluster.js";
import { byId, notify } from "./dom.js";
import { Explorer } from "./explorer.js";

/** How often the board asks again while workers may be proving more. */
const REFRESH_MILLISECONDS = 3000;

async function share() {
  try {
    await navigator.clipboard.writeText(location.href);
    notify("The link is copied.");
  } catch {
    notify("The address in the address bar is a link to this position.");
  }
}

/** @param {Explorer} explorer */
function connectControls(explorer) {
  /** Each with its button and its key. @type {[string, string, () => unknown][]} */
  const actions = [
    ["first", "home", () => explorer.step(() => 0)],
    ["back", "arrowleft", () => explorer.step((ply) => ply - 1)],
    ["forward", "arrowright", () => explorer.step((ply) => ply + 1)],
    ["last", "end", () => explorer.step(() => Number.POSITIVE_INFINITY)],
    ["follow", "p", () => explorer.follow()],
    ["solve", "s", () => explorer.ask("solve")],
    ["review", "r", () => explorer.ask("review")],
    ["pass", "-", () => explorer.play("pass")],
    ["share", "l", share],
  ];
  for (const [id, , action] of actions) byId(id).onclick = action;
  for (const size of [8, 6, 4])
    byId(`new-${size}`).onclick = () => explorer.open({ q: "start", size });

  /** @param {Event} event */
  const isForBoard = ({ target }) =>
    !byId("explorer").hidden && !(target instanceof Element && target.closest("textarea, dialog"));
  let typed = "";
  document.onkeydown = (event) => {
    if (!isForBoard(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const [square, action] = [typed + key, actions.find((action) => action[1] === key)?.[2]];
    typed = key;
    if (/^[a-h][1-8]$/.test(square)) explorer.play(square);
    else if (action) action();
    else return;
    event.preventDefault();
  };

  /** @param {string} q */
  const paste = (q) => explorer.open({ q, size: explorer.game.size });
  byId("load").onsubmit = async (event) => {
    event.preventDefault();
    const [box, before] = [/** @type {HTMLTextAreaElement} */ (byId("text")), explorer.loads];
    await paste(box.value);
    if (explorer.loads === before) return;
    // The keys go back to the board, which on a phone is out of sight.
    box.value = "";
    box.blur();
    window.scrollTo(0, 0);
  };
  document.onpaste = (event) => {
    const text = event.clipboardData?.getData("text");
    if (text && isForBoard(event)) paste(text);
  };
  window.onresize = () => explorer.draw();
}

async function start() {
  byId("change-token").hidden = !hasToken();
  byId("change-token").onclick = () => askForToken("Solving needs a submitter’s or an admin’s.");
  /** @type {Info} */
  const info = await get("info");
  const explorer = new Explorer(info);
  connectControls(explorer);

  const showView = () => {
    const shown = info.cluster && location.hash === "#cluster" ? "cluster" : "explorer";
    for (const view of ["explorer", "cluster"]) {
      byId(view).hidden = view !== shown;
      byId(`to-${view}`).ariaCurrent = `${view === shown}`;
    }
    explorer.draw();
  };
  window.onhashchange = showView;
  byId("views").hidden = !info.cluster;
  showView();
  if (info.cluster) {
    watchCluster();
    setInterval(
      () => byId("explorer").hidden || document.hidden || explorer.refresh(),
      REFRESH_MILLISECONDS,
    );
  }

  const { ply, ...asked } = Object.fromEntries(new URLSearchParams(location.search));
  const fields = { q: "start", size: asked.q ? 8 : info.size, ...asked };
  await explorer.open(fields, /^\d+$/.test(ply ?? "") ? Number(ply) : undefined);
  // A bad link leaves its error on show, over a board that works.
  if (!explorer.loads) await explorer.enqueue(() => explorer.load({ q: "start" }, 0));
}

start().catch(notify);
