// Tells the kernel when a figure needs its narrow layout and when it is near, and saves the figure.

// Once for the widget and not for each view of it, or a file would be saved twice.
function initialize({ model }) {
  model.on("msg:custom", (_, buffers) => {
    const href = URL.createObjectURL(new Blob(buffers, { type: "image/png" }));
    Object.assign(document.createElement("a"), { href, download: `${model.get("name")}.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

function offerSaving(model, el) {
  const button = Object.assign(document.createElement("button"), {
    className: "jupyter-widgets jupyter-button widget-button",
    textContent: "Save figure",
    title: "Download the figure as a PNG file",
    onclick: () => model.send({}),
  });
  const enable = () => (button.disabled = !model.get("has_figure"));
  model.on("change:has_figure", enable);
  enable();
  el.append(button);
}

function render({ model, el }) {
  const near = new IntersectionObserver((entries) => {
    if (!entries.some((each) => each.isIntersecting)) return;
    model.set("near", true);
    model.save_changes();
  }, { rootMargin: "100% 0px" });
  const width = new ResizeObserver(([{ target, contentRect }]) => {
    if (!contentRect.width) return; // hidden
    const narrow = contentRect.width < model.get("narrow_below");
    target.classList.toggle("hc-narrow", narrow);
    near.observe(target); // which answers later, so that the kernel has the width first
    if (narrow === model.get("narrow")) return;
    model.set("narrow", narrow);
    model.save_changes();
  });
  // The widget is attached to the page some time after it is rendered.
  const attached = new ResizeObserver(() => {
    const root = el.closest(".hc-explorer");
    if (root) width.observe(root);
  });
  el.classList.add("hc-figure-tools");
  attached.observe(el);
  if (model.get("name")) offerSaving(model, el);
  return () => [attached, width, near].forEach((observer) => observer.disconnect());
}

export default { initialize, render };
