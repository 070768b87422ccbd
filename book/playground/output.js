// One job at a time: its worker, progress, Stop button, notes and results.

import { box, button, element } from "./dom.js";
import { Runner, Stopped } from "./runner.js";

/** @import { Message } from "./messages.js" */

export class Output {
  runner = new Runner();
  results = box("results");
  #status = element("span", { role: "status" });
  #clock = element("span", { className: "clock" });
  #bar = element("progress", { max: 1, hidden: true, ariaLabel: "Progress" });
  #stop = button("Stop", () => this.runner.stop());
  #stale = box("stale", "The input has changed since this result.");
  #messages = box("messages");
  /** The seconds that the job may take, if its progress is measured in time. */
  #budget = 0;
  /** The number of the latest task. */
  #latest = 0;
  #afterStop;

  /**
   * @param {HTMLElement} parent
   * @param {HTMLElement} afterStop Takes the focus when the Stop button goes.
   */
  constructor(parent, afterStop) {
    this.#afterStop = afterStop;
    [this.#stop.hidden, this.#stale.hidden] = [true, true];
    const line = box("progress", this.#status, this.#clock, this.#stop);
    parent.append(line, this.#bar, this.#stale, this.#messages, this.results);
  }

  /** @param {boolean} isStale */
  set stale(isStale) {
    this.#stale.hidden = !isStale;
    this.results.classList.toggle("dimmed", isStale);
  }

  /** @param {string} text */
  say(text) {
    this.#status.textContent = text;
  }

  /** @param {number} share */
  advance(share) {
    this.#bar.value = share;
  }

  /** @param {Message} message */
  listen = ({ kind, body }) => {
    if (kind === "note") this.#messages.append(box("note", body));
    if (kind === "budget") this.#budget = body;
  };

  /** Starts afresh, so that nothing of an earlier job is left in the page or in the engine. */
  clear() {
    this.runner.stop();
    this.#messages.replaceChildren();
    this.results.replaceChildren();
    this.stale = false;
  }

  /**
   * @param {string} doing
   * @param {() => Promise<string>} task It gives the words that announce its end.
   */
  async perform(doing, task) {
    const [own, started] = [++this.#latest, performance.now()];
    const tick = () => {
      if (own !== this.#latest) return;
      const seconds = (performance.now() - started) / 1000;
      this.#clock.textContent = `${seconds.toFixed(1)} s`;
      if (this.#budget > 0) this.advance(seconds / this.#budget);
    };
    const timer = setInterval(tick, 100);
    this.#budget = 0;
    this.#bar.removeAttribute("value");
    this.#setRunning(true);
    this.say(doing);
    const ending = await task().catch((/** @type {Error} */ error) => error);
    clearInterval(timer);
    if (own !== this.#latest) return;
    tick();
    this.#setRunning(false);
    if (typeof ending === "string") return this.say(ending);
    if (ending instanceof Stopped) return this.say("Stopped. What was not finished has no answer.");
    this.say("Error.");
    this.#messages.append(element("div", { className: "error", role: "alert" }, ending.message));
  }

  /** @param {boolean} isRunning */
  #setRunning(isRunning) {
    if (!isRunning && document.activeElement === this.#stop) this.#afterStop.focus();
    [this.#bar.hidden, this.#stop.hidden] = [!isRunning, !isRunning];
  }
}
