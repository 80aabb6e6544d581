// @ts-check
// The scoring page's keys and buttons. It shows only what the server says is stored.

import { keepStill, pin } from "./steady.js";

/**
 * @typedef {{ scores: (number | null)[], comment: string }} Marks
 * @typedef {{ earlier: boolean[], disputed: boolean[], total: string, is_done: boolean, done: number }} Progress
 * @typedef {{ disagreements: number, version: number, undo: string | null, panels: Record<string, string> }} Trail
 * @typedef {Marks & Progress & Trail & { student: string, work: string, scale: string, reminder: string }} Stored
 * @typedef {{ why: string, isOvertaken: boolean }} Failure `isOvertaken` once a later change has been saved.
 */

/** @param {string} selector @param {ParentNode} [within] @returns {HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @param {string} selector @returns {HTMLElement} */
const one = (selector) => all(selector)[0];

/** @param {HTMLElement} section */
const scoreName = (section) => `the score for ${all(".levels", section)[0].ariaLabel}`;
const COMMENT = "the comment";
const OTHER = "another change";

const dimensions = all(".dimension");
const comment = /** @type {HTMLTextAreaElement} */ (one("#comment"));
const hide = /** @type {HTMLInputElement} */ (one("#hide"));
const picker = /** @type {HTMLSelectElement} */ (one("#student"));
const form = /** @type {HTMLFormElement} */ (one("#override"));
const overridden = /** @type {HTMLSelectElement} */ (one("#override select"));
const [figure, reason] = /** @type {HTMLInputElement[]} */ (all("#override input"));

/** @type {Stored} */
let stored = JSON.parse(one("main").dataset.stored ?? "");
const { student, work, scale } = stored;
/** What the scorer has stored or been told of. The server replaces nothing else. @type {Marks} */
const seen = { scores: [...stored.scores], comment: stored.comment };
/** What is not saved: `COMMENT`, `OTHER`, or a dimension's `scoreName`. @type {Map<string, Failure>} */
const failures = new Map();
/** Where the browser keeps a comment until the server has it. */
const draft = `comment ${one("main").dataset.class} ${student}`;
/** The panels as they are drawn. Drawing one again would take the focus from it. @type {Record<string, string>} */
const drawn = {};

let current = 0;
/** Requests go out one at a time, in order. */
let queue = Promise.resolve();
let unsent = 0;
let failed = 0;
let hasSaved = false;
/** @type {HTMLElement | undefined} */
let lastPosted;
/** Why the page could not read what is stored, the last time that it tried. */
let trouble = "";
/** A key that is pressed for the next student must not score this one. */
let leaving = false;
/** Whether the scorer seems to be typing words outside a box, where each letter would be a shortcut. */
let isTypingAstray = false;

/** @param {string} route @param {object} [change] */
async function ask(route, change) {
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
  stored = JSON.parse(await ask(`${student}.json`));
  trouble = "";
  // A disagreement is shown in its own panel.
  stored.disputed.forEach((is, index) => is && (seen.scores[index] = null));
}

/**
 * @param {string} what
 * @param {() => object | undefined} change nothing, if by its turn there is no need
 * @param {(isSaved: boolean) => void} answered called if it was saved, or another tab was first
 * @param {() => void} [shown] called once the page has what is stored after it
 */
function save(what, change, answered, shown) {
  unsent += 1;
  show();
  queue = queue.then(async () => {
    let isSaved = false;
    try {
      const request = change();
      if (request) await ask("save", request);
      isSaved = true;
    } catch (error) {
      const { message, cause } = /** @type {Error} */ (error);
      failures.set(what, { why: message.replace(/\.$/, ""), isOvertaken: false });
      failed += 1;
      if (cause === 409) await refresh().then(() => answered(false), stopped);
    }
    if (isSaved) {
      noteSuccess(what);
      answered(true);
      await refresh().then(shown, stopped);
    }
    unsent -= 1;
    show();
  });
}

