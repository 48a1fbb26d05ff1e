// Step mode: the transport, and the worked arithmetic.
import { drawBox, drawGap } from "./charts.js";
import { clamp, html, setText } from "./dom.js";

/** Milliseconds a step: slow enough to follow at first, then faster, so that a long run ends. */
const pace = (at) => Math.max(30, 700 * 0.93 ** at);

export function connectSteps(app) {
  const { $ } = app;
  const total = () => app.scene?.step?.total ?? 0;
  let [playing, timer] = [false, null];

  function go(step) {
    app.step = step;
    $("stepper").hidden = step === null;
    $("app").classList.toggle("stepping", step !== null);
    app.refresh();
  }

  function play(on) {
    clearTimeout(timer);
    [playing, timer] = [on, null];
    setText($("play"), on ? "Pause" : "Play");
  }

  function jump(step) {
    play(false);
    go(step === null ? null : clamp(step, 0, total()));
  }

  $("solved").onchange = $("steps").onchange = () => jump($("steps").checked ? 0 : null);
  $("back").onclick = () => jump(app.step - 1);
  $("forward").onclick = () => jump(app.step + 1);
  $("scrub").oninput = () => jump(Number($("scrub").value));
  $("play").onclick = () => {
    play(!playing);
    if (playing) go(app.step < total() ? app.step + 1 : 0);
  };

  /** `settled` says that the scene is the one for the current state and step. */
  function show(settled) {
    const { step } = app.scene;
    $("box-figure").hidden = $("gap-figure").hidden = !step;
    if (app.step === null) return;
    if (settled && step) app.step = step.at; // the run may have become shorter
    $("scrub").max = total();
    $("scrub").value = app.step;
    setText(
      $("position"),
      step ? `${step.at.toLocaleString("en")} of ${step.total.toLocaleString("en")}` : "no steps",
    );
    $("work").replaceChildren(...(step ? work(step) : []));
    if (step) {
      drawBox($("box"), step.box);
      drawGap($("gap"), step);
    }
    if (!playing || !settled || timer) return;
    if (app.step >= total()) return play(false);
    timer = setTimeout(() => {
      timer = null;
      go(app.step + 1);
    }, pace(app.step));
  }
  return { show, stop: () => play(false) };
}

function work({ work, prose }) {
  if (prose) return prose.split("\n").map((line) => html("p", {}, line));
  return work.flatMap(([name, equals, remark]) => [
    html("b", {}, name),
    html("span", {}, `= ${equals}`, remark && html("em", {}, remark)),
  ]);
}
