// The rows of every branch's series, fetched as they appear.
import { ask } from "./api.js?token={{token}}";
import { TIME_UNITS } from "./format.js?token={{token}}";
import { announce, on, store } from "./store.js?token={{token}}";

/** @type {{columns: string[], rows: (?number)[][], times: number[]}[]} by run; times in seconds */
export const series = [];

async function extend(run, wanted) {
  const held = series[run] || (series[run] = { columns: [], rows: [], times: [] });
  while (held.rows.length < wanted) {
    const { columns, rows } = await ask(`series?run=${run}&from=${held.rows.length}`);
    if (!rows.length) return;
    // The first column is the time, and its name ends in its unit.
    const seconds = TIME_UNITS[columns[0].split("_").pop()] || 1;
    held.columns = columns;
    held.rows.push(...rows);
    held.times.push(...rows.map((row) => row[0] * seconds));
    announce("series");
  }
}

/** @returns {?number} a column of the current run, in the last row that is not after `time` */
export function valueAt(column, time) {
  const held = series[store.state.run];
  const row = held && held.rows[held.times.findLastIndex((at) => at <= time * (1 + 1e-6))];
  const value = row && row[held.columns.indexOf(column)];
  return Number.isFinite(value) ? value : null;
}

export function startSeries() {
  let busy = false;
  on("state", async () => {
    if (busy) return;
    busy = true;
    // What fails is asked for again with the next state, whose poll reports a lost connection.
    await Promise.allSettled(store.state.runs.map(({ rows }, run) => extend(run, rows)));
    busy = false;
  });
}
