// @ts-check
// Carries out the scoring page's keyboard shortcuts and buttons. Each change is posted at once, and the page then
// shows what the server says is stored.
//
// Another student's page is fetched and put in the place of this one. The browser is not sent to it, because a browser
// drops the keys that are typed while it loads a page, and the keys after those would score the wrong dimensions.

import { forgetPage, keepStill, pin } from "./steady.js";

/**
 * @typedef {{ scores: (number | null)[], comment: string }} Marks
 * @typedef {{ earlier: boolean[], disputed: boolean[], total: string, is_done: boolean, done: number }} Progress
 * @typedef {{ disagreements: number, version: number, undo: string | null, panels: Record<string, string> }} Panels
 * @typedef {Marks & Progress & Panels & { student: string, work: string, scale: string, reminder: string }} Stored
 * @typedef {{ why: string, isOvertaken: boolean }} Failure `isOvertaken` is true once a later change has been saved.
 */

/** @param {string} selector @param {ParentNode} [within] @returns {HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @param {string} selector @returns {HTMLElement} */
const one = (selector) => all(selector)[0];

/** @param {HTMLElement} section */
const scoreName = (section) => `the score for ${all(".levels", section)[0].ariaLabel}`;
const COMMENT = "the comment";
const OTHER = "another change";

/** The keys that may be typed ahead, while a student's page loads. */
const TYPE_AHEAD = /^([0-9jknpt]|Escape)$/;
/** A key that comes this soon after the browser has loaded the page may follow others that the browser dropped. */
const AFTER_LOAD_MS = 1500;
const TYPED_TOO_SOON = "You typed before the page was ready, and those keys did nothing";
/** The key under which the browser remembers that the marker wants no single-key shortcuts. */
const NO_SHORTCUTS = "no single-key shortcuts";

// `startStudent` sets everything from here to `drawn`, each time that a student's page is shown.
/** @type {HTMLElement[]} */
let dimensions;
/** @type {HTMLTextAreaElement} */
let comment;
/** @type {Stored} */
let stored;
/** The student, their files and the rubric's scale, as this page shows them. Every request names them. */
let student = "";
let work = "";
let scale = "";
/**
 * The scores and comment that the marker has saved or been shown. The server refuses to replace anything else.
 * @type {Marks}
 */
let seen;
/** The changes that failed. A key is `COMMENT`, `OTHER`, or a dimension's `scoreName`. @type {Map<string, Failure>} */
const failures = new Map();
/** The key under which the browser keeps a comment until the server has it. */
let draftKey = "";
/**
 * Each panel's present HTML. A panel is drawn again only if it has changed, since that takes the focus away from it.
 * @type {Record<string, string>}
 */
let drawn;

/** The index of the dimension that the shortcuts apply to. */
let current = 0;
/** Requests go out one at a time, in order. */
let queue = Promise.resolve();
let unsent = 0;
let failed = 0;
let hasSaved = false;
/** @type {HTMLElement | undefined} */
let lastPosted;
/** Why the page could not read what is stored, the last time that it tried. */
let refreshError = "";
/** While another student's page loads, this has the keys that were typed for them. @type {string[] | null} */
let typedAhead = null;
let hasJustLoaded = true;
/** Why the shortcuts are off. It is empty while they are on. */
let whyShortcutsAreOff = "";
/** The last shortcut that was carried out. `u` removes a score only when it follows another `u`. */
let lastKey = "";
/** Whether the marker last moved with Tab. A control that is drawn again must then keep their place. */
let isTabbing = false;

