// @ts-check
// The scoring page's keys and buttons. It shows only what the server says is stored.

/**
 * @typedef {{ scores: (number | null)[], comment: string }} Marks
 * @typedef {Marks & { student: string, work: string, earlier: boolean[], total: string, is_done: boolean, done: number }} Stored
 */

/** @param {string} selector @param {ParentNode} [within] @returns {HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @param {string} selector @returns {HTMLElement} */
const one = (selector) => all(selector)[0];

const dimensions = all(".dimension");
const comment = /** @type {HTMLTextAreaElement} */ (one("#comment"));
const hide = /** @type {HTMLInputElement} */ (one("#hide"));
const picker = /** @type {HTMLSelectElement} */ (one("#student"));

/** @type {Stored} */
let stored = JSON.parse(one("main").dataset.stored ?? "");
const { student, work } = stored;
/** What the scorer has stored or been told of. The server replaces nothing else. @type {Marks} */
const seen = { scores: [...stored.scores], comment: stored.comment };
/** Why something is not saved, by what it is. @type {Map<string, string>} */
const failures = new Map();
/** Where the browser keeps a comment until the server has it. */
const draft = `comment ${one("main").dataset.class} ${student}`;

let current = 0;
/** Requests go out one at a time, in order. */
let queue = Promise.resolve();
let unsent = 0;
let failed = 0;
let hasSaved = false;
/** A key that is pressed for the next student must not score this one. */
let leaving = false;

/** @param {string} route @param {object} [change] */
async function ask(route, change) {
  const request = change && { method: "POST", body: JSON.stringify({ student, work, ...change, seen }) };
  const response = await fetch(route, request).catch(() => {
    throw new Error("classroom score has stopped. Start it again, and open the address that it prints");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text, { cause: response.status });
  return text;
}

async function refresh() {
  stored = JSON.parse(await ask(`${student}.json`));
}

/**
 * @param {string} what
 * @param {() => object | undefined} change nothing, if by its turn there is no need
 * @param {(isSaved: boolean) => void} answered called if it was saved, or another tab was first
 */
function save(what, change, answered) {
  unsent += 1;
  show();
  queue = queue.then(async () => {
    try {
      const request = change();
      if (request) await ask("save", request);
      failures.delete(what);
      hasSaved = true;
      answered(true);
      await refresh();
    } catch (error) {
      const { message, cause } = /** @type {Error} */ (error);
      failures.set(what, message.replace(/\.$/, ""));
      failed += 1;
      if (cause === 409) await refresh().then(() => answered(false), stopped);
    }
    unsent -= 1;
    show();
  });
}

function show() {
  dimensions.forEach((section, index) => {
    section.classList.toggle("earlier", stored.earlier[index]);
    all("[data-points]", section).forEach((button, own) => (button.ariaPressed = String(own === stored.scores[index])));
  });
  one("#total").textContent = stored.total;
  one("#done").textContent = String(stored.done);
  one("#earlier").hidden = !stored.earlier.includes(true);
  one("#other-comment").hidden = [seen.comment, comment.value].includes(stored.comment);
  one("#other-comment blockquote").textContent = stored.comment || "(nothing)";
  const option = one(`option[value="${student}"]`);
  option.textContent = `${option.dataset.name}${stored.is_done ? " ✓" : ""}`;
  report();
}

function report() {
  const earlier = stored.earlier.filter(Boolean).length;
  if (earlier === 0) failures.delete("confirm");
  const isOutdated = String(seen.scores) !== String(stored.scores) || !one("#other-comment").hidden;
  /** @type {[boolean, string, string][]} */
  const states = [
    [failures.size > 0, "bad", `Not saved: ${[...new Set(failures.values())].join(". ")}.`],
    [unsent > 0, "quiet", "Saving…"],
    [stored.work !== work, "bad", "Newer work has been graded. Reload to see it."],
    [isOutdated, "bad", "Another tab has changed this student's marks."],
    [earlier > 0, "bad", `No mark yet: ${earlier} ${earlier === 1 ? "score is" : "scores are"} for earlier work.`],
    [true, "good", hasSaved ? "Saved" : ""],
  ];
  const [, className, textContent] = states.find(([holds]) => holds) ?? [];
  Object.assign(one("#state"), { className, textContent });
}

/** @param {number} index @param {boolean} [scroll] */
function select(index, scroll = true) {
  current = Math.max(0, Math.min(dimensions.length - 1, index));
  dimensions.forEach((section, own) => section.classList.toggle("current", own === current));
  if (scroll) dimensions[current].scrollIntoView();
}

/** @param {number | null} points */
function score(points) {
  const index = current;
  const dimension = dimensions[index].dataset.dimension ?? "";
  save(
    dimension,
    () => ({ change: "score", dimension, points }),
    (isSaved) => (seen.scores[index] = isSaved ? points : stored.scores[index]),
  );
}

/** @param {number} points */
function scoreAndAdvance(points) {
  score(points);
  select(current + 1);
}

function saveComment() {
  localStorage.setItem(draft, JSON.stringify({ text: comment.value, over: seen.comment }));
  let text = "";
  // Typing can outrun the server, and then only the latest wording needs to go.
  const change = () => {
    text = comment.value;
    return text === seen.comment && text === stored.comment ? undefined : { change: "comment", text };
  };
  save("comment", change, (isSaved) => {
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
  leaving = failed === before && !failures.has("comment") && Boolean(await ask(`${student}.json`).catch(stopped));
  if (leaving && id) location.assign(id);
  // The scorer may stop the browser on its way.
  setTimeout(() => (leaving = false), 5000);
}

/** @param {Error} error */
function stopped(error) {
  Object.assign(one("#state"), { className: "bad", textContent: `${error.message.replace(/\.$/, "")}.` });
}

/** @type {Record<string, () => void>} */
const keys = {
  0: () => scoreAndAdvance(0),
  1: () => scoreAndAdvance(1),
  2: () => scoreAndAdvance(2),
  u: () => score(null),
  j: () => select(current + 1),
  k: () => select(current - 1),
  n: () => one("#next").click(),
  p: () => one("#previous").click(),
  t: () => one("#to-do").click(),
  c: () => comment.focus(),
  h: () => hide.click(),
};

addEventListener("keydown", (event) => {
  if (event.target === comment || event.target === picker) {
    if (event.key === "Escape") /** @type {HTMLElement} */ (event.target).blur();
  } else if (event.key in keys && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) {
    event.preventDefault();
    if (!leaving) keys[event.key]();
  }
});
addEventListener("beforeunload", (event) => {
  if (unsent > 0 || failures.has("comment")) event.preventDefault();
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
onPress(one("#confirm"), () =>
  save("confirm", () => ({ change: "confirm" }), () => (seen.scores = [...stored.scores])),
);
for (const button of all("#other-comment button")) {
  onPress(button, () => {
    const kept = { mine: [comment.value], theirs: [stored.comment], both: [stored.comment, comment.value] };
    comment.value = kept[/** @type {keyof kept} */ (button.dataset.keep)].join("\n\n").trim();
    seen.comment = stored.comment;
    saveComment();
  });
}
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
  save("names", () => change, () => {});
  goTo(student);
});
comment.addEventListener("input", saveComment);

// Or a reload would show whoever is next, rather than this student.
history.replaceState(null, "", student);
select(stored.scores.findIndex((points, index) => points === null || stored.earlier[index]), false);
show();
const unsaved = JSON.parse(localStorage.getItem(draft) ?? "null");
if (unsaved) {
  [comment.value, seen.comment] = [unsaved.text, unsaved.over];
  saveComment();
}
