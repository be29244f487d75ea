// The timeline. Snapshots are sought at once, but a rewind makes a folder, so it takes a click.
import { command } from "./connection.js?token={{token}}";
import { byId, make, setText, styled, whenChanged } from "./dom.js?token={{token}}";
import { clock, duration, timeTicks } from "./format.js?token={{token}}";
import { on, store } from "./store.js?token={{token}}";

const slider = byId("moment");
/** @type {?number} the time under the user's hand; the handle follows the run while it is null */
let chosen = null;

const percent = (time) => `${(100 * time) / (store.state.duration_s || 1)}%`;
const placed = (element, time) => styled(element, { left: percent(time) });

const drawMarks = whenChanged(({ events, moments, total, most }) => {
  byId("marks").replaceChildren(
    ...moments.map((time) => placed(make("i.moment"), time)),
    ...events.filter((event) => event.at_s <= total).map(({ at_s: at, text }) =>
      placed(make("i.event", { title: `${duration(at)}: ${text}` }), at)));
  byId("ticks").replaceChildren(
    ...timeTicks(total, most).map(({ at, label }) => placed(make("span", {}, label), at)));
});

function draw() {
  const { events, moments, duration_s: total, time_s: now, step_s: step } = store.state;
  const time = chosen === null ? now : chosen;
  // Whole steps, since a step such as 0.1 s would leave the last one out of reach.
  Object.assign(slider, { max: Math.round(total / step), value: Math.round(time / step) });
  slider.ariaValueText = clock(time, total);
  byId("progress").style.width = percent(now);
  byId("rewind").disabled = chosen === null;
  setText("rewind", chosen === null ? "Rewind" : `Rewind to ${clock(chosen, total)}`);
  drawMarks({ events, moments, total, most: Math.max(slider.clientWidth / 60, 2) });
}

export function forgetChoice() {
  chosen = null;
  draw();
}

/** An arrow key moves by less than the gap between snapshots, which would go nowhere. */
function hop(event) {
  const { moments, time_s: now } = store.state;
  const later = moments.find((time) => time > now);
  const earlier = moments.findLast((time) => time < now);
  const time = { ArrowRight: later, ArrowUp: later, ArrowLeft: earlier, ArrowDown: earlier }[event.key];
  if (time === undefined) return;
  event.preventDefault();
  command({ do: "seek", time_s: time });
}

export function startTimeline() {
  const { live } = store.about;
  const seek = whenChanged(([time]) => command({ do: "seek", time_s: time }));
  slider.oninput = () => {
    const { step_s: step, time_s: now, moments } = store.state;
    chosen = slider.valueAsNumber * step;
    const nearer = (a, b) => (Math.abs(a - chosen) <= Math.abs(b - chosen) ? a : b);
    if (!live) seek([moments.reduce(nearer, Infinity), now]);
    else if (chosen >= now) chosen = null;
    draw();
  };
  if (!live) Object.assign(slider, { onkeydown: hop, onchange: () => { chosen = null; } });
  byId("rewind").onclick = async () => {
    if (!await command({ do: "rewind", time_s: chosen })) return;
    byId("play").focus();
    forgetChoice();
  };
  on("state", draw);
}
