// The page's side of a worker.

/** @import { Message, Request, Results } from "./messages.js" */

/** The request was ended by the page. */
export class Stopped extends Error {}

/** @type {(name: string) => Promise<Response>} */
export async function load(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name} could not be loaded (${response.status})`);
  return response;
}

/** @type {Promise<WebAssembly.Module> | undefined} */
let loaded;

/** The engine is loaded once for all workers, and again only if that failed. */
function engineModule() {
  loaded ??= load("engine.wasm")
    .then(async (response) => WebAssembly.compile(await response.arrayBuffer()))
    .catch((error) => {
      loaded = undefined;
      throw error;
    });
  return loaded;
}

export class Runner {
  /** @type {Worker | undefined} */
  #worker;
  /**
   * Fails the request that is running.
   * @type {((error: Error) => void) | undefined}
   */
  #fail;

  /** Ends the worker with all that it holds. The next request starts another. */
  stop(reason = new Stopped()) {
    this.#worker?.terminate();
    this.#fail?.(reason);
    [this.#worker, this.#fail] = [undefined, undefined];
  }

  /**
   * A request that is still running is stopped.
   * @template {keyof Results} Job
   * @param {Request & { job: Job }} request
   * @param {(message: Message) => void} listen Gets the messages before the last.
   * @returns {Promise<Results[Job]>}
   */
  ask(request, listen = () => {}) {
    if (this.#fail) this.stop();
    this.#worker ??= new Worker(new URL("worker.js", import.meta.url));
    const worker = this.#worker;
    const abandon = (/** @type {string} */ why) => {
      if (this.#worker === worker) this.stop(new Error(`The engine failed, so there is no answer: ${why}`));
    };
    return new Promise((resolve, reject) => {
      this.#fail = reject;
      worker.onerror = (event) => abandon(event.message ?? "its worker could not be started");
      worker.onmessage = (/** @type {MessageEvent<Message>} */ { data }) => {
        if (this.#worker !== worker) return;
        if (data.kind === "crash") return abandon(data.body);
        if (data.kind !== "result" && data.kind !== "error") return listen(data);
        this.#fail = undefined;
        if (data.kind === "result") resolve(/** @type {Results[Job]} */ (data.body));
        else reject(new Error(data.body));
      };
      engineModule().then(
        (module) => worker.postMessage({ module, request }),
        (error) => abandon(error.message),
      );
    });
  }
}
