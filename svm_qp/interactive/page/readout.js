// The verdict and the numbers beside the plot, and the tooltip on a point.
import { clamp, className, html, setText, shown } from "./dom.js";

const CASES = ["α = 0 needs y·f(x) ≥ 1", "0 < α < C needs y·f(x) = 1", "α = C needs y·f(x) ≤ 1"];

export function showReadout({ $, store, scene }) {
  const { tone, title, text, remedy } = scene.notice;
  $("notice").dataset.tone = tone;
  setText($("notice-title"), title);
  setText($("notice-text"), text);
  $("remedy").hidden = !remedy;
  setText($("remedy"), remedy?.[0] ?? "");
  $("remedy").onclick = () => {
    store.set(remedy[1]);
    $("plot").focus({ preventScroll: true });
  };
  const facts = (scene.facts ?? []).map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value)),
  );
  $("facts").replaceChildren(...facts);
}

export function showProblem({ $, store }) {
  const { hard, kernel, points } = store.state;
  const cost = points.every(({ weight }) => weight === 1) ? " + C Σξᵢ" : " + Σ Cᵢξᵢ";
  const x = kernel === "linear" ? "xᵢ" : "φ(xᵢ)";
  setText($("objective"), `minimise ½‖w‖²${hard ? "" : cost}`);
  setText($("constraint"), `with yᵢ(w·${x} + b) ≥ 1${hard ? "" : " − ξᵢ, ξᵢ ≥ 0"}`);
}

export function showTip({ $, store, scene, frame, look, pointing }) {
  const { state, about } = store.now;
  const tip = $("tip");
  const at = state.points.findIndex(({ id }) => id === pointing.id);
  tip.hidden = at < 0 || pointing.dragged === true;
  if (tip.hidden) return;

  const { id, x, y, sign, weight } = state.points[at];
  const lines = [
    `x = (${frame.text(x, 0)}, ${frame.text(y, 1)})${weight === 1 ? "" : `, weight ${shown(weight)}`}`,
  ];
  const [rows, row] = [scene?.rows, scene?.rowOf.get(id)];
  if (rows && row !== undefined) {
    const slack = rows.slack[row] && !state.hard ? `, ξ = ${shown(rows.slack[row])}` : "";
    lines.push(
      `α = ${shown(rows.alpha[row])}, y·f(x) = ${shown(rows.margin[row])}${slack}`,
      rows.role[row],
    );
    const condition = CASES[rows.case[row]]?.replace("0 < α < C", state.hard ? "α > 0" : "$&");
    if (condition) lines.push(`KKT: ${condition}, ${rows.violates[row] ? "not met yet" : "met"}`);
  }
  tip.replaceChildren(
    html("b", {}, `Row ${at}: ${className(about, +(sign > 0))}`),
    ...lines.map((line) => html("div", {}, line)),
  );
  const [px, py] = frame.toPixel(x, y);
  const [width, height, gap] = [tip.offsetWidth, tip.offsetHeight, 1.8 * look.em];
  const top = py - gap - height > 0 ? py - gap - height : py + gap;
  tip.style.left = `${clamp(px - width / 2, 0, frame.right - width)}px`;
  tip.style.top = `${clamp(top, 0, frame.bottom)}px`;
}
