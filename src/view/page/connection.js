// Follows the run's state, sends it commands, and outlasts a lost connection.
import { Refusal, ask, explain } from "./api.js?token={{token}}";
import { say, setNotice } from "./dom.js?token={{token}}";
import { announce, store } from "./store.js?token={{token}}";

const POLL_MS = 250;
const RETRY_MS = 1000;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const isLost = () => document.body.classList.contains("lost");

/** @param {?Error} error */
function report(error) {
  const back = !error && isLost();
  document.body.classList.toggle("lost", Boolean(error));
  const text = error instanceof Refusal
    ? `The server refuses this page: ${error.message}`
    : "The connection to the run is lost. Trying again…";
  setNotice("connection", error ? text : "");
  if (back) announce("reconnected");
}

/** Asks until there is an answer. */
export async function insist(route) {
  for (;;) {
    try {
      const answer = await ask(route);
      report(null);
      return answer;
    } catch (error) {
      report(error);
      await sleep(RETRY_MS);
    }
  }
}

let wake = () => undefined;

export async function followState() {
  for (;;) {
    announce("state");
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, document.hidden ? RETRY_MS : POLL_MS);
    });
    store.state = await insist("state");
  }
}

let previous = Promise.resolve();

/** Sends a command, and throws if it is refused. Each waits its turn, so none overtakes another. */
export async function send(order) {
  const reply = previous.then(() => ask("command", order));
  previous = Promise.allSettled([reply]);
  const answer = await reply;
  wake();
  return answer;
}

/** @returns {Promise<boolean>} whether it was taken; the user is told if it was not */
export async function command(order) {
  try {
    await send(order);
    return true;
  } catch (error) {
    say(explain(error), true);
    return false;
  }
}
