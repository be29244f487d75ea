// What surrounds the instruments: the theme, the tabs and the keys that work anywhere.
import { byId } from "./dom.js?token={{token}}";
import { closeSpot } from "./spot.js?token={{token}}";
import { announce, keep, lookChanged, recall, store } from "./store.js?token={{token}}";
import { forgetChoice } from "./timeline.js?token={{token}}";

const BUTTONS = {
  " ": "play", ".": "step", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "reset",
  s: "save-picture", t: "theme", "?": "show-keys",
};
const page = document.documentElement;

export function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const ofSystem = () => (system.matches ? "dark" : "light");
  const apply = (theme) => {
    page.dataset.theme = theme;
    if (!store.look) return;
    store.look.theme = theme;
    lookChanged();
    announce("theme");
  };
  system.onchange = () => apply(recall("theme") || ofSystem());
  system.onchange();
  byId("theme").onclick = () => {
    const theme = page.dataset.theme === "dark" ? "light" : "dark";
    // Switching back to the system's theme follows the system again.
    keep("theme", theme === ofSystem() ? null : theme);
    apply(theme);
  };
}

export function startTabs() {
  const tabs = [...document.querySelectorAll("[role=tab]")].filter((tab) => tab.offsetParent);
  const select = (chosen) => {
    for (const tab of tabs) {
      Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    keep("tab", chosen.id);
  };
  tabs.forEach((tab, i) => {
    tab.onclick = () => select(tab);
    tab.onkeydown = ({ key }) => {
      const next = tabs[(i + { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key]) % tabs.length];
      if (!next) return;
      select(next);
      next.focus();
    };
  });
  select(tabs.find((tab) => tab.id === recall("tab")) || tabs[0]);
}

function onKey(event) {
  const { target, altKey, ctrlKey, metaKey } = event;
  const key = (event.key || "").toLowerCase();
  if (altKey || ctrlKey || metaKey || byId("keys").open) return;
  if (key === "escape") {
    closeSpot();
    forgetChoice();
  }
  if (target.matches("select, [type=text], [type=number], [type=search]")) return;
  if (key === " " && target.matches("button, summary, [type=checkbox], [type=color]")) return;
  if (key === "/" && store.about.live) {
    event.preventDefault();
    byId("tab-steer").click();
    byId("search").focus();
  } else if (key in BUTTONS) {
    event.preventDefault();
    byId(BUTTONS[key]).click();
  }
}

export function startKeys() {
  byId("show-keys").onclick = () => byId("keys").showModal();
  document.addEventListener("keydown", onKey);
}
