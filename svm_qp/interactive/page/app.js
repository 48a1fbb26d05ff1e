// Wire the parts together: a change asks Python for a scene, and each frame draws the newest one.
import { connectControls } from "./controls.js";
import { connectDialogs, openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { connectEditing } from "./editing.js";
import { Link } from "./link.js";
import { draw, frameFor, lookOf } from "./plot.js";
import { showProblem, showReadout, showTip } from "./readout.js";
import { connectSteps } from "./steps.js";
import { Store, forPython } from "./store.js";

const INTERIM = 25; // milliseconds
const refusal = (text) => ({ notice: { tone: "error", title: "No answer", text } });

class App {
  scene = null; // Python's newest reply, with the view and the point ids that it was asked for
  step = null; // the steps taken, in step mode
  pointing = {};
  #wanted = 0; // counts the changes; the scene is current when it carries this number
  #asking = 0;
  #due = false;
  #interim = null;
  #listed = null;

  constructor(root, send) {
    const $ = (this.$ = (id) => root.getElementById(id));
    this.pen = $("plot").getContext("2d", { alpha: false });
    this.link = new Link(send, (text) => {
      $("waiting").hidden = !text;
      $("waiting").textContent = text;
      $("app").classList.toggle("stale", text !== null);
    });
    this.store = new Store(() => {
      this.showControls();
      showProblem(this);
      this.refresh();
    });
    this.showControls = connectControls(this);
    this.steps = connectSteps(this);
    connectEditing(this);
    connectDialogs(this);
  }

  async start() {
    const reply = await this.link.ask(
      { kind: "open" },
      "Waiting for Python. Is a cell still running?",
      1500,
    );
    if (!reply.refused) return this.store.open(reply);
    this.scene = refusal(reply.refused);
    showReadout(this);
  }

  /** Python's reply, or null once the user has been told why there is none. */
  async ask(request, text) {
    this.#asking++;
    this.$("app").ariaBusy = true;
    const reply = await this.link.ask(request, text);
    this.#asking--;
    this.redraw();
    return reply.refused ? this.refuse(reply.refused) : reply;
  }

  refuse(reason) {
    openDialog(this, "That cannot be done", "warning", [html("p", {}, reason)]);
    return null;
  }

  pointAt(pointing) {
    this.pointing = pointing;
    this.redraw();
  }

  /** The size or the theme has changed. */
  measure() {
    const canvas = this.$("plot");
    this.size = [canvas.clientWidth, canvas.clientHeight];
    this.look = lookOf(canvas);
    if (canvas.clientWidth) this.refresh();
  }

  refresh() {
    if (!this.store.now || !this.size?.[0]) return;
    this.#wanted++;
    this.$("app").ariaBusy = true;
    this.frame = frameFor(this.pen, this.look, this.store.now, ...this.size);
    this.link.latest(() => this.#fetchScene());
    // A quick reply should not queue behind a frame that shows the old scene. If the reply is
    // slow, the points follow the pointer without it.
    this.#interim ??= setTimeout(() => this.redraw(), INTERIM);
  }

  async #fetchScene() {
    await this.link.prepare("smo");
    if (!["smo", "platt"].includes(this.store.state.method)) await this.link.prepare("cvxpy");
    const [{ state, about }, { view }, number] = [this.store.now, this.frame, this.#wanted];
    if (number === this.scene?.number) return;
    const request = { kind: "scene", state: forPython(state), view, step: this.step };
    const reply = await this.link.ask(
      request,
      this.step === null ? "Solving…" : "Recording the steps…",
    );
    const ids = state.points.map(({ id }) => id);
    const rowOf = new Map(ids.map((id, row) => [id, row]));
    this.scene = {
      ...(reply.refused ? refusal(reply.refused) : reply),
      number,
      about,
      view,
      ids,
      rowOf,
    };
    this.redraw();
  }

  redraw() {
    clearTimeout(this.#interim);
    this.#interim = null;
    if (this.#due || !this.frame) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      this.#paint();
    });
  }

  #paint() {
    const { pen, scene, store } = this;
    const [width, height] = this.size.map((side) => Math.round(side * devicePixelRatio));
    if (pen.canvas.width !== width || pen.canvas.height !== height)
      Object.assign(pen.canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    // A scene that is a moment behind a drag is worth drawing. One for other data is not.
    draw(
      pen,
      this.look,
      this.frame,
      store.now,
      scene?.about === store.now.about ? scene : null,
      this.pointing,
    );
    const settled = scene?.number === this.#wanted;
    if (scene !== this.#listed) {
      this.#listed = scene;
      showReadout(this);
      this.steps.show(settled);
    }
    showTip(this);
    this.$("app").ariaBusy = !settled || this.#asking > 0;
  }
}

/** Show the playground in `parent`. `read` gives one of our files. Returns what removes it. */
export async function mount(parent, read, send) {
  const [layout, ...styles] = await Promise.all(
    ["layout.html", "theme.css", "layout.css"].map(read),
  );
  // The shadow root keeps a notebook's styles out, and the attributes keep its shortcuts out.
  const host = html("div", {
    class: "svm-playground",
    "data-lm-suppress-shortcuts": "",
    "data-jp-suppress-context-menu": "",
  });
  const root = host.attachShadow({ mode: "open" });
  root.innerHTML = layout;
  root.adoptedStyleSheets = await Promise.all(
    styles.map((text) => new CSSStyleSheet().replace(text)),
  );
  parent.append(host);
  const app = (host.playground = new App(root, send));

  const system = matchMedia("(prefers-color-scheme: dark)");
  function followTheme() {
    const { jpThemeLight } = document.body.dataset;
    app.$("app").classList.toggle("dark", jpThemeLight ? jpThemeLight === "false" : system.matches);
    app.measure();
  }
  const [themes, sizes] = [
    new MutationObserver(followTheme),
    new ResizeObserver(() => app.measure()),
  ];
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  sizes.observe(app.$("stage"));
  system.onchange = followTheme;
  followTheme();
  app.start();

  return () => {
    themes.disconnect();
    sizes.disconnect();
    system.onchange = null;
    app.steps.stop();
    host.remove();
  };
}
