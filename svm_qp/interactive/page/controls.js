// The data set, the margin, the kernel and the method.
import { className, html, setText, typed } from "./dom.js";
import { forPython } from "./store.js";

const FORMULAS = {
  linear: "K = x·z",
  polynomial: "K = (γ x·z + coef0)^degree",
  rbf: "K = exp(−γ ‖x − z‖²)",
  sigmoid: "K = tanh(γ x·z + coef0)",
  own: "K is your Python function",
};
const C_DECADES = [-3, 4]; // below and above the value that suits the data's units
const GAMMA_DECADES = [-2, 2];

/** A slider, and a box that takes any allowed value. `read` gives null to hide the two. */
function slider(store, { name, caption = name, log = false, step, range, allowed, read, write }) {
  const bar = html("input", { type: "range", id: `${name}-bar`, step, "aria-label": caption });
  const box = html("input", { type: "text", id: name, inputmode: "decimal", autocomplete: "off" });
  const element = html("div", { class: "slider" }, html("label", { for: name }, caption), bar, box);
  let last;
  bar.oninput = () =>
    write(log ? Number((10 ** bar.value).toPrecision(2)) : Number(bar.value), bar);
  bar.onchange = () => store.endGesture();
  box.onchange = () => {
    const value = box.value.trim() ? Number(box.value.replace("−", "-")) : NaN;
    const fine = Number.isFinite(value) && allowed.test(value);
    box.setCustomValidity(fine ? "" : `${caption} must be ${allowed.words}.`);
    box.ariaInvalid = !box.reportValidity();
    last = fine ? undefined : last;
    if (fine) write(value);
  };
  function show() {
    const value = read();
    element.hidden = value === null;
    bar.disabled = box.disabled = value === Infinity;
    if (value === null) return;
    [bar.min, bar.max] = range().map((end) => end.toFixed(1));
    bar.value = value === Infinity ? bar.max : log ? Math.log10(value) : value;
    if (value === last) return;
    box.value = bar.ariaValueText = value === Infinity ? "∞" : typed(value, 15);
    box.setCustomValidity("");
    [box.ariaInvalid, last] = [false, value];
  }
  return { element, show };
}

export function connectControls(app) {
  const { $, store } = app;
  const usual = (kernel = store.state.kernel) => store.now.about.usual[kernel];
  const around = (value, decades) => decades.map((decade) => Math.log10(value) + decade);
  const positive = { test: (value) => value > 0, words: "a number above 0, such as 0.5 or 1e3" };

  const parameter = (name, options) =>
    slider(store, {
      name,
      read: () => store.state.parameters[store.state.kernel]?.[name] ?? null,
      write(value, gesture) {
        const { kernel, parameters } = store.state;
        store.set(
          { parameters: { ...parameters, [kernel]: { ...parameters[kernel], [name]: value } } },
          gesture,
        );
      },
      ...options,
    });
  const whole = {
    test: (value) => Number.isInteger(value) && value >= 1 && value <= 10,
    words: "a whole number from 1 to 10",
  };
  const sliders = [
    slider(store, {
      name: "C",
      log: true,
      step: 0.1,
      range: () => around(usual().C, C_DECADES),
      allowed: positive,
      read: () => (store.state.hard ? Infinity : store.state.C),
      write: (C, gesture) => store.set({ C }, gesture),
    }),
    parameter("degree", { step: 1, range: () => [1, 10], allowed: whole }),
    parameter("gamma", {
      caption: "γ",
      log: true,
      step: 0.1,
      range: () => around(usual().gamma, GAMMA_DECADES),
      allowed: positive,
    }),
    parameter("coef0", {
      step: 0.1,
      range: () => [-3, 3],
      allowed: { test: () => true, words: "a number, such as -0.5" },
    }),
  ];
  $("C-slider").append(sliders[0].element);
  $("kernel-sliders").append(...sliders.slice(1).map(({ element }) => element));

  let opened = 0;
  async function open(request) {
    const mine = ++opened;
    const reply = await app.ask(request, "Loading the points…");
    if (mine === opened) reply ? store.open(reply) : show();
  }
  $("source").onchange = () => open({ kind: "open", source: $("source").value });
  $("reset").onclick = () => open({ kind: "open", source: store.state.source });
  $("standardise").onclick = () => open({ kind: "standardise", state: forPython(store.state) });
  $("hard").onchange = $("soft").onchange = () => store.set({ hard: $("hard").checked });
  $("method").onchange = () => store.set({ method: $("method").value });
  $("kernel").onchange = () => {
    const [kernel, { method, C }] = [$("kernel").value, store.state];
    store.set({
      kernel,
      method: method === "primal" && kernel !== "linear" ? "dual" : method,
      // In very small or large units the linear kernel's C has a range of its own.
      C: usual(kernel).C === usual().C ? C : usual(kernel).C,
    });
  };

  function show() {
    const { state, about } = store.now;
    if (!$("source").length) {
      $("source").append(
        ...about.sources.map(([value, title]) => html("option", { value }, title)),
      );
    }
    for (const name of ["source", "kernel", "method"]) $(name).value = state[name];
    $(state.hard ? "hard" : "soft").checked = true;
    $("own-kernel").hidden = $("own-kernel").disabled = !about.ownKernel;
    $("method").querySelector("[value=primal]").disabled = state.kernel !== "linear";
    const [formula, power] = FORMULAS[state.kernel].split("^");
    $("formula").replaceChildren(formula, power ? html("sup", {}, power) : "");
    for (const each of sliders) each.show();
    for (const k of [0, 1]) setText($(`class-${k}`), className(about, k, true));
    // Not `disabled`, which would throw the keyboard's focus out of the page.
    $("undo").ariaDisabled = !store.past.length;
    $("redo").ariaDisabled = !store.future.length;
    $("controls").inert = $("toolbar").inert = false;
  }
  return show;
}
