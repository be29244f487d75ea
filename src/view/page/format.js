// Numbers, times and lengths as people read them.

/** Seconds in each unit of time, the largest first. */
export const TIME_UNITS = { d: 86400, h: 3600, min: 60, s: 1, ms: 1e-3 };

/** @param {?number} value */
export function number(value, digits = 3) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size >= 1e5 || size < 1e-3)) {
    return Number(value.toPrecision(digits)).toExponential().replace("+", "");
  }
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

let inMilliseconds = false;
/** @param {string} unit that of the model's own times */
export function keepTimeIn(unit) {
  inMilliseconds = unit === "ms";
}

/** @returns {[string, number]} the largest unit of which there is at least one, and its seconds */
const timeUnit = (seconds) =>
  Object.entries(TIME_UNITS).find(([, size]) => seconds >= size) ||
  (inMilliseconds ? ["ms", 1e-3] : ["s", 1]);

export function duration(seconds) {
  const [unit, size] = timeUnit(seconds);
  return `${number(seconds / size, inMilliseconds && unit === "s" ? 4 : 3)} ${unit}`;
}

/** A reading of steady width, such as "3 d 04:30", for a run that lasts `total` seconds. */
export function clock(seconds, total) {
  if (inMilliseconds) return `${(1e3 * seconds).toFixed(2)} ms`;
  if (total < 60) return `${seconds.toFixed(total < 0.1 ? 4 : 3)} s`;
  if (total < 3600) return duration(seconds);
  const minutes = Math.round(seconds / 60);
  const two = (count) => String(Math.floor(count)).padStart(2, "0");
  const ofDay = `${two((minutes / 60) % 24)}:${two(minutes % 60)}`;
  return total < 86400 ? ofDay : `${Math.floor(minutes / 1440)} d ${ofDay}`;
}

/** Rounding spares a place at the origin from reading as 1e-13 µm. */
export const length = (metres) => (Math.abs(metres) < 0.9995e-3
  ? `${number(Math.round(metres * 1e12) / 1e6)} µm` : `${number(metres * 1e3)} mm`);

/** The largest of 1, 2 or 5 times a power of ten that does not pass `limit`. */
export function roundBelow(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) || 1);
}

/** At most about `most` round numbers from `low` to `high`. */
export function ticks(low, high, most) {
  if (!(high > low)) return [low];
  const step = roundBelow((2.5 * (high - low)) / most);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

/** @returns {{at: number, label: string}[]} round times from zero to `total` seconds */
export function timeTicks(total, most) {
  const [unit, size] = timeUnit(inMilliseconds && total < 3 ? 0 : total / 2);
  return ticks(0, total / size, most).map((at) => ({
    at: at * size,
    label: at ? `${number(at)} ${unit}` : "0",
  }));
}

/** @returns {[number, string]} those of text such as "45 min"; NaN if it is no quantity */
export function quantity(text) {
  const [, value, unit] = /^([-+]?[\d.]+(?:e[-+]?\d+)?)\s*([^\d\s.].*)?$/i.exec(text) || [];
  return [Number(value), unit || ""];
}

/** A bare number keeps the unit of the value that it replaces, so 30 over "45 min" is not hours. */
export function withUnit(typed, current, usual) {
  if (!typed || !Number.isFinite(Number(typed))) return typed;
  return `${typed} ${quantity(current)[1] || usual || ""}`.trim();
}

/** A field's or a code's name, as words. */
export const words = (name) => name.replace(/_/g, " ");
