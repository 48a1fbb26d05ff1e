// What the user has set up, and its history. A snapshot is { state, about, extent }:
// Python's State, the words and ranges that go with it, and the part of the plane to show.
import { extentOf } from "./frame.js";

const MOST_UNDOS = 500;
let made = 0;

/** A point keeps its id through every move, so a scene can be matched to newer points. */
export const point = (x, y, sign, weight = 1) => ({ id: made++, x, y, sign, weight });

export const forPython = (state) => ({
  ...state,
  points: state.points.map(({ x, y, sign, weight }) => [x, y, sign, weight]),
});

export class Store {
  now = null;
  past = [];
  future = [];
  #gesture = null;

  constructor(changed) {
    this.changed = changed;
  }

  get state() {
    return this.now.state;
  }

  open({ state, about }) {
    const points = state.points.map((row) => point(...row));
    this.#push({ state: { ...state, points }, about, extent: extentOf(points) });
  }

  /** Changes in a row that name the same gesture, such as one drag, are undone as one. */
  set(changes, gesture = null) {
    this.#push({ ...this.now, state: { ...this.state, ...changes } }, gesture);
  }

  endGesture() {
    this.#gesture = null;
  }

  look(extent) {
    this.now = { ...this.now, extent };
    this.changed();
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  #push(snapshot, gesture = null) {
    if (this.now && !(gesture && gesture === this.#gesture)) this.past.push(this.now);
    if (this.past.length > MOST_UNDOS) this.past.shift();
    [this.now, this.future, this.#gesture] = [snapshot, [], gesture];
    this.changed();
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.now);
    [this.now, this.#gesture] = [from.pop(), null];
    this.changed();
  }
}
