// The board view: draws the study, and connects its buttons and keys.

import { byId, control, onClick, patch } from "../dom.js";
import { judgeGame } from "../game/review.js";
import { squareNames, widthOf } from "../game/rules.js";
import { drawBoard } from "./board.js";
import { Books } from "./books.js";
import { Drill } from "./drill.js";
import { Editor } from "./editor.js";
import { Estimates } from "./estimates.js";
import { drawGraph } from "./graph.js";
import { Opener } from "./open.js";
import { Opponent } from "./opponent.js";
import { drawMoves, drawProgress, drawSolve, drawVerdict } from "./panel.js";
import { PuzzleFinder } from "./puzzles.js";
import { drawRecord, drawReview } from "./record.js";
import { Searches } from "./searches.js";
import { connectSharing, copyLink, share } from "./share.js";

/** @import {Study} from "./study.js" */

export class BoardView {
  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    this.estimates = new Estimates(study);
    this.searches = new Searches(study);
    this.opponent = new Opponent(study);
    this.editor = new Editor(study);
    this.opener = new Opener(study);
    this.drill = new Drill(study);
    this.finder = new PuzzleFinder(study, this.opener, this.drill);
    this.books = new Books(study);
    connectSharing();
    this.#connect();
    study.addEventListener("change", () => this.draw());
  }

  /** The user's move, or a click on a square in the editor. @param {string} move */
  #play(move) {
    if (this.editor.position) return this.editor.place(move);
    if (this.opponent.match) this.opponent.play(move);
    else if (this.drill.isAsking) this.drill.play(move);
    else this.study.play(move);
  }

  #connect() {
    const { study, searches, opponent } = this;
    /** @param {() => void} action */
    const alone = (action) => () => {
      if (searches.running?.kind === "follow") searches.cancel();
      action();
    };
    const back = () => (opponent.match ? opponent.takeBack() : study.goTo(study.node.parent));
    const forward = () => {
      if (!study.node.next) this.#play("pass");
      else if (opponent.match) opponent.stepForward();
      else study.goTo(study.node.next);
    };
    /** @param {string | undefined} id */
    const find = (id) => study.game.root.all().find((node) => node.id === id);
    /** Each with its button and its key. @type {[string, string, () => unknown][]} */
    const actions = [
      ["first", "home", () => study.goTo(study.game.root)],
      ["back", "arrowleft", back],
      ["forward", "arrowright", forward],
      ["last", "end", () => study.goTo(study.node.end())],
      ["follow", "p", () => searches.follow()],
      ["solve", "s", () => searches.solve()],
      ["review", "r", () => searches.review()],
      ["cancel", "escape", () => searches.cancel()],
      ["pass", "-", () => this.#play("pass")],
      ["estimates", "v", () => this.estimates.toggle()],
      ["promote", "m", () => study.promote()],
      ["prune", "delete", () => study.prune()],
      ["open", "o", () => this.opener.show()],
      ["edit", "", alone(() => this.editor.begin())],
      ["play", "", alone(() => opponent.offer())],
      ["puzzles", "", alone(() => this.finder.show())],
      ["share", "", () => share(study)],
      ["dismiss", "", () => study.tell(undefined)],
    ];
    for (const [id, , action] of actions) byId(id).onclick = () => void action();
    // By the second click of a double click, another move is under the pointer.
    onClick(
      "square",
      (move, { detail }) => (detail < 2 || this.editor.position) && this.#play(move),
    );
    byId("prune").onclick = ({ detail }) => void (detail < 2 && study.prune());
    onClick("node", (id) => study.goTo(find(id)));
    onClick("instead", (words) => {
      const [id, move = ""] = words.split(" ");
      study.goTo(find(id)?.parent?.play(move));
    });

    /** @param {Event} event */
    const isForBoard = ({ target }) =>
      !byId("explorer").hidden &&
      !document.querySelector("dialog[open]") &&
      !(target instanceof Element && target.closest("#editor"));
    let typed = "";
    document.onkeydown = (event) => {
      if (!isForBoard(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      const key = event.key.toLowerCase();
      const square = typed + key;
      typed = key;
      const step = { arrowup: -1, arrowdown: 1 }[key];
      const id = actions.find((action) => action[1] === key)?.[0];
      if (/^[a-h][1-8]$/.test(square)) this.#play(square);
      else if (key === "l") copyLink(study);
      else if (step && (study.node.parent?.children.length ?? 0) > 1) study.switchVariation(step);
      else if (id && byId(id).checkVisibility()) byId(id).click();
      else return;
      event.preventDefault();
    };
    document.onpaste = (event) => {
      const { files, types } = event.clipboardData ?? {};
      const text = types?.includes("text/plain") && event.clipboardData?.getData("text/plain");
      if (isForBoard(event)) this.opener.read(text || (files?.length ? [...files] : ""));
    };
  }

  draw() {
    const { study, estimates, opponent, drill, books } = this;
    const { node, game, info, knowledge } = study;
    const edited = this.editor.position;
    const isPlaying = Boolean(opponent.match) || drill.isAsking;
    const isStudied = !byId("explorer").hidden && !document.hidden && !edited && !isPlaying;
    estimates.follow(isStudied, books.chosen);
    const playing = drill.isAsking ? "playing drilling" : "playing";
    byId("explorer").className = edited ? "editing" : isPlaying ? playing : "";
    this.editor.draw();
    if (edited) {
      drawBoard({ position: edited, playable: squareNames(widthOf(edited)), isEdited: true });
      return;
    }

    // A player gets no help from values until the game is over.
    const judged = isPlaying ? new Map() : judgeGame(node, knowledge);
    const known = estimates.isOn ? knowledge.of(node) : withoutEstimates(knowledge.of(node));
    drawBoard({
      position: node.position,
      playable: opponent.isToMove() || drill.isWaiting ? [] : node.legal,
      isOver: node.legal.length === 0,
      known: isPlaying ? undefined : known,
      latest: node.move,
      better: (judged.get(node)?.turn ?? judged.get(node)?.mistake)?.better,
      next: node.next?.move,
      tags: game.tags,
    });
    for (const id of ["first", "back"]) control(id).disabled = !node.parent;
    control("last").disabled = !node.next;
    control("forward").disabled = !node.next && node.legal[0] !== "pass";
    control("follow").disabled = isPlaying || node.legal.length === 0;
    control("play").disabled = node.legal.length === 0;
    for (const id of ["play", "puzzles"]) byId(id).hidden = info.solve_queue === 0;
    byId("review").hidden = !info.may_solve;
    byId("estimates").ariaPressed = `${estimates.isOn}`;

    opponent.draw();
    drill.draw();
    books.draw(isStudied);
    drawVerdict(node, known, estimates.isSearching);
    drawSolve(known, study.cost, info);
    drawProgress(this.searches.running, info);
    drawMoves(known);
    byId("game").hidden = game.root.children.length === 0;
    const { event, date = "" } = game.tags;
    const title = [event, !event?.includes(date) && date].filter(Boolean).join(", ");
    patch(byId("game-title"), title || "Game");
    drawGraph(node, judged);
    drawRecord(game.root, node, judged);
    drawReview(node, judged);
  }
}

/**
 * @param {Known} known
 * @returns {Known}
 */
function withoutEstimates(known) {
  const moves = known.moves.map((move) => ({ ...move, estimate: undefined }));
  // Their order would give the estimates away.
  moves.sort((a, b) => b.lower - a.lower || b.upper - a.upper || a.move.localeCompare(b.move));
  return { ...known, moves, estimate: undefined };
}
