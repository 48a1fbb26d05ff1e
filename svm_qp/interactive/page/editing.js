// Add, move and remove points, by mouse, pen, finger or keyboard.
import { clamp } from "./dom.js";
import { extentOf, zoomed } from "./frame.js";
import { point } from "./store.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STILL = 3; // pixels that a press may wander before it is a drag

export function connectEditing(app) {
  const { $, store } = app;
  const canvas = $("plot");
  const points = () => store.state.points;
  const find = (id) => points().find((each) => each.id === id);
  const pixelOf = ({ x, y }) => app.frame.toPixel(x, y);
  const sign = () => ($("add-1").checked ? 1 : -1);
  const inside = (x, y) => [
    clamp(x, app.frame.left, app.frame.right),
    clamp(y, app.frame.top, app.frame.bottom),
  ];
  const where = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  function nearest(event) {
    const [px, py] = where(event);
    let [best, reach] = [undefined, app.look.em * (event.pointerType === "touch" ? 1.6 : 0.85)];
    for (const each of points()) {
      const [x, y] = pixelOf(each);
      const distance = Math.hypot(x - px, y - py);
      if (distance <= reach) [best, reach] = [each, distance];
    }
    return best;
  }

  function add(pixel, sign, gesture) {
    const most = store.now.about.mostPoints;
    if (points().length >= most)
      return app.refuse(`The playground holds at most ${most.toLocaleString("en")} points.`);
    const added = point(...app.frame.toTidyData(...pixel), sign);
    store.set({ points: [...points(), added] }, gesture);
    return added;
  }

  const remove = (id) => store.set({ points: points().filter((each) => each.id !== id) });

  function change(id, changes, gesture) {
    store.set(
      { points: points().map((each) => (each.id === id ? { ...each, ...changes } : each)) },
      gesture,
    );
  }

  let drag = null;

  canvas.addEventListener("pointerdown", (event) => {
    if (!store.now || drag || !app.frame.contains(...where(event))) return;
    const start = where(event);
    let target = nearest(event);
    if (event.button === 2 || (event.button === 0 && $("remove").checked)) {
      if (target) remove(target.id);
      return;
    }
    if (event.button !== 0 || event.ctrlKey) return;
    const gesture = {};
    if (target && event.shiftKey) change(target.id, { sign: -target.sign }, gesture);
    target ??= add(start, event.shiftKey ? -sign() : sign(), gesture);
    if (!target) return;
    drag = { id: target.id, pointer: event.pointerId, start, from: pixelOf(target), gesture };
    canvas.setPointerCapture(event.pointerId);
    app.pointAt({ id: target.id });
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!store.now) return;
    if (!drag) {
      const id = nearest(event)?.id;
      canvas.style.cursor = id === undefined ? "" : $("remove").checked ? "pointer" : "grab";
      if (id !== app.pointing.id || app.pointing.cursor) app.pointAt({ id });
    } else if (event.pointerId === drag.pointer) {
      const [dx, dy] = where(event).map((value, k) => value - drag.start[k]);
      if (!(drag.moved ||= Math.hypot(dx, dy) > STILL)) return;
      const [x, y] = app.frame.toTidyData(...inside(drag.from[0] + dx, drag.from[1] + dy));
      app.pointing = { id: drag.id, dragged: true };
      change(drag.id, { x, y }, drag.gesture);
    }
  });

  function release(event) {
    if (event.pointerId !== drag?.pointer) return;
    app.pointAt({ id: drag.id, dragged: drag.moved }); // no tooltip over what the drag has changed
    drag = null;
  }
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener(
    "pointerleave",
    (event) => event.pointerType === "touch" || app.pointAt({}),
  );
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("blur", () => app.pointAt({}));

  /** Whether the key meant something. */
  function press(key, far) {
    const { frame } = app;
    const target = find(app.pointing.id);
    const middle = [frame.left + frame.width / 2, frame.top + frame.height / 2];
    const cursor = target ? pixelOf(target) : (app.pointing.cursor ?? middle);
    if (key in ARROWS) {
      const next = inside(
        ...cursor.map((at, k) => at + ARROWS[key][k] * app.look.em * (far ? 3 : 0.5)),
      );
      const [x, y] = frame.toTidyData(...next);
      if (target) change(target.id, ARROWS[key][0] ? { x } : { y }, `keys ${target.id}`);
      else app.pointAt({ cursor: next });
    } else if (key === "n" || key === "p") {
      const at = points().indexOf(target);
      const next =
        key === "n" ? points()[(at + 1) % points().length] : points().at(Math.max(at, 0) - 1);
      app.pointAt({ id: next?.id });
    } else if (key === "Enter" && !far) {
      // Only at a cursor that is showing, and not on Shift+Enter: that is a notebook habit.
      if (app.pointing.cursor) add(inside(...cursor), sign());
      app.pointAt({ cursor });
    } else if (target && (key === "Delete" || key === "Backspace")) {
      remove(target.id);
      app.pointAt({ cursor });
    } else if (target && key === "f") change(target.id, { sign: -target.sign });
    else if (key === "Escape") app.pointAt({ cursor });
    else if (key === "1" || key === "2") $(`add-${key - 1}`).checked = true;
    else return false;
    return true;
  }

  canvas.addEventListener("keydown", (event) => {
    if (!store.now || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!press(key, event.shiftKey)) return;
    event.preventDefault();
    event.stopPropagation(); // a notebook has uses of its own for these keys
  });

  $("app").addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (
      !(event.ctrlKey || event.metaKey) ||
      !["z", "y"].includes(key) ||
      event.target.type === "text"
    )
      return;
    event.preventDefault();
    key === "y" || event.shiftKey ? store.redo() : store.undo();
  });
  $("undo").onclick = () => store.undo();
  $("redo").onclick = () => store.redo();
  $("clear").onclick = () => store.set({ points: [] });
  $("zoom-in").onclick = () => store.look(zoomed(store.now.extent, 1 / 1.4));
  $("zoom-out").onclick = () => store.look(zoomed(store.now.extent, 1.4));
  $("fit").onclick = () => store.look(extentOf(points()));
}
