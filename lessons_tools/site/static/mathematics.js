// A whole chapter's formulas would hold up its first figure, so they are set a cell at a time.
import { popNearest } from "./nearest.js";

const hasFormula = (cell) => cell.textContent.includes("$") || cell.querySelector(".draft");

export async function typesetNearestFirst(typesetter) {
  const waiting = [...document.querySelectorAll(".prose, .hc-question, .hc-turn, #contents, .stand-in .widget-label")].filter(hasFormula);
  await typesetter.typeset(document.createElement("div")); // MathJax loads while the drafts show
  while (waiting.length) {
    const cell = popNearest(waiting);
    for (const draft of cell.querySelectorAll(".draft")) draft.replaceWith(draft.dataset.tex);
    await typesetter.typeset(cell);
    await new Promise((resolve) => setTimeout(resolve));
  }
}
