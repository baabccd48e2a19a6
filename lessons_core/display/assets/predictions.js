// Keeps each prediction, and the cells that it veils, in step with what the reader has answered.

const memory = new Map(); // serves alone where the browser refuses storage
function recall(key) {
  try {
    if (!memory.has(key)) memory.set(key, JSON.parse(localStorage.getItem(`hidden-causes:1:${key}`)));
  } catch {}
  return memory.get(key) ?? null;
}
function remember(key, value) {
  memory.set(key, value);
  try {
    localStorage.setItem(`hidden-causes:1:${key}`, JSON.stringify(value));
  } catch {}
  refresh();
}

const reviewKey = (question) => `review:${question.dataset.chapter || location.pathname}`;
const unitOf = (question) => question.querySelector(".hc-unit").textContent;
const linkedTo = new Set(); // the questions whose explorer a shared link has opened
const drawn = new WeakMap(); // what each question was last drawn from

// By number and not as neighbors: JupyterLab may leave cells that are out of sight off the page.
function veiledCells(question) {
  const attribute = question.closest(".jp-Notebook") ? "data-windowed-list-index" : "data-cell";
  const own = question.closest(`[${attribute}]`);
  if (!own) return [];
  const first = Number(own.getAttribute(attribute)) + 1;
  const numbers = Array.from({ length: question.dataset.veils }, (_, i) => first + i);
  return numbers.flatMap((n) => [...own.parentElement.querySelectorAll(`:scope > [${attribute}="${n}"]`)]);
}

function drawQuestion(question, given, reviewing, state) {
  const field = question.querySelector("[data-answers]");
  const explanations = [...question.querySelectorAll(".hc-explanation")];
  const chosen = field && given?.typed ? whichAnswer(field, given.typed, unitOf(question)) : given?.choice;
  const isRight = explanations[chosen]?.matches(".hc-right");
  question.dataset.state = state;
  explanations.forEach((each, i) => {
    each.hidden = !(reviewing || i === chosen || (given && each.matches(".hc-right")));
  });
  question.querySelectorAll("[data-action=choose]").forEach((each, i) => each.setAttribute("aria-pressed", i === chosen));
  if (field) Object.assign(field, { value: given?.typed ?? "", readOnly: state === "answered" });
  question.querySelector(".hc-verdict").textContent = state !== "answered" ? "" : isRight ? "✓ Right." : "✗ Not quite.";
  question.querySelector(".hc-review").checked = reviewing;
}

function refresh() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("explorer");
  const results = new Map();
  // A page that is still arriving may end in the middle of a question. The switch is its last part.
  for (const question of document.querySelectorAll(".hc-question[data-key]:has(.hc-review)")) {
    const { key } = question.dataset;
    const cells = veiledCells(question);
    if (linked && cells.some((cell) => cell.querySelector(`[data-explorer="${CSS.escape(linked)}"]`))) linkedTo.add(key);
    const [given, reviewing] = [recall(key), Boolean(recall(reviewKey(question)))];
    const state = given ? (given.skipped ? "skipped" : "answered") : reviewing ? "review" : "open";
    const source = JSON.stringify([given, reviewing]);
    if (drawn.get(question) !== source) drawQuestion(question, given, reviewing, state);
    drawn.set(question, source);
    let noticed = false; // one notice serves for all that is veiled in a row
    for (const cell of cells) {
      noticed &&= !cell.matches(".jp-CodeCell");
      // A code cell's own text stays, and so does a Markdown cell's editor.
      const parts = cell.matches(".jp-Cell") ? cell.querySelectorAll(".jp-Cell-outputArea, .jp-MarkdownOutput") : [cell];
      for (const part of parts) {
        const notice = !noticed && part.childElementCount > 0;
        noticed ||= notice;
        results.set(part, [key, state === "open" && !linkedTo.has(key), notice]);
      }
    }
  }
  for (const part of document.querySelectorAll("[data-result-of]")) {
    if (results.has(part)) continue;
    delete part.dataset.resultOf;
    part.removeAttribute("data-veiled");
  }
  for (const [part, [key, veiled, notice]] of results) {
    if (part.dataset.resultOf !== key) part.dataset.resultOf = key;
    if (veiled) part.dataset.veiled = notice ? "notice" : "";
    else part.removeAttribute("data-veiled");
    // Commentary is folded, for those who read a notebook before they run it.
    for (const fold of veiled ? [] : part.querySelectorAll("details.hc-commentary:not([data-opened])")) {
      fold.open = fold.dataset.opened = true;
    }
  }
}

function commit(question, given) {
  remember(question.dataset.key, given);
  question.querySelector(".hc-feedback").focus({ preventScroll: true });
}

const predictionActions = {
  choose(question, button) {
    const choice = [...button.parentElement.children].indexOf(button);
    if (question.dataset.state !== "answered") return commit(question, { choice });
    question.querySelectorAll(".hc-explanation")[choice].hidden = false; // the first answer stands
    question.querySelector(".hc-feedback").focus({ preventScroll: true });
  },
  commit(question) {
    const field = question.querySelector("[data-answers]");
    if (whichAnswer(field, field.value, unitOf(question)) !== null) return commit(question, { typed: field.value });
    field.setCustomValidity(NOT_A_NUMBER);
    field.reportValidity();
    field.addEventListener("input", () => field.setCustomValidity(""), { once: true });
  },
  skip: (question) => commit(question, { skipped: true }),
  forget(question) {
    remember(question.dataset.key, null);
    question.querySelector("button, input").focus();
  },
};
handle(".hc-question", predictionActions, predictionActions.commit);

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".hc-review")) return;
  remember(reviewKey(target.closest(".hc-question")), target.checked);
  target.scrollIntoView({ block: "nearest" }); // the cells above have grown or shrunk
}, true);

let pending = false;
const isInExplorer = ({ type, target }) => type === "childList" && target.closest(".hc-explorer");
new MutationObserver((changes) => {
  if (pending || changes.every(isInExplorer)) return;
  pending = true;
  requestAnimationFrame(() => ((pending = false), refresh())); // before the change is painted
}).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-explorer", "data-windowed-list-index"] });
addEventListener("hashchange", refresh);
addEventListener("storage", () => (memory.clear(), refresh()));
refresh();
