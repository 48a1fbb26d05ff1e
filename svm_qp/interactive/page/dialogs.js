// What opens over the page or leaves it: the cross-check, help, and the three downloads.
import { html } from "./dom.js";
import { draw } from "./plot.js";
import { forPython } from "./store.js";

const PICTURE_WIDTH = 2400; // pixels

export function openDialog({ $ }, title, tone, body, actions = []) {
  $("dialog").dataset.tone = tone;
  $("dialog-title").textContent = title;
  $("dialog-body").replaceChildren(...body);
  $("dialog-actions").replaceChildren(...actions);
  if (!$("dialog").open) $("dialog").showModal();
}

function download(name, ...parts) {
  const href = URL.createObjectURL(new Blob(parts));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function table({ header, rows }) {
  const line = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, line("th", header), ...rows.map((row) => line("td", row)));
}

function button(id, text, onclick) {
  return Object.assign(html("button", { id, type: "button" }, text), { onclick });
}

export function connectDialogs(app) {
  const { $, store } = app;
  const ask = (kind, text) =>
    app.ask({ kind, state: forPython(store.state), step: app.step }, text);

  $("help").onclick = () =>
    openDialog(app, "Editing the points", "info", [$("help-text").content.cloneNode(true)]);

  let checking = false;
  $("cross-check").onclick = async () => {
    if (checking) return;
    $("cross-check").ariaDisabled = checking = true;
    await app.link.prepare("cvxpy");
    const reply = await ask("cross-check", "Solving by every method…");
    $("cross-check").ariaDisabled = checking = false;
    if (!reply) return;
    const [title, ...parts] = reply.report;
    const body = parts.map((part) => (part.rows ? table(part) : html("p", {}, part)));
    openDialog(app, title, reply.ok ? "good" : "warning", body);
  };

  $("csv").onclick = async () => {
    const reply = await ask("csv", "Writing the points…");
    if (reply) download("svm_points.csv", "\ufeff", reply.text); // the mark tells Excel it is UTF-8
  };

  $("script").onclick = async () => {
    const reply = await ask("script", "Writing the script…");
    if (!reply) return;
    const copy = button("copy", "Copy", async () => {
      await navigator.clipboard.writeText(reply.text);
      copy.textContent = "Copied";
    });
    copy.hidden = !navigator.clipboard;
    const save = button("save", "Download", () => download("svm_playground.py", reply.text));
    openDialog(
      app,
      "This state, in Python",
      "info",
      [html("pre", { tabindex: 0 }, reply.text)],
      [copy, save],
    );
  };

  $("picture").onclick = () => {
    const { clientWidth, clientHeight } = $("plot");
    const scale = PICTURE_WIDTH / clientWidth;
    const canvas = html("canvas", {
      width: PICTURE_WIDTH,
      height: Math.round(scale * clientHeight),
    });
    const pen = canvas.getContext("2d");
    pen.scale(scale, scale);
    draw(pen, app.look, app.frame, store.now, app.scene);
    canvas.toBlob((blob) => download("svm_playground.png", blob));
  };
}