/** Posts `change`, or fetches the route if there is none. @param {string} route @param {object} [change] */
async function send(route, change) {
  const body = JSON.stringify({ student, work, scale, ...change, seen: { ...seen, version: stored.version } });
  const request = change && { method: "POST", body };
  const response = await fetch(route, request).catch(() => {
    throw new Error("classroom score has stopped. Start it again, and open the address that it prints");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text, { cause: response.status });
  return text;
}

async function refresh() {
  stored = JSON.parse(await send(`${student}.json`));
  refreshError = "";
  // A disagreement has its own panel, so it isn't also reported as a change that the marker has missed.
  stored.disputed.forEach((isDisputed, index) => {
    if (isDisputed) seen.scores[index] = null;
  });
}

/**
 * Puts a change in the queue to be posted.
 * @param {string} what names the change, in the message that is shown if it fails
 * @param {() => object | undefined} change gives the change when its turn comes, or nothing if it is no longer needed
 * @param {(isSaved: boolean) => void} answered is called if it was saved, or if the page was out of date
 * @param {() => void} [shown] is called after a save, once the page has fetched what is now stored
 */
function save(what, change, answered, shown) {
  unsent += 1;
  show();
  queue = queue.then(async () => {
    let isSaved = false;
    try {
      const request = change();
      if (request) await send("save", request);
      isSaved = true;
    } catch (error) {
      const { message, cause } = /** @type {Error} */ (error);
      failures.set(what, { why: message.replace(/\.$/, ""), isOvertaken: false });
      failed += 1;
      if (cause === 409) await refresh().then(() => answered(false), showError);
    }
    if (isSaved) {
      noteSuccess(what);
      answered(true);
      await refresh().then(shown, showError);
    }
    unsent -= 1;
    show();
  });
}

/** An earlier score or comment that failed is still unsaved, so its failure is kept. @param {string} what */
function noteSuccess(what) {
  hasSaved = true;
  failures.delete(what);
  failures.delete(OTHER);
  for (const failure of failures.values()) failure.isOvertaken = true;
  // The server is answering again, so try the comment again, unless the marker must first choose between two.
  if (failures.has(COMMENT) && seen.comment === stored.comment) saveComment();
}

/**
 * Saves a change, such as an undo, that may alter any score or the comment.
 * @param {() => object | undefined} change @param {() => void} [saved]
 */
function post(change, saved) {
  save(OTHER, change, (isSaved) => isSaved && saved?.(), () => {
    seen.scores = [...stored.scores];
    for (const section of dimensions) failures.delete(scoreName(section));
    if (comment.value === seen.comment) comment.value = seen.comment = stored.comment;
  });
}

function show() {
  keepStill(draw);
}

function draw() {
  for (const [id, panel] of Object.entries(stored.panels)) {
    if (drawn[id] === panel) continue;
    const element = one(`#${id}`);
    const hadFocus = element.contains(document.activeElement);
    element.innerHTML = drawn[id] = panel;
    // The focus goes to no button, so that a second Enter does not press another one.
    if (hadFocus && isTabbing) Object.assign(element, { tabIndex: -1 }).focus({ preventScroll: true });
  }
  dimensions.forEach((section, index) => {
    section.classList.toggle("earlier", stored.earlier[index]);
    all("[data-points]", section).forEach((button) => {
      button.ariaPressed = String(Number(button.dataset.points) === stored.scores[index]);
    });
  });
  one("#total").textContent = stored.total;
  one("#done").textContent = String(stored.done);
  one("#other-comment").hidden = [seen.comment, comment.value].includes(stored.comment);
  one("#other-comment blockquote").textContent = stored.comment || "(nothing)";
  one("#disagreements").hidden = stored.disagreements === 0;
  one("#disagreements").textContent = `Disagreements: ${stored.disagreements}`;
  one(`option[value="${student}"]`).textContent = `${one("h1").textContent}${stored.is_done ? " ✓" : ""}`;
  showStatus();
}

function showStatus() {
  const isOutdated = String(seen.scores) !== String(stored.scores) || !one("#other-comment").hidden;
  const latest = [...failures.values()].filter((failure) => !failure.isOvertaken);
  const reasons = new Set(latest.map((failure) => failure.why));
  /** @type {[boolean, string, string][]} */
  const states = [
    [whyShortcutsAreOff !== "", "bad", `${whyShortcutsAreOff}, so the shortcuts are off. Press Esc or click anywhere.`],
    [lastKey === "u", "bad", "Press u again to remove the outlined score, or Esc to keep it."],
    [latest.length > 0, "bad", `Not saved: ${[...reasons].join(". ")}.`],
    [unsent > 0, "quiet", "Saving…"],
    [refreshError !== "", "bad", refreshError],
    [stored.work !== work, "bad", "Newer work has been graded. Reload the page to see it."],
    [failures.size > 0, "bad", `Saved, except for your earlier change to ${[...failures.keys()].join(" and ")}.`],
    [isOutdated, "bad", "Another tab or marker has changed this student's marks."],
    [stored.disputed.includes(true), "bad", "Markers disagree on a score. Both are kept until someone chooses."],
    [stored.reminder !== "", "bad", stored.reminder],
    [true, "good", hasSaved ? "Saved" : ""],
  ];
  const [, className, textContent] = states.find(([holds]) => holds) ?? [];
  Object.assign(one("#state"), { className, textContent });
}

/** @param {number} index @param {boolean} [scroll] */
function select(index, scroll = true) {
  current = Math.max(0, Math.min(dimensions.length - 1, index));
  dimensions.forEach((section, at) => {
    section.classList.toggle("current", at === current);
    section.ariaCurrent = String(at === current);
  });
  if (!scroll) return;
  dimensions[current].scrollIntoView();
  pin(dimensions[current]);
}

/** @param {number | null} points */
function score(points) {
  const index = current;
  const dimension = dimensions[index].dataset.dimension ?? "";
  save(
    scoreName(dimensions[index]),
    () => ({ change: "score", dimension, points }),
    (isSaved) => (seen.scores[index] = isSaved ? points : stored.scores[index]),
    // If the marker removes their own score, another marker's may be left.
    () => (seen.scores[index] = stored.scores[index]),
  );
}

/** @param {string} key */
function scoreAndAdvance(key) {
  const [level] = all(`[data-key="${key}"]`, dimensions[current]);
  // If this key were just ignored, the next one would score the dimension that this one was meant for.
  if (!level) return turnShortcutsOff(`The outlined dimension has no level for the key ${key}`);
  score(Number(level.dataset.points));
  select(current + 1);
}

/** Puts a saved comment where the cursor is, or at the end. @param {HTMLElement | undefined} button */
function insert(button) {
  if (!button) return;
  const at = document.activeElement === comment ? comment.selectionEnd : comment.value.length;
  const gap = /\S$/.test(comment.value.slice(0, at)) ? " " : "";
  comment.setRangeText(gap + button.dataset.insert, at, at, "end");
  saveComment();
}

function saveComment() {
  localStorage.setItem(draftKey, JSON.stringify({ text: comment.value, over: seen.comment }));
  let text = "";
  // The marker may type faster than the server saves. Only the latest wording needs to be sent.
  const change = () => {
    text = comment.value;
    return text === seen.comment && text === stored.comment ? undefined : { change: "comment", text };
  };
  save(COMMENT, change, (isSaved) => {
    if (!isSaved) return;
    seen.comment = stored.comment = text;
    if (text === comment.value) localStorage.removeItem(draftKey);
    else localStorage.setItem(draftKey, JSON.stringify({ text: comment.value, over: text }));
  });
}

/**
 * Opens another student once every change is saved. If one fails, the page stays.
 * @param {string} route @param {boolean} [isNewVisit] is false if the browser's history already has this visit
 */
async function goTo(route, isNewVisit = true) {
  if (typedAhead) return;
  /** @type {string[]} */
  const typed = (typedAhead = []);
  const before = failed;
  const focused = isTabbing ? document.activeElement?.closest("nav [id]")?.id : undefined;
  // A change that began on this page from now on would be sent under the next student's name.
  for (const part of all("nav, main")) part.inert = true;
  while (unsent > 0) await queue;
  queue = queue.then(async () => {
    const html = failed === before && !failures.has(COMMENT) && (await send(route).catch(showError));
    typedAhead = null;
    for (const part of all("nav, main")) part.inert = false;
    if (html) replacePage(html, isNewVisit);
    if (focused) one(`#${focused}`).focus();
    history.replaceState(null, "", student);
    if (html && typed.every((key) => TYPE_AHEAD.test(key))) typed.forEach(press);
    else if (typed.length > 0) turnShortcutsOff(TYPED_TOO_SOON);
  });
}

/** @param {string} html @param {boolean} isNewVisit */
function replacePage(html, isNewVisit) {
  const page = new DOMParser().parseFromString(html, "text/html");
  if (isNewVisit) history.pushState(null, "");
  document.title = page.title;
  document.body.replaceChildren(...Array.from(page.body.children));
  scrollTo(0, 0);
  forgetPage();
  startStudent();
}

/** @param {Error} error */
function showError(error) {
  refreshError = `${error.message.replace(/\.$/, "")}.`;
  show();
}

/** @type {Record<string, () => void>} */
const keys = {
  ...Object.fromEntries([..."0123456789"].map((key) => [key, () => scoreAndAdvance(key)])),
  u: () => {
    // Scroll to the dimension first, so that the marker sees which score is removed.
    select(current);
  },
  j: () => select(current + 1),
  k: () => select(current - 1),
  n: () => one("#next").click(),
  p: () => one("#previous").click(),
  t: () => one("#to-do").click(),
  c: () => comment.focus(),
  o: () => one("#override select").focus(),
  z: () => post(() => (stored.undo ? { change: "undo", act: stored.undo } : undefined)),
  d: () => one("#disagreements").click(),
  s: () => one(".disagreement button")?.focus(),
  h: () => one("#hide").click(),
};

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  isTabbing ||= event.key === "Tab";
  // On a Mac, Alt with a digit types a symbol. That still works, unless a saved comment has that number.
  const saved = all("[data-insert]")[Number(event.code.replace("Digit", "")) - 1];
  if (saved && event.altKey && !event.ctrlKey) {
    event.preventDefault();
    if (typedAhead) typedAhead.push("Alt");
    else insert(saved);
  } else if (!typedAhead && target.closest("#comment, #student, #override")) {
    if (event.key === "Escape") target.blur();
  } else if (wantsShortcuts() && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) {
    if (event.key in keys) event.preventDefault();
    if (/^([\p{L}0-9]|Escape)$/u.test(event.key)) press(event.key);
  }
});
addEventListener("pointerdown", () => {
  isTabbing = false;
  turnShortcutsOn();
});
addEventListener("focusin", (event) => event.target === comment && turnShortcutsOn());

