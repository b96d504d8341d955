// Prepares a control for the real mouse and keyboard, or says why it cannot be used.

const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.1], [0.97, 0.9]];

// A custom select draws its placeholder or its value over its own input.
const isOwnOverlay = (hit, element) =>
  element.localName === "input" && attribute(element, "role") === "combobox" &&
  !hit.closest(NATIVE) && hit.offsetHeight <= 2 * element.offsetHeight &&
  holds(parentOf(parentOf(element)), hit);

// An upload button is often drawn beneath a file input that cannot be seen, and that takes its clicks.
const isItsFileInput = (hit, element) =>
  hit.type === "file" && getComputedStyle(hit).opacity === "0" && holds(parentOf(hit), element);

// A point at which the pointer reaches the element itself, and no other control within it.
function reachablePoint(element) {
  let cover = null;
  let fallback = null;
  for (const box of element.getClientRects()) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if (right <= left || bottom <= top) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      const standsForIt = hit.closest("label")?.control === element || isOwnOverlay(hit, element) || isItsFileInput(hit, element);
      if (!holds(element, hit) && !standsForIt) {
        cover ??= hit;
        continue;
      }
      const inner = hit.closest(`${NATIVE}, [role=button], [role=checkbox], label`);
      if (!inner || inner === element || !holds(element, inner)) return { point };
      fallback ??= { point, inner };
    }
  }
  return fallback ?? { cover };
}

// The point that a step names, from the element's corner. Whatever lies there takes the click.
function pointWithin(element, [right, down]) {
  const box = element.getBoundingClientRect();
  const point = { x: box.left + right, y: box.top + down };
  const hit = right < box.width && down < box.height ? elementAt(point.x, point.y) : null;
  if (!hit || !holds(element, hit)) return { cover: hit };
  const inner = enclosing(hit, (each) => each === element || roleOf(each) || handlersOf(each).click);
  return { point, inner: inner === element ? null : inner };
}

function optionFor(select, wanted) {
  const options = [...(select.options ?? [])].filter((each) => each.selected || !each.matches(":disabled"));
  return options.find((each) => collapseSpaces(each.label) === wanted) ?? options.find((each) => each.value === wanted);
}

// The labels that tell what using the element will do, for the write policy.
function labelsOf(element, step) {
  const nameAndHint = (each) => {
    const name = nameOf(each, roleOf(each));
    return [name, iconOf(each, name).hint];
  };
  if (step.action === "select") return [step.value, optionFor(element, step.value)?.label];
  if (step.action === "press" && gestureOf(element, roleOf(element)) === "click") {
    // A key works the control itself, but Enter in a checkbox sends its form.
    const sends = element.form && /^(checkbox|radio)$/.test(element.type) && /Enter/.test(step.value);
    if (!sends) return [...nameAndHint(element), step.value];
  }
  if (step.action === "press" && element.form) {
    const submit = [...element.form.elements].find((each) => each.type === "submit");
    return submit ? nameAndHint(submit) : [];
  }
  return step.action === "fill" ? [] : nameAndHint(element);
}

function prepareAction({ ref, step }) {
  const element = elements.get(ref);
  if (!element?.isConnected) return { obstacle: { code: "gone", message: "it is no longer on the page" } };
  const surface = surfaceOf(element);
  const reachOf = () => (step.at ? pointWithin(surface, step.at) : reachablePoint(surface));
  let reach = reachOf();
  // A bar that is fixed to the window covers only some of the places that it can be scrolled to.
  for (const block of ["center", "end", "start"]) {
    if (reach.point) break;
    surface.scrollIntoView({ block, inline: "center", behavior: "instant" });
    reach = reachOf();
  }
  const byKeyboard = /^(fill|select|press|focus)$/.test(step.action);
  // A select may be drawn over by its widget, but one that is nowhere on screen has been put away.
  if (!reach.point && !reach.cover && (!byKeyboard || step.action === "select")) {
    return { obstacle: { code: "out-of-view", message: "it lies outside the window, and cannot be scrolled to" } };
  }
  if (!reach.point && !byKeyboard) {
    noteCover(surface, reach.cover);
    const cover = textOf(reach.cover).slice(0, 40);
    return { obstacle: { code: "covered", message: `it is covered by <${reach.cover.localName}>${cover && ` "${cover}"`}` } };
  }
  beginAction();
  lastUse.element = element;
  lastChoice = null;
  watchClick(step.action === "click" ? element : null);
  const labels = [element, reach.inner].filter(Boolean).flatMap((each) => labelsOf(each, step));
  return { point: reach.point, labels };
}

// Whether the element that is being used is still under the pointer's target. A popup may have closed.
function isStillAt({ x, y }) {
  const surface = lastUse.element?.isConnected && surfaceOf(lastUse.element);
  const hit = elementAt(x, y);
  const isThere = Boolean(surface && hit && (holds(surface, hit) || hit.closest("label")?.control === lastUse.element));
  lastUse.wasLost ||= !isThere;
  return isThere && !lastUse.element.matches(":disabled, [aria-disabled=true]");
}

let pointer = null;
addEventListener("mousemove", (event) => void (pointer = { x: event.clientX, y: event.clientY }), true);

// The shortest way from the pointer into the element that is being used.
function wayIn() {
  const box = surfaceOf(lastUse.element).getBoundingClientRect();
  const clamp = (value, least, most) => Math.max(least + 4, Math.min(value, most - 4));
  return pointer && { from: pointer, to: { x: clamp(pointer.x, box.left, box.right), y: clamp(pointer.y, box.top, box.bottom) } };
}