/** A score or a comment that failed is still to be mended, so it is remembered. @param {string} what */
function noteSuccess(what) {
  hasSaved = true;
  failures.delete(what);
  failures.delete(OTHER);
  for (const failure of failures.values()) failure.isOvertaken = true;
  // The server is answering again. A conflict, though, waits for the scorer's choice.
  if (failures.has(COMMENT) && seen.comment === stored.comment) saveComment();
}

/**
 * For a change that may alter any score, or the comment.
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
    if (drawn[id] !== panel) one(`#${id}`).innerHTML = drawn[id] = panel;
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
  one("#disagreements").textContent = `Markers disagree on ${stored.disagreements}`;
  one(`option[value="${student}"]`).textContent = `${one("h1").textContent}${stored.is_done ? " ✓" : ""}`;
  report();
}

function report() {
  const isOutdated = String(seen.scores) !== String(stored.scores) || !one("#other-comment").hidden;
  const latest = [...failures.values()].filter((failure) => !failure.isOvertaken);
  const reasons = new Set(latest.map((failure) => failure.why));
  /** @type {[boolean, string, string][]} */
  const states = [
    [isTypingAstray, "bad", "You are typing outside a box, so the shortcuts are off. Press Esc, or click anywhere."],
    [latest.length > 0, "bad", `Not saved: ${[...reasons].join(". ")}.`],
    [unsent > 0, "quiet", "Saving…"],
    [trouble !== "", "bad", trouble],
    [stored.work !== work, "bad", "Newer work has been graded. Reload to see it."],
    [failures.size > 0, "bad", `Saved, except for your earlier change to ${[...failures.keys()].join(" and ")}.`],
    [isOutdated, "bad", "Another tab or marker has changed this student's marks."],
    [stored.disputed.includes(true), "bad", "Markers disagree. Both scores are kept, until one of you settles it."],
    [stored.reminder !== "", "bad", stored.reminder],
    [true, "good", hasSaved ? "Saved" : ""],
  ];
  const [, className, textContent] = states.find(([holds]) => holds) ?? [];
  Object.assign(one("#state"), { className, textContent });
}

/** @param {number} index @param {boolean} [scroll] */
function select(index, scroll = true) {
  current = Math.max(0, Math.min(dimensions.length - 1, index));
  dimensions.forEach((section, own) => section.classList.toggle("current", own === current));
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
    // Taking one's own score away may leave another marker's.
    () => (seen.scores[index] = stored.scores[index]),
  );
}

/** @param {string} key */
function scoreAndAdvance(key) {
  const [level] = all(`[data-key="${key}"]`, dimensions[current]);
  if (!level) return;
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
  localStorage.setItem(draft, JSON.stringify({ text: comment.value, over: seen.comment }));
  let text = "";
  // Typing can outrun the server, and then only the latest wording needs to go.
  const change = () => {
    text = comment.value;
    return text === seen.comment && text === stored.comment ? undefined : { change: "comment", text };
  };
  save(COMMENT, change, (isSaved) => {
    if (!isSaved) return;
    seen.comment = stored.comment = text;
    if (text === comment.value) localStorage.removeItem(draft);
    else localStorage.setItem(draft, JSON.stringify({ text: comment.value, over: text }));
  });
}

/** Stays here if something fails meanwhile, so that the scorer sees it. @param {string | null} id */
async function goTo(id) {
  const before = failed;
  leaving = true;
  await queue;
  // With no server, the browser would swap this page for an error.
  leaving = failed === before && !failures.has(COMMENT) && Boolean(await ask(`${student}.json`).catch(stopped));
  if (leaving && id) location.assign(id);
  // The scorer may stop the browser on its way.
  setTimeout(() => (leaving = false), 5000);
}

/** @param {Error} error */
function stopped(error) {
  trouble = `${error.message.replace(/\.$/, "")}.`;
  show();
}

