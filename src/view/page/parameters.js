// The live parameters, and the events that changing them leaves.
import { explain } from "./api.js?token={{token}}";
import { send } from "./connection.js?token={{token}}";
import { byId, make, say, whenChanged } from "./dom.js?token={{token}}";
import { duration } from "./format.js?token={{token}}";
import { on, store } from "./store.js?token={{token}}";

function editor({ type, choices }) {
  const options = type === "boolean" ? ["true", "false"] : type === "choice" && choices;
  return options
    ? make("select", {}, ...options.map((option) => new Option(option)))
    : make("input", { type: "text", spellcheck: false, autocomplete: "off" });
}

/** A bare number keeps the unit of the value that it replaces, so 30 over "45 min" is not hours. */
function withUnit(typed, current, usual) {
  if (!typed || !Number.isFinite(Number(typed))) return typed;
  const [, unit] = /^[-+]?[\d.]+(?:e[-+]?\d+)?\s*([^\d\s.].*)?$/i.exec(current) || [];
  return `${typed} ${unit || usual || ""}`.trim();
}

function row(parameter) {
  const { key, help, unit, range } = parameter;
  const input = Object.assign(editor(parameter), { name: key });
  const refusal = make("p.refusal", { role: "alert" });
  const name = key.split(/(?<=\.)/).flatMap((part) => [part, make("wbr")]);
  const element = make("div.parameter", {},
    make("label.row", {}, make("span.wide", {}, ...name), input),
    make("p.note", {}, `${help} (${[unit, range].filter(Boolean).join("; ")})`), refusal);
  const opening = store.state.values[key];
  const refuse = (text) => {
    refusal.textContent = text;
    input.ariaInvalid = String(Boolean(text));
  };
  // What the user typed stays until the run's own value changes, so that it can be mended.
  const show = (value) => {
    input.value = value;
    refuse("");
    element.classList.toggle("changed", value !== opening);
  };
  input.onchange = async () => {
    const value = withUnit(input.value.trim(), store.state.values[key], unit);
    try {
      const { step } = await send({ do: "set", values: { [key]: value } });
      refuse("");
      say(`${key} is ${value} from step ${step}.`);
    } catch (error) {
      refuse(explain(error));
    }
  };
  input.onkeydown = (event) => {
    if (event.key === "Escape") show(store.state.values[key]);
  };
  return { key, element, follow: whenChanged(show), text: `${key} ${help}`.toLowerCase() };
}

const listEvents = whenChanged((events) => byId("events").replaceChildren(
  ...events.map(({ at_s: at, text }) =>
    make("li", {}, make("b", {}, `${duration(at)}:`), ` ${text}`)).reverse()));

export function startParameters() {
  const rows = store.about.parameters.map(row);
  byId("parameters").append(...rows.map(({ element }) => element));
  byId("search").oninput = () => {
    const terms = byId("search").value.toLowerCase().split(/\s+/);
    for (const { element, text } of rows) element.hidden = !terms.every((term) => text.includes(term));
    byId("no-parameters").hidden = rows.some(({ element }) => !element.hidden);
  };
  on("state", () => {
    for (const { key, follow } of rows) follow(store.state.values[key]);
    listEvents(store.state.events);
  });
}
