// Every page works without this script. It keeps progress fresh and saves a few clicks.
"use strict";

const REFRESH_MILLISECONDS = 1500;
const FOCUSABLE = "a, button, input, select, summary";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const served = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));

// While something is [data-busy], the page is fetched again and its [data-live] regions are swapped.
async function refresh() {
  if (!document.querySelector("[data-busy]")) return;
  const replaced = document.hidden || (await fetchAndSwap().catch(() => true));
  if (replaced) setTimeout(refresh, REFRESH_MILLISECONDS);
}

async function fetchAndSwap() {
  const response = await fetch(location.href, { headers: { "x-live": "1" } });
  if (response.status >= 500) return true; // the server may be restarting
  if (!response.ok || response.redirected) return false;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of all("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh) continue;
    region.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
    if (served.get(region.id) !== fresh.innerHTML && !region.matches(":active")) swap(region, fresh);
  }
  return true;
}

function swap(region, fresh) {
  served.set(region.id, fresh.innerHTML);
  const focused = region.contains(document.activeElement) && purpose(document.activeElement);
  const alike = () => all(FOCUSABLE, region).filter((control) => purpose(control) === focused);
  const position = alike().indexOf(document.activeElement);
  const opened = all("details[open][id]", region).map((details) => details.id);
  region.replaceChildren(...fresh.childNodes);
  offerCopying();
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (!focused) return;
  // If the control has gone, the keyboard stays in the region, where Enter presses nothing.
  region.tabIndex = -1;
  (alike()[position] ?? region).focus({ preventScroll: true });
}

// What a control does. Each post's button sends the same form, with only a hidden field to tell them apart.
function purpose(control) {
  const fields = control.form ? all("[type=hidden]", control.form).map((field) => field.value) : [];
  const target = control.getAttribute("formaction") ?? control.form?.getAttribute("action") ?? control.href;
  return JSON.stringify([control.tagName, control.name, control.getAttribute("value"), target, fields]);
}

setTimeout(refresh, REFRESH_MILLISECONDS / 2);

// Arrow keys change a closed menu at each press, so keyboard users apply filters with Enter or the button.
for (const form of all("[data-filters]")) {
  let byKeyboard = false;
  form.addEventListener("pointerdown", () => (byKeyboard = false));
  form.addEventListener("keydown", () => (byKeyboard = true));
  form.addEventListener("change", (event) => {
    if (event.target.tagName === "SELECT" && !byKeyboard) form.requestSubmit();
  });
}

function offerCopying() {
  for (const button of all("[data-copy]")) button.hidden = !navigator.clipboard;
}
offerCopying();
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  await navigator.clipboard.writeText(document.getElementById(target.dataset.copy).value);
  target.textContent = "Copied";
});

// The arrow keys go from one replacement to the next, past the links and boxes between.
for (const form of all("[data-replacements]")) {
  const fields = all("[inputmode=url]", form);
  form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !fields.includes(event.target)) return;
    event.preventDefault();
    fields[fields.indexOf(event.target) + step]?.focus();
  });
}

for (const button of all("[data-dismiss]")) {
  const toast = button.parentElement;
  button.hidden = false;
  button.addEventListener("click", () => toast.remove());
  if (toast.matches(".brief")) setTimeout(() => toast.remove(), 6000);
}

for (const list of all("[data-zones]")) {
  list.append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => new Option(zone)));
}

document.querySelector(".tabs [aria-current]")?.parentElement.scrollTo({
  left: document.querySelector(".tabs [aria-current]").offsetLeft - 100,
});
