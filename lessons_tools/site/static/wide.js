// What is wider than the page scrolls by itself, says so, and can be scrolled from the keyboard.
{
  const chapter = document.getElementById("chapter");
  const SCROLLERS = `table, pre, mjx-container[display="true"], .MathJax_Display, .formula[data-long],
    .hc-table > .widget-html-content, .hc-asked, .hc-explanation, .hc-version`;

  const showCue = (box) => {
    const beyond = box.scrollWidth - box.clientWidth;
    if (beyond < 3) return box.removeAttribute("data-more"); // an italic letter may lean out so far
    box.dataset.more = box.scrollLeft > beyond - 3 ? "left" : "right";
    box.tabIndex = 0;
  };

  const survey = () => {
    const isLong = (formula) =>
      Math.max(formula.offsetWidth, formula.scrollWidth) > formula.parentElement.closest("p, li, div").clientWidth;
    const formulas = [...chapter.querySelectorAll(".formula")].map((formula) => [formula, isLong(formula)]);
    for (const [formula, long] of formulas) {
      if (!formula.toggleAttribute("data-long", long)) formula.removeAttribute("data-more"); // typeset, it may fit
    }
    chapter.querySelectorAll(SCROLLERS).forEach(showCue);
  };

  let timer;
  const surveySoon = () => (timer ??= setTimeout(() => ((timer = null), survey()), 300));
  new ResizeObserver(surveySoon).observe(chapter);
  const isCaption = ({ target }) => target.parentElement?.matches(".hc-sentence");
  new MutationObserver((changes) => changes.every(isCaption) || surveySoon()).observe(chapter, { childList: true, subtree: true });
  chapter.addEventListener("scroll", ({ target }) => target.matches("[data-more]") && showCue(target), true);
}
