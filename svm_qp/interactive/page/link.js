// Requests to Python, and what the page says while it waits for them.

const PATIENCE = 300; // milliseconds before a wait is worth mentioning
const PREPARING = {
  smo: "Starting the solver. The first time, Numba compiles it: allow up to a minute…",
  cvxpy: "Loading CVXPY…",
};

export class Link {
  #waits = [];
  #prepared = {};
  #newest = null;
  #running = false;

  /** `send` takes a request and resolves to its reply. `say` shows a text, or hides it on null. */
  constructor(send, say) {
    Object.assign(this, { send, say });
  }

  async ask(request, text, patience = PATIENCE) {
    const wait = { text, due: false };
    const tell = () => this.say(this.#waits.find(({ due }) => due)?.text ?? null);
    const timer = setTimeout(() => {
      wait.due = true;
      tell();
    }, patience);
    this.#waits.push(wait);
    const reply = await this.send(request);
    clearTimeout(timer);
    this.#waits = this.#waits.filter((other) => other !== wait);
    tell();
    return reply;
  }

  /** Python compiles and imports once, under a message of its own, and never inside a drag. */
  prepare(part) {
    return (this.#prepared[part] ??= this.ask({ kind: "prepare", part }, PREPARING[part], 0));
  }

  /**
   * Run a job now or, if one is running, next, in place of any that was waiting. With one at a
   * time, replies cannot overtake each other, and a fast drag builds no queue.
   */
  async latest(job) {
    this.#newest = job;
    if (this.#running) return;
    this.#running = true;
    try {
      while ((job = this.#newest)) {
        this.#newest = null;
        await job();
      }
    } finally {
      this.#running = false;
    }
  }
}
