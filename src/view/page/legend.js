// What the picture's colours and lengths mean. It follows the frame shown, not the one asked for.
import { byId, make, setText, styled, whenChanged } from "./dom.js?token={{token}}";
import { length, number, roundBelow, words } from "./format.js?token={{token}}";
import { fieldOf, on, store } from "./store.js?token={{token}}";

export const hasCodes = ({ draw }) => draw === "solid" || draw === "cells";

/** What each way of drawing a body is called. */
export const BODY_DRAWS = { wall: "on the wall", lines: "on streamlines", section: "on slices and cuts" };

/** A layer's colours from low to high, as a CSS background. */
export function gradient(layer) {
  let stops = layer.colour ? ["transparent", layer.colour] : store.about.maps[layer.map];
  if (hasCodes(layer)) {
    stops = layer.codes.filter((code) => code.shown).map(({ colour }, i, all) =>
      `${colour} ${(100 * i) / all.length}% ${(100 * (i + 1)) / all.length}%`);
  }
  return stops.length ? `linear-gradient(to right, ${stops.join(", ")})` : "none";
}

export const codeName = (field, code) => words((fieldOf(field).codes || [])[code] || String(code));

function colourBar(layer, [low, high] = []) {
  const unit = [fieldOf(layer.field).unit, layer.log && "log"].filter(Boolean).join(", ");
  // The ends of a narrow range, such as that of blood pressure, must still differ.
  const digits = Math.min(Math.max(Math.ceil(Math.log10(Math.abs(high) / (high - low))) + 1 || 3, 3), 7);
  return make("div.bar", {},
    make("p", {}, make("b", {}, words(layer.field)), make("small", {}, unit)),
    styled(make("i.ramp"), { background: gradient(layer) }),
    make("p.note", {}, make("span", {}, number(low, digits)), make("span", {}, number(high, digits))));
}

function key(layer) {
  const entries = layer.codes.flatMap(({ colour, shown }, code) => shown
    ? [make("li", {}, styled(make("i"), { color: colour }), codeName(layer.field, code))] : []);
  return make("div.codes", {},
    make("b", {}, words(layer.field)), make(`ul.key.${layer.draw}`, {}, ...entries));
}

const drawLegend = whenChanged(({ layers, ranges, cells }) => byId("legend").replaceChildren(
  ...layers.filter((one) => !hasCodes(one)).map((one) => colourBar(one, ranges[one.field])),
  ...layers.filter(hasCodes).map(key),
  ...(cells > 1 ? [make("p.note", {}, `1 cell in ${cells} is drawn`)] : [])));

function drawScale(camera) {
  const metresAPixel = (camera.span * store.about.lattice.spacing_m) / byId("picture").clientHeight;
  const metres = roundBelow(140 * metresAPixel);
  byId("scale-bar").style.width = `${metres / metresAPixel}px`;
  setText("scale-label", length(metres));
}

export function startLegend() {
  const draw = ({ look, ranges, reduction_error: error, cells_a_ball: cells }) => {
    // Of a body's shown layers, a slice has only one.
    const drawn = ({ field, shown }) => shown && (!ranges || field in ranges);
    drawLegend({ layers: look.layers.filter(drawn), ranges: ranges || {}, cells });
    drawScale(look.camera);
    setText("reduction", error === null ? "" : `reduction error ${(100 * error).toFixed(1)} %`);
  };
  // Taking its room now spares the first frame from being asked for at the wrong size.
  draw({ look: store.look, ranges: null, reduction_error: null });
  on("frame", () => draw(store.frame));
}
