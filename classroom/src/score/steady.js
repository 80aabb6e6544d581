// @ts-check
// Keeps the scoring page still when it is redrawn, so that a click lands on what the marker aimed at.

/** A second click within this time may be the end of a slow double click. */
const SECOND_CLICK_MS = 3000;

/** The element that the marker is working in. It keeps its place in the window. @type {Element} */
let pinned = document.body;
/**
 * The last click. `box` is where its control was in the window, when the page was scrolled to `scroll`.
 * @type {{ control: Element, box: DOMRect, scroll: number, time: number } | null}
 */
let lastClick = null;

/** @param {Element} element */
export function pin(element) {
  // What is inside a panel is replaced when the panel is drawn.
  pinned = element.closest(".panel") ?? element;
}

/** Call this when another student's page has replaced the last. */
export function forgetPage() {
  pinned = document.body;
  lastClick = null;
}

/**
 * Redraws the page without moving the pinned element. No panel is allowed to shrink, so nothing slides up.
 * If a panel above the pinned element grows, the page scrolls by the same distance.
 * @param {() => void} draw
 */
export function keepStill(draw) {
  const panels = /** @type {HTMLElement[]} */ (Array.from(document.querySelectorAll(".panel")));
  const heights = panels.map((panel) => panel.getBoundingClientRect().height);
  panels.forEach((panel, index) => (panel.style.minHeight = `${heights[index]}px`));
  const top = pinned.getBoundingClientRect().top;
  const scroll = scrollY;
  draw();
  scrollBy(0, pinned.getBoundingClientRect().top - top);
  if (lastClick) lastClick.scroll += scrollY - scroll;
}

/** @param {DOMRect} box @param {MouseEvent} event */
function isWithin(box, { clientX, clientY }) {
  return clientX >= box.left && clientX <= box.right && clientY >= box.top && clientY <= box.bottom;
}

/**
 * Whether `control` has just taken the place of the one that was clicked last, as one Undo does of another.
 * @param {MouseEvent} event @param {Element} control
 */
function hasMovedUnderPointer(event, control) {
  if (!lastClick) return false;
  const { box, scroll, time } = lastClick;
  const hasScrolled = Math.abs(scrollY - scroll) >= 1;
  return control !== lastClick.control && isWithin(box, event) && !hasScrolled && Date.now() - time < SECOND_CLICK_MS;
}

/** @param {MouseEvent} event */
function guardClick(event) {
  const control = /** @type {Element} */ (event.target).closest("button, a");
  // A click that was made with the keyboard has no position.
  if (!control || event.detail === 0) return;
  if (hasMovedUnderPointer(event, control)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { control, box: control.getBoundingClientRect(), scroll: scrollY, time: Date.now() };
  }
}

addEventListener("click", guardClick, { capture: true });
// A marker who moves the pointer away and back has aimed again, so their next click counts.
addEventListener("pointermove", (event) => {
  if (lastClick && !isWithin(lastClick.box, event)) lastClick = null;
});
for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, (event) => event.target instanceof Element && pin(event.target));
}
