// Mouse, touch and keys on the picture.
import { canOrbit, orbit, pan, resetCamera, zoom } from "./camera.js?token={{token}}";
import { byId } from "./dom.js?token={{token}}";
import { pick } from "./spot.js?token={{token}}";
import { lookChanged } from "./store.js?token={{token}}";

const CLICK_SLOP_PX = 5;
const ZOOM_STEP = 1.3;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const picture = byId("picture");

/** @returns {[number, number]} the pointer's offset, as camera.js counts them */
function offset(event) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return [(event.clientX - left - width / 2) / height, (top + height / 2 - event.clientY) / height];
}

function drag(x, y, panning) {
  if (panning || !canOrbit()) pan(x, y);
  else orbit(x * Math.PI, -y * Math.PI);
}

/** One of two fingers has moved. */
function pinch(from, to, other) {
  const apart = (finger) => Math.max(Math.hypot(finger[0] - other[0], finger[1] - other[1]), 0.01);
  pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
  zoom(apart(to) / apart(from), (to[0] + other[0]) / 2, (to[1] + other[1]) / 2);
}

function followPointers() {
  const pointers = new Map();
  let dragged = false;
  picture.onpointerdown = (event) => {
    picture.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, offset(event));
    dragged = pointers.size > 1;
  };
  picture.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), offset(event)];
    if (!from) return;
    const [x, y] = [to[0] - from[0], to[1] - from[1]];
    if (!dragged && Math.hypot(x, y) * picture.clientHeight < CLICK_SLOP_PX) return;
    dragged = true;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((place) => place !== to);
    if (other) pinch(from, to, other);
    else drag(x, y, event.shiftKey || event.buttons > 1);
    lookChanged(true);
  };
  picture.onpointerup = picture.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (dragged) lookChanged();
    else if (event.type === "pointerup" && event.button === 0) pick(...offset(event));
  };
}

function onWheel(event) {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
  // A touchpad's pinch comes as a wheel with Ctrl, in much smaller steps.
  zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)), ...offset(event));
  lookChanged(true);
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter") pick(0, 0, true);
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  drag(...ARROWS[event.key].map((way) => way * 0.04), event.shiftKey);
  lookChanged(true);
}

export function startGestures() {
  followPointers();
  picture.addEventListener("wheel", onWheel, { passive: false });
  picture.onkeydown = onKey;
  picture.oncontextmenu = (event) => event.preventDefault();
  const buttons = {
    "zoom-in": () => zoom(ZOOM_STEP),
    "zoom-out": () => zoom(1 / ZOOM_STEP),
    reset: resetCamera,
  };
  for (const [id, move] of Object.entries(buttons)) {
    byId(id).onclick = () => {
      move();
      lookChanged();
    };
  }
}
