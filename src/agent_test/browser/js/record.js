// Reports what a person does in a page. It only listens: it adds no element and stops no event.

(channel) => {
  // The page's own scripts run later, so they never see the channel.
  const post = window[channel];
  if (!post || !delete window[channel] || !window.__agentTest) return;
  const { controlsAt, revealersOf } = window.__agentTest;
  const stringify = JSON.stringify;
  const wasPassword = new WeakSet();
  const EDITING = /^[acvxzyrltwf+=0-]$/i;
  let typing = null;
  let pressed = null;
  let opener = null; // of a menu, which the pointer has passed since the last click
  let lastTarget = null;

  function send(action, control, more = {}) {
    const owner = window.frameElement;
    if (window !== top && !owner) return;
    const frame = owner && (owner.title || owner.id || owner.name || "untitled");
    post(stringify({ action, control, frame, url: top.location.href, ...more }));
  }

  function listen(type, handle) {
    addEventListener(type, (event) => {
      const [target] = event.composedPath();
      if (!event.isTrusted || !(target instanceof Element)) return;
      try {
        handle(event, target);
      } catch {} // our fault must not show as the page's
    }, { capture: true, passive: true });
  }

  function pathOf(element) {
    if (element === document.body || !element.parentElement) return "body";
    if (/^[a-z][a-z_-]*$/i.test(element.id)) return `#${element.id}`;
    const place = [...element.parentElement.children].filter((each) => each.localName === element.localName).indexOf(element);
    return `${pathOf(element.parentElement)} > ${CSS.escape(element.localName)}:nth-of-type(${place + 1})`;
  }

  // Names an element that is not a control: by its text, if that is unique, or else by its path.
  function nameFor(element) {
    const textIn = (each) => each.textContent.replace(/\s+/g, " ").trim();
    const text = element.firstElementChild ? "" : textIn(element);
    const alike = () => [...document.querySelectorAll("body *")].filter((each) => !each.firstElementChild && textIn(each) === text);
    return /^.{1,60}$/.test(text) && alike().length === 1 ? { text } : { selector: pathOf(element) };
  }

  const isUsable = (control) => !/^(hover|dblclick)$/.test(control.gesture);

  listen("pointerover", (_, target) => {
    const passed = target.closest("[aria-haspopup], [class*=dropdown-trigger], [class*=submenu-title]");
    if (passed && !passed.contains(lastTarget)) opener = passed;
  });

  // Menus open, and options vanish, before the click is complete.
  listen("pointerdown", (event, target) => {
    pressed?.watcher.disconnect();
    const passed = opener;
    pressed = typing = opener = null;
    if (event.button !== 0) return;
    const afterAClick = lastTarget?.isConnected && lastTarget.closest("[aria-haspopup], [aria-expanded=true]");
    lastTarget = target;
    const inner = target.closest("a[href], button, input, select, textarea");
    const { controls, covered } = controlsAt(inner ? target : (target.closest("label")?.control ?? target));
    const control = controls.find(isUsable);
    if (control?.disabled || control?.gesture === "select") return;
    const watcher = new MutationObserver(() => pressed && (pressed.changed = true));
    pressed = { control, covered, watcher, named: nameFor(target) };
    pressed.twice = controls.find((each) => each.gesture === "dblclick");
    if (!control) return watcher.observe(document, { subtree: true, childList: true, attributes: true });
    if (target.type === "file") return;
    const byScript = controls.filter((each) => each.gesture === "hover" && each.ref !== control.ref).toReversed();
    const byStyle = byScript.length ? [] : revealersOf(target);
    const inAMenu = control.floating && control.dialog === null && !afterAClick;
    if (inAMenu && passed && !passed.contains(target) && !byScript.length && !byStyle.length) byStyle.push(passed);
    for (const each of byScript) send("hover", each);
    for (const each of byStyle) send("hover", null, { named: nameFor(each) });
    send("click", control);
  });

  // A click on what is no control counts only if the page answers it.
  listen("click", () => {
    const loose = pressed;
    if (!loose || loose.control) return;
    setTimeout(() => {
      if (loose !== pressed || !loose.changed || loose.doubled) return;
      if (loose.covered) send("press", null, { value: "Escape" });
      else send("click", null, { named: loose.named });
    }, 30);
  });

  listen("dblclick", () => {
    if (!pressed || (pressed.control && !pressed.twice) || pressed.control?.entry) return;
    pressed.doubled = true;
    if (pressed.twice?.name) send("dblclick", pressed.twice);
    else send("dblclick", null, { named: pressed.named });
  });

  listen("focusin", (_, target) => target.type === "password" && wasPassword.add(target));

  listen("input", (event, target) => {
    if (/^(checkbox|radio)$/.test(target.type)) return;
    if (target.type === "file") return send("unrecorded", null, { value: "choosing a file" });
    if (typing?.target !== target) typing = { target, control: controlsAt(target).controls.find(isUsable) };
    if (!typing.control || target.multiple && target.localName === "select") {
      return send("unrecorded", null, { value: `input to a <${target.localName}> that no step can fill` });
    }
    if (target.localName === "select") {
      const label = target.selectedOptions[0]?.label ?? "";
      return send("select", typing.control, { value: label.replace(/\s+/g, " ").trim().slice(0, 80).trim() });
    }
    const hidden = wasPassword.has(target) || /^(disc|circle|square)$/.test(getComputedStyle(target).webkitTextSecurity);
    send("fill", typing.control, {
      value: String(target.value ?? target.innerText).toWellFormed(),
      password: target.type === "password" || hidden,
      line_break: /^insert(LineBreak|Paragraph)$/.test(event.inputType),
    });
  });

  listen("keydown", (event, target) => {
    pressed = null;
    if (event.isComposing || event.repeat) return;
    const chord = event.ctrlKey || event.metaKey;
    if (chord && !event.altKey && event.key.length === 1 && !EDITING.test(event.key)) {
      return send("press", null, { value: `ControlOrMeta+${event.key}` });
    }
    if (event.key === "Escape") return send("press", null, { value: "Escape" });
    const inText = target.isContentEditable || (target.matches("textarea, input") && !/^(checkbox|radio|button|submit|reset)$/.test(target.type));
    const steers = /^Arrow(Up|Down)$/.test(event.key) ? !inText || target.matches("[role=combobox], [aria-autocomplete]") : !inText && /^Arrow/.test(event.key);
    if (target.localName === "select" || !(event.key === "Enter" || (event.key === " " && !inText) || steers)) return;
    const control = controlsAt(target).controls.find(isUsable);
    if (!control) return;
    const works = !steers && control.gesture === "click" && !(control.entry && event.key === "Enter");
    if (works && !(control.role === "link" && event.key === " ")) send("click", control);
    else if (event.key !== " ") send("press", control, { value: (chord ? "ControlOrMeta+" : "") + event.key });
  });

  listen("drop", () => send("unrecorded", null, { value: "dragging" }));
}