function wantsShortcuts() {
  return localStorage.getItem(NO_SHORTCUTS) === null;
}

function listenToShortcutsBox() {
  const box = /** @type {HTMLInputElement} */ (one("#shortcuts"));
  box.checked = wantsShortcuts();
  box.addEventListener("change", () => {
    if (box.checked) localStorage.removeItem(NO_SHORTCUTS);
    else localStorage.setItem(NO_SHORTCUTS, "true");
    turnShortcutsOn();
  });
}

/** Deals with a letter, a digit or Escape that was typed outside the text boxes. @param {string} key */
function press(key) {
  if (typedAhead) {
    typedAhead.push(key);
  } else if (key === "Escape") {
    turnShortcutsOn();
  } else if (whyShortcutsAreOff) {
    return;
  } else if (hasJustLoaded) {
    turnShortcutsOff(TYPED_TOO_SOON);
  } else if (lastKey === "u" && key === "u") {
    lastKey = "";
    score(null);
  } else if (lastKey === "u" || !(key in keys)) {
    // This is probably a word of a comment, whose other letters must not be taken for shortcuts.
    const undone = lastKey === "z" ? "Your z was taken for Undo: see the history below. " : "";
    turnShortcutsOff(`${undone}You are typing outside a box`);
  } else {
    lastKey = key;
    keys[key]();
    keepStill(showStatus);
  }
}

