// What the parts of the page share, and how they hear that it changed.

/**
 * @typedef {[number, number, number]} Vector
 * @typedef {{target: Vector, forward: Vector, up: Vector, span: number}} Camera
 * @typedef {"look"|"state"|"frame"|"series"|"theme"|"reconnected"} Topic
 */

/** `about`, `state` and `look` are as in docs/view-api.md. `frame` is what the picture shows. */
export const store = { about: null, state: null, look: null, frame: null, moving: false };

const topics = new EventTarget();
/** @param {Topic} topic */
export const on = (topic, listener) => topics.addEventListener(topic, () => listener());
/** @param {Topic} topic */
export const announce = (topic) => topics.dispatchEvent(new Event(topic));

export const copy = (value) => JSON.parse(JSON.stringify(value));
export const fieldOf = (name) => store.about.fields.find((field) => field.name === name);

// Another run may serve on the same port later, and must not inherit this one's look.
const OWNER = "{{token}}";

/** @returns {*} what this tab kept under `name` before a reload, or null */
export function recall(name) {
  try {
    const kept = JSON.parse(sessionStorage.getItem(name));
    return kept && kept.owner === OWNER ? kept.value : null;
  } catch (error) {
    return null;
  }
}

export function keep(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify({ owner: OWNER, value }));
  } catch (error) {
    // With storage blocked, a reload only starts from the opening look.
  }
}

let resting;
/** @param {boolean} [moving] more changes are coming, so that a draft will do until they stop */
export function lookChanged(moving = false) {
  store.moving = moving;
  clearTimeout(resting);
  if (moving) resting = setTimeout(lookChanged, 250);
  keep("look", store.look);
  announce("look");
}
