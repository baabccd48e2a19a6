// Keeps what a reader does to a stand-in, and does it to the widget that takes its place.
import { hurry } from "./connection.js";

const touches = new WeakMap(); // for each stand-in, what is still to be passed on
const pathOf = (control) => JSON.parse(control.dataset.path);
const nextFrame = () => new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, document.hidden ? 100 : 2000)));
const CONTROLS = "button, select, input, [role=slider]:not(.hc-ring)";

export function watchStandIn(standIn) {
  touches.set(standIn, []);
  const note = (touch) => {
    const kept = touches.get(standIn);
    if (touch.name && kept.at(-1)?.control === touch.control) kept.pop();
    kept.push(touch);
    standIn.classList.add("touched");
    hurry();
  };
  standIn.addEventListener("input", ({ target: control }) => {
    if (!control.dataset.path || !control.validity.valid || control.value === "") return;
    const value = control.selectedIndex ?? control.valueAsNumber;
    if (control.type === "range") control.nextSibling.textContent = JSON.parse(control.dataset.labels ?? "[]")[value] ?? value;
    note({ control, name: control.name, value });
  });
  standIn.addEventListener("click", ({ target }) => target.matches("button[data-path]") && note({ control: target }));
  for (const control of standIn.querySelectorAll(".hc-touch")) showRings(control, note);

  const linked = new URLSearchParams(location.hash.slice(1)).get("explorer");
  if (linked && standIn.firstElementChild?.dataset.explorer === linked) {
    standIn.classList.add("touched"); // its picture is not yet the link's
    hurry();
    addEventListener("load", () => standIn.firstElementChild.scrollIntoView());
  }
}

async function showRings(control, note) {
  const state = JSON.parse(control.dataset.state);
  const set = (name, value) => note({ control, name, value: (state[name] = value) });
  const model = { get: (name) => state[name], set, on() {}, save_changes() {} };
  (await import("/site/explorers/touch.js")).default.render({ model, el: control });
}

// The widget is drawn out of sight, and shown once it has caught up.
export async function replaceStandIn(slot, live, model, kernel) {
  const standIn = slot.querySelector(".stand-in");
  if (!standIn) return;
  const kept = touches.get(standIn);
  // Paths hold for the widget as it began, and an answer may rearrange it.
  const controls = [...standIn.querySelectorAll("[data-path]")];
  const modelAt = (path) => path.reduce((box, i) => box?.get("children")?.[i], model);
  const models = new Map(controls.map((each) => [each, modelAt(pathOf(each))]));
  const twins = new Map(controls.map((each) => [each, twinOf(each, live)]));
  // A figure is painted when the reader comes near it. Until then the page's picture and rings serve.
  for (const sent of standIn.querySelectorAll("[data-picture]")) {
    const path = JSON.parse(sent.dataset.picture);
    const picture = path.reduce((box, i) => box?.children[i], live.firstElementChild);
    if (picture && modelAt(path)?.get("value")?.byteLength === 0) picture.src = sent.currentSrc;
  }
  for (const rings of standIn.querySelectorAll(".hc-touch")) {
    const layer = models.get(rings);
    if (!layer?.get("panel")?.xlim) layer?.set_state({ panel: JSON.parse(rings.dataset.state).panel });
  }
  // One of another height may not have its phone's layout yet, so it gets a few more rounds.
  let rounds = 4;
  const fits = () => Math.abs(live.firstElementChild?.offsetHeight - standIn.firstElementChild?.offsetHeight) < 10;
  do {
    await nextFrame();
    await nextFrame(); // by now it has told the kernel its width, and any link's settings
    const touch = kept.shift();
    if (touch?.name) {
      models.get(touch.control)?.set(touch.name, touch.value);
      models.get(touch.control)?.save_changes();
    } else if (touch) (twins.get(touch.control) ?? twinOf(touch.control, live))?.click();
    await answered(kernel);
    await Promise.allSettled([...live.querySelectorAll("img")].map((picture) => picture.decode()));
  } while (kept.length || isHeld(standIn) || (!fits() && rounds-- > 0));

  const focused = standIn.contains(document.activeElement) && document.activeElement;
  const ring = [...standIn.querySelectorAll(".hc-ring")].indexOf(focused);
  const others = [...standIn.querySelectorAll("a, summary")].indexOf(focused);
  standIn.remove();
  const heir = twins.get(focused) ?? live.querySelectorAll(".hc-ring")[ring] ?? live.querySelectorAll("a, summary")[others];
  heir?.focus({ preventScroll: true });
}

// The kernel answers in order, so this returns after all that was sent before it.
async function answered(kernel) {
  if (kernel.isDisposed) return;
  await kernel.requestCommInfo({ target_name: "nothing" }).catch(() => {});
  await nextFrame();
}

function twinOf(control, live) {
  const within = pathOf(control).reduce((box, i) => box?.children[i], live.firstElementChild);
  return within?.matches(CONTROLS) ? within : within?.querySelector(CONTROLS);
}

function isHeld(standIn) {
  return standIn.matches(":active") || (CSS.supports("selector(:open)") && standIn.querySelector("select:open"));
}
