// The proof view: how the proof of the position on the board stands, move by move.

import { get } from "../api.js";
import { button, byId, control, html, onClick, patch, sentence } from "../dom.js";
import {
  about,
  compact,
  opposite,
  plural,
  rangeLeft,
  sides,
  signed,
  spell,
  standing,
} from "../format.js";
import { intersect } from "../game/knowledge.js";
import { readMoves } from "../game/notation.js";
import { count, squares } from "../game/rules.js";

/** @import {Study} from "../study/study.js" */

/** The server's limit. */
const DEEPEST = 6;

/** The line being tried is unfolded this far, until the user chooses otherwise. */
const UNFOLDED = 2;

/** The window that the address asks about: `#proof/-1/1` is win, draw or loss. */
function askedWindow() {
  const [, alpha, beta] = /^#proof\/(-?\d+)\/(-?\d+)$/.exec(location.hash) ?? [];
  return alpha && beta ? { alpha: Number(alpha), beta: Number(beta) } : undefined;
}

/** @param {number} amount */
function figure(amount) {
  return html("td", {}, amount > 0 ? compact(amount) : "–");
}

/**
 * `tree` with all that the board knows, which may follow from the game or from a search that saved
 * nothing.
 * @param {ProofTree} tree
 * @param {Known} known
 * @returns {ProofTree}
 */
function withKnown(tree, known) {
  const bounds = intersect(tree, known);
  const isNews = bounds.lower === bounds.upper && tree.lower < tree.upper;
  const moves = tree.moves.map((branch) => {
    const own = intersect(
      branch,
      known.moves.find(({ move }) => move === branch.move),
    );
    const estimate = own.lower < own.upper ? branch.estimate : null;
    const state = own.lower === bounds.lower ? "proven" : "refuted";
    return { ...branch, ...own, estimate, ...(isNews && { state, nodes_left: 0 }) };
  });
  return {
    ...tree,
    ...bounds,
    moves,
    ...(isNews && { estimate: null, nodes_left: 0, trying: [] }),
  };
}

/**
 * A proof needs one best move, and of the others only that they are no better. That refutes none
 * that is as good, or may be.
 * @param {Branch} branch
 * @param {Bounds} parent
 * @param {number} highest
 */
function label({ state, lower, upper }, parent, highest) {
  if (state !== "refuted" && state !== "unneeded") return state;
  if (lower >= parent.upper) return "proven";
  const mayEqual = upper >= parent.lower && parent.lower > -highest;
  return state === "refuted" && mayEqual ? "no better" : state;
}

export class ProofView {
  /** The lines that the user has unfolded or folded. @type {Map<string, boolean>} */
  #choices = new Map();
  /** @type {ProofTree | undefined} */
  #tree;
  #requests = 0;

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    study.addEventListener(
      "change",
      () => this.#tree?.position === study.node.position && this.#draw(),
    );
    onClick("fold", (line) => {
      this.#choices.set(line, !this.#isUnfolded(line));
      this.#draw();
      this.refresh();
    });
    onClick("line", (line) => {
      study.showView("");
      study.goTo(readMoves(study.node, line));
    });
    byId("goal").onchange = () => {
      history.replaceState(history.state, "", `#proof${control("goal").value}`);
      this.refresh();
    };
  }

  /** @param {string} line moves with spaces between them */
  #isUnfolded(line) {
    const start = `${this.#tree?.trying.slice(0, UNFOLDED).join(" ")} `;
    return this.#choices.get(line) ?? start.startsWith(`${line} `);
  }

  async refresh() {
    const [q, request] = [this.study.node.position, ++this.#requests];
    if (this.#tree?.position !== q) {
      this.#tree = undefined;
      this.#choices.clear();
      this.#draw();
    }
    const unfolded = [...this.#choices].filter(([, isUnfolded]) => isUnfolded);
    const depth = 1 + Math.max(UNFOLDED, ...unfolded.map(([line]) => line.split(" ").length));
    try {
      /** @type {ProofTree} */
      const tree = await get("tree", { q, depth, ...askedWindow() });
      if (request !== this.#requests) return;
      this.#tree = tree;
      patch(byId("proof-error"));
      this.#draw();
    } catch (error) {
      patch(byId("proof-error"), error instanceof Error && !!error.cause && sentence(error));
    }
  }

  #draw() {
    const { node, knowledge } = this.study;
    const [tree, { position }] = [this.#tree && withKnown(this.#tree, knowledge.of(node)), node];
    this.#drawGoal(squares(position));
    patch(byId("proof-verdict"), tree ? standing(tree) : "Loading…");
    const facts = tree && [
      tree.estimate && `probably ${signed(tree.estimate.score)} for ${sides(position)[0]}`,
      tree.imported && "rests on imported values",
      `${compact(tree.nodes_spent)} nodes spent`,
      tree.nodes_left > 0 && `about ${compact(tree.nodes_left)} left (${rangeLeft(tree)})`,
      this.study.info.cluster && plural(tree.workers, "worker"),
    ];
    const subject = `${sides(position)[0]} to move, ${count(position, "-")} empty`;
    patch(byId("proof-detail"), [subject, ...(facts ?? [])].filter(Boolean).join(" · "));
    const trying = tree?.trying.join(" ");
    patch(
      byId("trying"),
      trying && "The line being tried: ",
      trying && button({ class: "inline", "data-line": trying }, trying),
    );
    patch(byId("branches"), ...(tree ? this.#rows(tree, []) : []));
  }

  /** @param {number} highest */
  #drawGoal(highest) {
    const { alpha = -highest, beta = highest } = askedWindow() ?? {};
    const isExact = alpha <= -highest && beta >= highest;
    const asked = isExact ? "" : `/${alpha}/${beta}`;
    const goals = new Map([
      [asked, `Between ${alpha} and ${beta}`],
      ["", "Exact value"],
      ["/-1/1", "Win, draw or loss"],
    ]);
    patch(byId("goal"), ...[...goals].map(([value, name]) => html("option", { value }, name)));
    control("goal").value = asked;
  }

  /**
   * @param {Bounds & {moves: Branch[]}} parent
   * @param {string[]} above the moves that lead to it
   * @returns {HTMLElement[]}
   */
  #rows(parent, above) {
    const highest = squares(this.study.node.position);
    return parent.moves.flatMap((branch) => {
      const { move, estimate, moves, workers } = branch;
      const state = label(branch, parent, highest);
      const path = [...above, move];
      const line = path.join(" ");
      const hasMore = moves.length > 0 || (branch.more && path.length < DEEPEST);
      const isUnfolded = hasMore && this.#isUnfolded(line);
      const { kind, text } = spell(branch, highest);
      const fold = {
        "data-fold": line,
        "aria-expanded": `${!!isUnfolded}`,
        "aria-label": `Replies to ${move}`,
      };
      const row = html(
        "tr",
        { "data-key": line },
        html(
          "td",
          { style: `--depth: ${above.length}` },
          button({ class: "fold", disabled: !hasMore, ...fold }),
          button({ class: "inline", "data-line": line, title: "Show it on the board" }, move),
        ),
        html("td", {}, html("span", { class: `state ${state}` }, state)),
        html(
          "td",
          {},
          kind !== "unknown" && html("span", { class: `mark ${kind}` }, text),
          estimate && html("span", { class: "mark estimate" }, about(estimate.score)),
        ),
        figure(branch.nodes_spent),
        figure(branch.nodes_left),
        figure(workers),
      );
      return [row, ...(isUnfolded ? this.#rows({ ...opposite(branch), moves }, path) : [])];
    });
  }
}