// Where a drag is to end. It does not scroll, which would move the start.
function dropPoint(ref) {
  const element = elements.get(ref);
  const { point } = element?.isConnected ? reachablePoint(element) : {};
  return point ? { point, labels: labelsOf(element, { action: "drag" }) } : null;
}

function setValue(element, value) {
  // Frameworks shadow `value` on the element, and notice only a change made beneath that.
  const prototype = element.localName === "select" ? HTMLSelectElement : HTMLInputElement;
  Object.getOwnPropertyDescriptor(prototype.prototype, "value").set.call(element, value);
  for (const type of ["input", "change"]) {
    element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }
}

let lastChoice = null;
function undoSelect() {
  if (lastChoice) lastChoice.select.selectedIndex = lastChoice.was;
  return Boolean(lastChoice);
}

// Editors and input masks keep a model of their text, which only real keys keep in step.
const keyWatchers = new WeakSet();
const watchesKeys = (element, type) =>
  /^(keypress|beforeinput|paste)$/.test(type) || (type === "keydown" && element.localName === "textarea");
listenerWatchers.push((target, type) => {
  if (target instanceof Element && watchesKeys(target, type)) keyWatchers.add(target);
});
const needsKeys = (element) =>
  !element.select || keyWatchers.has(element) || Boolean(element.onkeypress || element.onbeforeinput || element.onpaste);

// Focuses a field. Returns "set" if it also set the value, which the keyboard cannot do reliably,
// and "keys" if the field must get nothing but real keys.
function enterValue({ ref, step }) {
  const element = elements.get(ref);
  element.focus();
  if (step.action === "press" || step.action === "focus") return null;
  if (element.localName === "select") {
    const option = optionFor(element, step.value);
    lastChoice = { select: element, was: element.selectedIndex };
    // No user can empty a select that has no empty option, or make it tell of a change that is none.
    const empties = !step.value && (element.multiple || [...element.options].some((each) => !each.value && !each.disabled));
    if (!option && !empties) return null;
    if (element.multiple || !option?.selected) setValue(element, option?.value ?? "");
    return "set";
  }
  if (/^(date|time|datetime-local|month|week|range)$/.test(element.type)) {
    setValue(element, step.value);
    return "set";
  }
  if (needsKeys(element)) return "keys";
  element.select();
  return null;
}

// Scrolls to the end of the page and of its scroll boxes, where more may load.
async function scrollToEnd() {
  beginAction();
  const boxes = [...document.querySelectorAll("html, body, main, div, section, ul")].filter(
    (box) => box.clientHeight > 200 && box.scrollHeight > box.clientHeight + 100 &&
      (box === document.scrollingElement || /auto|scroll/.test(getComputedStyle(box).overflowY)),
  );
  for (const box of boxes) box.scrollTo({ top: box.scrollHeight, behavior: "instant" });
  // Observers learn of a scroll only after the next frame has been drawn.
  for (let i = 0; boxes.length && i < 2; i++) await frameWithin(1000);
  return boxes.length > 0;
}

// Changes page as the back button does, which every router listens for. Visiting `viaUrl`
// first makes the app build the wanted one anew.
async function goInApp({ url, viaUrl }) {
  const go = (address) => {
    history.pushState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate", { state: null }));
  };
  if (new URL(url).origin !== location.origin) return false;
  if (viaUrl) {
    go(viaUrl);
    await frameWithin(100);
  }
  beginAction();
  go(url);
  return true;
}

// Forgets what clicks have stored, but keeps the sign-in, whose tokens may have been renewed.
function resetStorage({ saved, cookies }) {
  const ofSignIn = (key, value) => /token|auth|session|oidc|jwt|msal|credential/i.test(key) || /token|eyJ|^"?[\w.|+=-]{24,}"?$/i.test(value ?? "");
  for (const kind of ["localStorage", "sessionStorage"]) {
    const storage = window[kind];
    const wanted = saved[location.origin]?.[kind] ?? {};
    for (const key of new Set([...Object.keys(storage), ...Object.keys(wanted)])) {
      if (ofSignIn(key, storage.getItem(key))) continue;
      if (key in wanted) storage.setItem(key, wanted[key]);
      else storage.removeItem(key);
    }
  }
  // An accepted cookie notice would otherwise be gone in this tab, and there in a replay.
  for (const cookie of document.cookie.split("; ")) {
    const [name, value] = cookie.split(/=(.*)/);
    const ofConsent = /consent|cookie|gdpr/i.test(name);
    if (cookies.includes(name) || (!ofConsent && (ofSignIn(name, value) || /[cx]srf|sid|user|login/i.test(name)))) continue;
    for (const scope of ["", "; path=/", `; path=/; domain=${location.hostname}`]) {
      document.cookie = `${name}=; max-age=0${scope}`;
    }
  }
}

Object.defineProperty(window, "__agentTest", {
  value: { beginAction, settle, snapshot, afterHold, prepareAction, enterValue, scrollToEnd, resetStorage, goInApp, outline, probe, focusedRefs, optionsOf, scrollSome,
    findNotice, hideNotice, isFloating, inspect, inspectCover, leaksOfFrame, isLoading, backdropPoint,
    readView, readSight, journeyTargets, isStillAt, wayIn, dropPoint, asControl, controlsAt, revealersOf, elementOf, factsOf, nextChange, elementDetails, whichOf },
});
