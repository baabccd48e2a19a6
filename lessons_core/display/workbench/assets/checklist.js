// The columns on offer, as checkboxes.

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function render({ model, el }) {
  const list = make("div", { className: "hc-checklist", role: "group", ariaLabel: "Columns to use" });
  const boxes = () => [...list.querySelectorAll("input")];
  const tick = (names) => {
    model.set("ticked", names);
    model.save_changes();
  };
  const shortcut = (textContent, names) =>
    make("button", { className: "jupyter-widgets jupyter-button widget-button", textContent, onclick: () => tick(names()) });

  function showTicks() {
    const ticked = new Set(model.get("ticked"));
    for (const box of boxes()) box.checked = ticked.has(box.value);
  }
  function showColumns() {
    list.replaceChildren();
    for (const value of model.get("offered")) {
      list.appendChild(make("label")).append(make("input", { type: "checkbox", value }), value);
    }
    if (model.get("offered").length > 4) {
      list.prepend(shortcut("All", () => model.get("offered")), shortcut("None", () => []));
    }
    showTicks();
  }
  list.onchange = () => tick(boxes().filter((box) => box.checked).map((box) => box.value));
  model.on("change:offered", showColumns);
  model.on("change:ticked", showTicks);
  showColumns();
  el.append(list);
}

export default { render };
