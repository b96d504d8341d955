// Finds a cookie notice or a first-run tour that lies over the page, and the button that closes it.

const COOKIE_WORDS = /cookie|kakor|evästee|çerez|ciasteczk|куки|クッキー|쿠키/i;
// A shop may sell cookies, too.
const CONSENT_WORDS = /\b(we|site|website|app) (\w+ )?us(e|es)\b|use of cookies|cookies? (policy|settings|preferences|notice)|(accept|allow|reject) (all )?cookies|consent|privacy|necessary|essential|analytic|tracking|experience|verwende|nutz|datenschutz|utili[sz]|usamos|usa cookie|gebruik|używa|korzysta|использ|använder|bruger|bruker|käyt|kullan|使用|利用|사용/i;
const PRIVACY_WORDS = /(value|respect|care about) your privacy|privacy (choices|preferences)|tracking technolog|we and our( \d+)? partners/i;
const TOUR_WORDS = /\b(tour|walk-?through|tutorial|rundgang|visite guidée|recorrido)\b|show you around/i;
const ENDS_A_TOUR = /^(skip|end|exit|close|quit|dismiss) (the |this )?(tour|tutorial|walk-?through|intro\w*|guide|onboarding|tips)$/i;
const TOUR_MARKUP = /introjs|shepherd|driver-popover|joyride|reactour|hopscotch|coach-?mark|\b(el|ant|v|product|app|guided)-tour|\btour-(step|tip|tooltip|popover|overlay|backdrop)/i;
const GREETS = /welcome|what.s new|new feature|get(ting)? started|onboarding|\btip\b|\bstep 1 ?(of|\/) ?\d\b|willkommen|bienvenue|bienvenid|bem-vind|benvenut|welkom|добро пожаловать|欢迎|ようこそ/i;
const OPENS_A_NOTICE = /cookie|privacy|consent|datenschutz|tour|guide|help|walk|tutorial|intro|welcome|show me|around|what.s new|\btips?\b|onboarding|^\?$/i;
// The best answer first: to decline, to close, to agree, to go on.
const ANSWERS = [
  /^(reject|decline|deny|refuse|disagree|do not (accept|agree|allow)|continue without|no,? thank|opt.out|(alle )?ablehnen|(tout )?refuser|continuer sans|rechazar|rejeitar|recusar|rifiuta|(alles )?weiger|odrzu|отклон|avvisa|afvis|reddet|拒绝|全部拒绝|拒否|すべて拒否|거부)|\b(only|nur|solo|sólo|alleen|uniquement|apenas) .*(necess|essen|requir|notwendig|neces|nécess|noodzak)|(necessary|essential|required)( cookies)? only/i,
  /^(skip|close|dismiss|not now|(maybe |remind me )?later|(end|exit|quit) |überspringen|schließen|später|passer|ignorer|fermer|plus tard|omitir|saltar|cerrar|pular|fechar|salta|chiudi|overslaan|sluiten|pomiń|zamknij|пропустить|закрыть|跳过|关闭|スキップ|閉じる|닫기|[x×✕✖]$)/i,
  /^((i |yes,? (i )?)?(accept|agree|allow|understand|consent)|ok(ay)?\b|got it|understood|that.s (ok|fine)|done|finish|(alle[ns]? )?(akzeptieren|zustimmen|accepteren)|einverstanden|verstanden|(tout |j.)?accepte|acept|aceit|accett|entendido|akkoord|akceptuj|zgadzam|принять|согласен|godkänn|kabul|接受|同意|すべて同意|동의)/i,
  /^(next|continue|get started|let.s go|weiter|suivant|siguiente|próximo|avanti|volgende|далее|下一步|次へ)(?! (with|as|to|mit|avec|con)\b)/i,
];
const LONGEST_NOTICE = 3000;

const requestedNotices = new WeakSet(); // those that the user has asked to see
let lastNotice = null;

const classAndIdOf = (element) => `${attribute(element, "class")} ${attribute(element, "id")}`;

function isOverlay(element) {
  const { position, zIndex } = getComputedStyle(element);
  return position === "fixed" || (/absolute|sticky/.test(position) && zIndex !== "auto") || element.matches(`${DIALOG}, :popover-open`);
}

function wordsIn(element) {
  const inner = [element, ...element.querySelectorAll("*")].slice(0, 200).map(shadowOf).filter(Boolean);
  const shadowed = inner.flatMap((root) => [...root.children].filter((each) => each.localName !== "style"));
  return [element, ...shadowed].map((each) => each.innerText ?? "").join(" ");
}

// The nearest layer around a control that says more than its buttons do.
function layerAround(element, known) {
  const node = parentOf(element);
  if (!node || node === document.body) return null;
  if (!known.has(node)) {
    const says = isOverlay(node) && (node.textContent.length > 30 || node.querySelector("p, h1, h2, h3, h4, slot"));
    known.set(node, says ? node : layerAround(node, known));
  }
  return known.get(node);
}