/** @param {string} why */
function turnShortcutsOff(why) {
  whyShortcutsAreOff = why;
  keepStill(showStatus);
}

function turnShortcutsOn() {
  const hasMessage = whyShortcutsAreOff !== "" || lastKey === "u";
  whyShortcutsAreOff = "";
  lastKey = "";
  hasJustLoaded = false;
  if (hasMessage) keepStill(showStatus);
}

addEventListener("beforeunload", (event) => {
  if (unsent > 0 || failures.has(COMMENT) || typedAhead?.length) event.preventDefault();
});
// Back and Forward can bring a page out of the browser's memory, as it was when it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("popstate", () => goTo(location.pathname.replace(/.*\//, ""), false));
addEventListener("focus", () => {
  // Another tab may have changed the choice.
  Object.assign(one("#shortcuts"), { checked: wantsShortcuts() });
  queue = queue.then(refresh).then(show, showError);
});

/** @param {HTMLElement} button @param {() => void} act */
function onPress(button, act) {
  button.addEventListener("click", (event) => {
    // If the button kept the focus, pressing Space to scroll would press it again.
    if (event.detail > 0) button.blur();
    // Ignore the second click of a double click, since another button may have moved under the pointer.
    if (event.detail < 2) act();
  });
}

// The panels are drawn again and again, so their buttons have no listeners of their own.
addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (event.target).closest("button");
  const change = button?.dataset.post;
  if (!button || event.detail > 1 || !(change || button.dataset.insert)) return;
  if (event.detail > 0) button.blur();
  if (!change) {
    insert(button);
    comment.focus({ preventScroll: true });
    return;
  }
  // The button stays until the server has answered, and must not post twice.
  if (button === lastPosted && unsent > 0) return;
  lastPosted = button;
  const answer = button.dataset.ask ? prompt(button.dataset.ask) : "";
  if (answer !== null) post(() => ({ ...JSON.parse(change), reason: answer }));
});

