// Setting up a position by placing discs.

import { byId, control } from "../dom.js";
import { squareNames, squares, startOf, widthOf } from "../game/rules.js";
import { newGame } from "../game/tree.js";

/** @import {Study} from "./study.js" */

export class Editor {
  /** @param {Study} study */
  constructor(study) {
    this.study = study;
    const edit = (/** @type {(position: string) => string} */ change) => () =>
      this.#set(this.position && change(this.position));
    byId("editor").onchange = edit((position) => position.slice(0, -1) + this.#chosen("side"));
    byId("clear").onclick = edit((position) => "-".repeat(squares(position)) + position.slice(-2));
    byId("reset").onclick = edit((position) => startOf(widthOf(position)));
    byId("cancel-edit").onclick = () => this.cancel();
    byId("editor").onsubmit = (event) => {
      event.preventDefault();
      if (this.position) study.open(newGame(this.position));
    };
  }

  /** The position being set up, while there is one. */
  get position() {
    return this.study.activity.edited;
  }

  draw() {
    byId("editor").hidden = !this.position;
    if (this.position) control(`side-${this.position.at(-1)}`).checked = true;
  }

  /** @param {string} name */
  #chosen(name) {
    return `${new FormData(/** @type {HTMLFormElement} */ (byId("editor"))).get(name)}`;
  }

  /** @param {string | undefined} position */
  #set(position) {
    this.study.engage({ edited: position });
  }

  begin() {
    this.#set(this.study.node.position);
  }

  cancel() {
    this.#set(undefined);
  }

  /** Puts the chosen disc on `square`, or takes it off if it is there. @param {string} square */
  place(square) {
    if (!this.position) return;
    const [cells, disc] = [[...this.position], this.#chosen("disc")];
    const index = squareNames(widthOf(this.position)).indexOf(square);
    if (index >= 0) cells[index] = cells[index] === disc ? "-" : disc;
    this.#set(cells.join(""));
  }
}
