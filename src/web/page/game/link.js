// A game, its variations, its review and a place in it, as the query of an address.
//
// A link holds the review's estimates and nothing proven: proofs come only from the server.

import { readMoves, TAGS, writeMoves } from "./notation.js";
import { startOf } from "./rules.js";
import { newGame } from "./tree.js";

/** @import {GameNode, GameTree} from "./tree.js" */

/** A score; then the better move and the loss, if it was a mistake. */
const REMARK = /^(-?\d\d?)(?:([a-h][1-8])(\d{1,3}))?/;

/** Where a line ends, among all the nodes; its result; and its review's rivals, if it has one. */
const ENDING = /^(\d+)\.([\d/]+-[\d/]+)?(?:\.([\w-]+))?$/;

/** @param {GameNode} node */
function writeRemark({ remark }) {
  const mistake = remark?.better ? `${remark.better}${remark.loss}` : "";
  return `${remark?.score ?? ""}${mistake}`;
}

/**
 * @param {GameNode} node
 * @param {string} text
 */
function readRemark(node, text) {
  const [, score, better, loss] = REMARK.exec(text) ?? [];
  if (score === undefined) return;
  node.remark = { score: Number(score) };
  if (better && node.parent?.legal.includes(better)) {
    Object.assign(node.remark, { better, loss: Number(loss) });
  }
}

/**
 * @param {GameTree} game
 * @param {GameNode} node
 */
export function writeLink({ root, tags }, node) {
  const { q, size, moves: path } = node.fields();
  const query = new URLSearchParams({ q, size: `${size}` });
  if (root.children.length > 0) query.set("moves", writeMoves(root));
  if (!node.isOnMainLine()) query.set("at", path);
  else if (node.next) query.set("ply", `${node.path().length - 1}`);
  for (const tag of TAGS) if (tags[tag]) query.set(tag, tags[tag]);
  if (tags.dealt) query.set("dealt", `${tags.dealt}`);
  const review = root.all().map(writeRemark).join("_").replace(/_+$/, "");
  if (review) query.set("review", review);
  for (const [index, { ending }] of root.all().entries()) {
    const rivals = ending?.rivals ? `.${ending.rivals}` : "";
    if (ending) query.append("end", `${index}.${ending.result ?? ""}${rivals}`);
  }
  return `?${query}`;
}

/**
 * The position that a link starts from, if it is spelt as the page spells it.
 * @param {URLSearchParams} query
 */
export function plainStart(query) {
  const [q, size] = [query.get("q") ?? "start", query.get("size") ?? "8"];
  if (q === "start" && /^[468]$/.test(size)) return startOf(Number(size));
  return /^([-XO]{16}|[-XO]{36}|[-XO]{64}) [XO]$/.test(q) ? q : undefined;
}

/**
 * @param {URLSearchParams} query
 * @param {string} start the position where its `q` starts
 * @param {string} played the moves that its `q` holds
 */
export function readLink(query, start, played) {
  const tags = Object.fromEntries(TAGS.map((tag) => [tag, query.get(tag)?.slice(0, 200)]));
  const game = newGame(start, {
    ...tags,
    dealt: Math.abs(Math.trunc(Number(query.get("dealt")))) || 0,
  });
  readMoves(game.root, played + (query.get("moves") ?? ""));
  const remarks = query.get("review")?.split("_") ?? [];
  const nodes = game.root.all();
  for (const [index, node] of nodes.entries()) readRemark(node, remarks[index] ?? "");
  for (const [, index, result, rivals] of query.getAll("end").map((it) => ENDING.exec(it) ?? [])) {
    const node = nodes[Number(index)];
    if (node?.parent) node.ending = { result, rivals };
  }
  const [at, end] = [query.get("at"), game.root.end()];
  const node = at ? readMoves(game.root, at) : end.path()[Number(query.get("ply") ?? Number.NaN)];
  return { game, node: node ?? end };
}