function listenToRubricAndComment() {
  dimensions.forEach((section, index) => {
    for (const type of ["pointerdown", "focusin"]) section.addEventListener(type, () => select(index, false));
    all("[data-points], .unscore", section).forEach((button) =>
      onPress(button, () => {
        select(index, false);
        score(button.dataset.points ? Number(button.dataset.points) : null);
      }),
    );
  });
  for (const button of all("#other-comment button")) {
    onPress(button, () => {
      const kept = { mine: [comment.value], theirs: [stored.comment], both: [stored.comment, comment.value] };
      comment.value = kept[/** @type {keyof kept} */ (button.dataset.keep)].join("\n\n").trim();
      seen.comment = stored.comment;
      saveComment();
    });
  }
  // A marker who clicks beside a text box means to type in it, so it takes the focus and letters aren't shortcuts.
  for (const box of [comment, reasonBox()]) {
    const area = box === comment ? one("#comment-card") : one("#override");
    area.addEventListener("click", (event) => {
      const isInBox = /** @type {HTMLElement} */ (event.target).closest("textarea, input, select");
      const isSelectingText = document.activeElement === document.body && getSelection()?.type === "Range";
      if (event.detail === 0 || isInBox || isSelectingText || document.activeElement === box) return;
      box.focus({ preventScroll: true });
      box.setSelectionRange(box.value.length, box.value.length);
    });
  }
  // The cursor stays in the comment, so that a saved comment goes in at that place.
  one("#saved").addEventListener("mousedown", (event) => event.preventDefault());
  onPress(one("#save-comment"), () => {
    const text = comment.value.slice(comment.selectionStart, comment.selectionEnd) || comment.value;
    post(() => ({ change: "save_comment", text }));
  });
  comment.addEventListener("input", saveComment);
}

function reasonBox() {
  return /** @type {HTMLInputElement} */ (one("#override [name=reason]"));
}

function listenToOverrideForm() {
  const form = /** @type {HTMLFormElement} */ (one("#override"));
  const overridden = /** @type {HTMLSelectElement} */ (one("#override select"));
  const figure = /** @type {HTMLInputElement} */ (one("#override [name=value]"));
  const reason = reasonBox();
  /** Enables the override's value box only for an override that takes a number. */
  function updateValueBox() {
    const { max } = overridden.selectedOptions[0].dataset;
    Object.assign(figure, { disabled: !max, placeholder: max ? `0 to ${max}` : "" });
  }
  updateValueBox();
  overridden.addEventListener("change", updateValueBox);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const change = { change: "override", ...JSON.parse(overridden.value), value: figure.value, reason: reason.value };
    post(() => change, () => {
      form.reset();
      updateValueBox();
      all(":focus", form).forEach((box) => box.blur());
    });
  });
}

function listenToNavigation() {
  const hide = /** @type {HTMLInputElement} */ (one("#hide"));
  const picker = /** @type {HTMLSelectElement} */ (one("#student"));
  for (const link of all("nav a")) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      goTo(link.getAttribute("href") ?? student);
    });
  }
  picker.addEventListener("change", () => {
    goTo(picker.value);
    // Until the next page loads, the list must still name the student whose work is shown.
    picker.value = student;
  });
  hide.addEventListener("click", (event) => {
    const change = { change: "hide_names", hide: hide.checked };
    event.preventDefault();
    save(OTHER, () => change, () => {});
    goTo(student, false);
  });
}

/** Forgets the last student, and makes the page that is now in the document work. */
function startStudent() {
  dimensions = all(".dimension");
  comment = /** @type {HTMLTextAreaElement} */ (one("#comment"));
  stored = JSON.parse(one("main").dataset.stored ?? "");
  ({ student, work, scale } = stored);
  seen = { scores: [...stored.scores], comment: stored.comment };
  failures.clear();
  draftKey = `comment ${one("main").dataset.class} ${student}`;
  drawn = {};
  hasSaved = false;
  refreshError = "";
  lastKey = "";
  listenToRubricAndComment();
  listenToOverrideForm();
  listenToNavigation();
  listenToShortcutsBox();
  select(stored.scores.findIndex((points, index) => points === null || stored.earlier[index]), false);
  show();
  const unsaved = JSON.parse(localStorage.getItem(draftKey) ?? "null");
  if (unsaved) {
    comment.value = unsaved.text;
    seen.comment = unsaved.over;
    saveComment();
  }
}

startStudent();
// The address may have been a route to the next student. Replace it, so that a reload shows this student again.
history.replaceState(null, "", student);
setTimeout(() => (hasJustLoaded = false), AFTER_LOAD_MS);