function isNotice(layer, names, unprompted) {
  if (layer.textContent.length > 10 * LONGEST_NOTICE) return false;
  const ofTheApp = layer.querySelectorAll("nav a, textarea, select, input:not([type=checkbox], [type=radio], [type=hidden], [type=button], [type=submit])");
  if ([...ofTheApp].some((each) => each.checkVisibility())) return false;
  const text = `${statedName(layer)} ${wordsIn(layer)}`;
  if (text.length > LONGEST_NOTICE) return false;
  if ((COOKIE_WORDS.test(text) && CONSENT_WORDS.test(text)) || PRIVACY_WORDS.test(text)) return true;
  if (names.some((name) => ENDS_A_TOUR.test(name))) return true;
  if ([layer, ...layer.children].some((each) => TOUR_MARKUP.test(classAndIdOf(each)))) return true;
  if (!unprompted || names.length > 8 || layer.querySelector("main, table")) return false;
  // A greeting with nothing beneath it is the page itself, and one that signs in is its gate.
  const alone = !layer.matches(DIALOG) && layer !== document.body && collapseSpaces(document.body.innerText, 4000) === collapseSpaces(layer.innerText, 4000);
  if (alone || names.some((name) => /(sign|log) ?(in|on)|continue with/i.test(name))) return false;
  const skippable = names.some((name) => /^skip\b/i.test(name));
  const blocks = layer.matches(DIALOG) || findBackdrop();
  return (skippable || Boolean(blocks)) && (GREETS.test(text) || TOUR_WORDS.test(text) || (skippable && names.some((name) => ANSWERS[3].test(name))));
}

// A frame that is the notice has no layer of its own: there, it is the `whole` document.
function noticeAmong(controls, { unprompted = true, whole = false } = {}) {
  const layers = new Map();
  const known = new Map();
  for (const control of controls) {
    if (control.gesture !== "click" || control.disabled || control.entry || control.row?.tabular) continue;
    if (!whole && !control.floating && !ANSWERS[0].test(control.name) && !ANSWERS[2].test(control.name)) continue;
    const layer = whole ? document.body : layerAround(elements.get(control.ref), known);
    if (layer && !requestedNotices.has(layer)) layers.set(layer, [...(layers.get(layer) ?? []), control]);
  }
  for (const [layer, inside] of [...layers].reverse()) {
    const label = (control) => control.name || (/close|dismiss/i.test(control.hint) ? "close" : "");
    const stays = inside.filter((each) => !each.href || each.href.split("#")[0] === location.href.split("#")[0]);
    const answerIn = (some) => ANSWERS.map((answer) => some.find((each) => answer.test(label(each)))).find(Boolean);
    if (answerIn(inside) && isNotice(layer, inside.map(label), unprompted)) return { layer, answer: answerIn(stays) };
  }
  return null;
}

function floatsAbove(frame) {
  if (frame.offsetWidth < 200 || frame.offsetHeight < 30 || !frame.checkVisibility({ visibilityProperty: true })) return null;
  let node = frame;
  for (let up = 0; node && node !== document.body && up < 4; up++, node = parentOf(node)) {
    if (isOverlay(node)) return collapseSpaces(node.innerText, 200).length < 200 ? node : null;
  }
  return null;
}

const mayShowNotice = (controls) =>
  Boolean(noticeAmong(controls)) || [...document.querySelectorAll("iframe")].some(floatsAbove);

// `cause` is the name of the control whose use came just before, if the page stayed.
function findNotice({ cause, whole }) {
  const notice = noticeAmong(scanControls().controls, { unprompted: cause === null, whole });
  if (!notice) return null;
  if (cause !== null && (OPENS_A_NOTICE.test(cause) || clickedWithin(requestedNotices))) {
    requestedNotices.add(notice.layer);
    return null;
  }
  lastNotice = notice.layer;
  const element = notice.answer && elements.get(notice.answer.ref);
  if (element && !reachablePoint(element).point) element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { role, name, css } = notice.answer ?? {};
  return { says: collapseSpaces(wordsIn(notice.layer), 400), point: element ? reachablePoint(element).point : null, answer: { role, name, css } };
}

let lastPressed = [];
addEventListener("pointerdown", (event) => void (lastPressed = event.composedPath()), true);
const clickedWithin = (layers) => lastPressed.some((node) => layers.has(node));

// Hides a notice that will not close, as when its button sends a request that was stopped.
function hideNotice(frame) {
  const hide = (element) => {
    if (element.localName === "dialog") element.close();
    element.style.setProperty("display", "none", "important");
  };
  const layer = frame ? floatsAbove(frame) : lastNotice;
  if (!layer) return;
  hide(layer);
  for (let backdrop, left = 4; left-- && (backdrop = findBackdrop()) && !backdrop.innerText?.trim(); ) hide(backdrop);
  for (const part of document.querySelectorAll("body > [inert], body > [aria-hidden=true]")) {
    part.inert = false;
    part.removeAttribute("aria-hidden");
  }
  for (const root of [document.documentElement, document.body]) {
    const { overflowY, pointerEvents } = getComputedStyle(root);
    if (overflowY === "hidden") root.style.setProperty("overflow", "visible", "important");
    if (pointerEvents === "none") root.style.setProperty("pointer-events", "auto", "important");
  }
}

const isFloating = (frame) => Boolean(floatsAbove(frame));