/** @type {Record<string, () => void>} */
const keys = {
  ...Object.fromEntries([..."0123456789"].map((key) => [key, () => scoreAndAdvance(key)])),
  u: () => {
    // No score is removed out of sight.
    select(current);
    score(null);
  },
  j: () => select(current + 1),
  k: () => select(current - 1),
  n: () => one("#next").click(),
  p: () => one("#previous").click(),
  t: () => one("#to-do").click(),
  c: () => comment.focus(),
  o: () => overridden.focus(),
  z: () => post(() => (stored.undo ? { change: "undo", act: stored.undo } : undefined)),
  d: () => one("#disagreements").click(),
  s: () => one(".disagreement button")?.focus(),
  h: () => hide.click(),
};

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  // On a Mac, Alt and a digit types a sign, which stays so unless a saved comment has that number.
  const saved = all("[data-insert]")[Number(event.code.replace("Digit", "")) - 1];
  if (saved && event.altKey && !event.ctrlKey && !leaving) {
    event.preventDefault();
    insert(saved);
  } else if (target === comment || target === picker || form.contains(target)) {
    if (event.key === "Escape") target.blur();
  } else if (!(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) {
    pressOutsideBoxes(event);
  }
});
addEventListener("pointerdown", () => setTypingAstray(false));
addEventListener("focusin", (event) => event.target === comment && setTypingAstray(false));

/** A letter that is no shortcut is taken for the start of a word. @param {KeyboardEvent} event */
function pressOutsideBoxes(event) {
  if (event.key === "Escape") {
    setTypingAstray(false);
  } else if (event.key in keys) {
    event.preventDefault();
    if (!leaving && !isTypingAstray) keys[event.key]();
  } else if (/^\p{L}$/u.test(event.key)) {
    setTypingAstray(true);
  }
}

/** @param {boolean} is */
function setTypingAstray(is) {
  if (is === isTypingAstray) return;
  isTypingAstray = is;
  keepStill(report);
}
addEventListener("beforeunload", (event) => {
  if (unsent > 0 || failures.has(COMMENT)) event.preventDefault();
});
// Back and Forward can bring a page out of the browser's memory, as it was when it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("focus", () => {
  queue = queue.then(refresh).then(show, stopped);
});

/** @param {HTMLElement} button @param {() => void} act */
function onPress(button, act) {
  button.addEventListener("click", (event) => {
    // Or Space, pressed to scroll, would press it again.
    if (event.detail > 0) button.blur();
    // By a double click's second click, another button may have moved under the pointer.
    if (event.detail < 2) act();
  });
}

dimensions.forEach((section, index) => {
  section.addEventListener("pointerdown", () => select(index, false));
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
// Whoever clicks beside a box means to type in it next, and their letters must not be shortcuts.
for (const box of [comment, reason]) {
  const area = box === comment ? one("#comment-card") : form;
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
function offerFigure() {
  const { most } = overridden.selectedOptions[0].dataset;
  Object.assign(figure, { disabled: !most, placeholder: most ? `0 to ${most}` : "" });
}
overridden.addEventListener("change", offerFigure);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const change = { change: "override", ...JSON.parse(overridden.value), value: figure.value, reason: reason.value };
  post(() => change, () => {
    form.reset();
    offerFigure();
    all(":focus", form).forEach((box) => box.blur());
  });
});
for (const link of all("nav a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(link.getAttribute("href"));
  });
}
picker.addEventListener("change", () => {
  goTo(picker.value);
  // The name here is always that of the work below.
  picker.value = student;
});
hide.addEventListener("click", (event) => {
  const change = { change: "hide_names", hide: hide.checked };
  event.preventDefault();
  save(OTHER, () => change, () => {});
  goTo(student);
});
comment.addEventListener("input", saveComment);

// Or a reload would show whoever is next, rather than this student.
history.replaceState(null, "", student);
select(stored.scores.findIndex((points, index) => points === null || stored.earlier[index]), false);
offerFigure();
show();
const unsaved = JSON.parse(localStorage.getItem(draft) ?? "null");
if (unsaved) {
  [comment.value, seen.comment] = [unsaved.text, unsaved.over];
  saveComment();
}
