// @ts-check
// Keeps the scoring page still when it is redrawn, so that a click lands on what the scorer aimed at.

/** A second click this soon may belong to the first, however slow the hand. */
const SECOND_CLICK_MS = 3000;

/** What the scorer is working at. It keeps its place in the window. @type {Element} */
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

/**
 * No panel shrinks, so nothing slides up. If one grows above what is pinned, the page scrolls as far.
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
  // A click that a key made has no place.
  if (!control || event.detail === 0) return;
  if (hasMovedUnderPointer(event, control)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { control, box: control.getBoundingClientRect(), scroll: scrollY, time: Date.now() };
  }
}

addEventListener("click", guardClick, { capture: true });
// Someone who moves away and back has aimed again.
addEventListener("pointermove", (event) => {
  if (lastClick && !isWithin(lastClick.box, event)) lastClick = null;
});
for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, (event) => event.target instanceof Element && pin(event.target));
}
