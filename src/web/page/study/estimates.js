// Keeps asking about the position on the board: its books, its cost, and ever deeper estimates.

import { get, search } from "../api.js";
import { sleep } from "../dom.js";

/** @import {Study} from "./study.js" */

const SETTING = "outflank-estimates";

/** A position that is only stepped through is not asked about. */
const DWELL_MILLISECONDS = 120;
const RETRY_MILLISECONDS = 3000;
const SEARCH_SECONDS = 10;

export class Estimates {
  isOn = localStorage.getItem(SETTING) !== "off";
  isSearching = false;
  #subject = "";
  #asking = new AbortController();

  /** @param {Study} study */
  constructor(study) {
    this.study = study;
  }

  toggle() {
    this.isOn = !this.isOn;
    localStorage.setItem(SETTING, this.isOn ? "on" : "off");
    this.study.changed();
  }

  /**
   * Turns to the position on the board, unless it is at it already.
   * @param {boolean} isWanted whether anybody can see the answers
   * @param {{name?: string}} book the one to ask, or else all
   */
  follow(isWanted, book) {
    const { node, knowledge } = this.study;
    const isOpen = knowledge.of(node).moves.some(({ lower, upper }) => lower < upper);
    const maySearch = this.isOn && this.study.info.solve_queue > 0 && isOpen;
    const isAsked = isWanted && node.legal.length > 0;
    const subject = isAsked ? `${node.position} ${maySearch} ${book.name}` : "";
    if (subject === this.#subject) return;
    this.#asking.abort();
    [this.#subject, this.#asking] = [subject, new AbortController()];
    this.isSearching = false;
    if (subject) this.#ask(node.position, book, maySearch, this.#asking.signal);
  }

  /**
   * @param {string} q
   * @param {{name?: string}} book
   * @param {boolean} maySearch
   * @param {AbortSignal} signal
   */
  async #ask(q, book, maySearch, signal) {
    const { study } = this;
    /** @param {Known} survey */
    const learn = (survey) => {
      study.knowledge.addSearched(survey);
      study.changed();
    };
    for (await sleep(DWELL_MILLISECONDS); !signal.aborted; await sleep(RETRY_MILLISECONDS)) {
      try {
        /** @type {[Known, void]} */
        const [booked] = await Promise.all([get("book", { q, ...book }), study.price(q)]);
        signal.throwIfAborted();
        study.knowledge.addBooked(booked);
        this.isSearching = maySearch && !study.knowledge.isSurveyed(q);
        study.changed();
        if (!this.isSearching) return;
        learn(await search("GET", "analyze", { q, seconds: SEARCH_SECONDS }, signal, learn));
        study.knowledge.markSurveyed(q);
        return;
      } catch {
        // Nobody asked for this search, so a busy or absent server only delays it.
      } finally {
        if (!signal.aborted) this.isSearching = false;
        study.changed();
      }
    }
  }
}
