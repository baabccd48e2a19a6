// The top and the bottom of a file. Each click sends the kernel the options that it changes.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const MENUS = {
  encoding: { utf_8: "UTF-8", utf_16: "UTF-16", cp1252: "Western", cp1250: "Central European", cp1251: "Cyrillic", cp1253: "Greek", cp1254: "Turkish", mac_roman: "Mac", cp932: "Japanese", gb18030: "Chinese", cp949: "Korean" },
  separator: { ",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces", aligned: "aligned columns", none: "none" },
  decimal: { ".": "point", ",": "comma" },
  blank_rows: { keep: "are gaps", drop: "are left out" },
};

function render({ model, el }) {
  let selected, focused;
  el.classList.add("hc-file-view", "mathjax_ignore", "tex2jax_ignore");
  el.addEventListener("focusin", (event) => (focused = event.target.name));

  function show() {
    const { title, answers, options, rows, notes, columns = [], question, choices = [] } = model.get("shown");
    if (!title) return;
    const send = (changes) => model.send({ changes });
    const button = (name, changes, text = name) =>
      make("button", { name, className: "jupyter-button", disabled: !answers, onclick: () => send(changes) }, text);
    const field = (name, control, read) => {
      Object.assign(control, { name, onchange: () => send({ [name]: control.value ? read(control.value) : null }) });
      return make("label", {}, name.replace("_", " "), control);
    };
    const menu = ([name, names]) => {
      const items = Object.entries({ "": "automatic", ...names });
      const list = items.map(([value, text]) => make("option", { value, selected: value === options[name] }, text));
      return field(name, make("select", {}, ...list), String);
    };
    const numbered = (name) => field(name, make("input", { type: "number", min: 0, value: options[name] ?? "" }), Number);
    const kind = ([, name, now]) =>
      button(`${name}: ${now}`, { kinds: { ...options.kinds, [name]: now === "text" ? "number" : "text" } }, now);

    function actions(n, role) {
      const skip = options.skip ?? [];
      const inside = role === "data" || skip.includes(n);
      return [
        role === "header" ? button("No header", { header: 0, first_row: n, kinds: null }) : button("Header", { header: n, first_row: null, kinds: null }),
        button("First row of data", n > options.header ? { first_row: n, header: options.header } : { first_row: n, header: null, kinds: null }),
        button("Last row of data", { last_row: n }),
        inside && button(role === "data" ? "Leave out" : "Put back", role === "data" ? { skip: [...skip, n] } : { skip: skip.filter((m) => m !== n), keep: [...(options.keep ?? []), n] }),
      ];
    }

    const width = Math.max(0, ...rows.map((row) => row[2].length));
    const across = (...parts) => make("tr", {}, make("td", { colSpan: width + 1 }, make("div", { className: "hc-across" }, ...parts)));
    const heads = Array.from({ length: width }, (_, j) => columns.find(([place]) => place === j));
    const table = make("table", {}, make("tr", {}, make("td"), ...heads.map((head) => make("td", {}, head && kind(head)))));
    rows.forEach(([n, role, cells], i) => {
      if (i && rows[i - 1][0] < n - 1) table.append(across("⋮"));
      const name = make("button", { name: `row ${n}`, disabled: !answers, ariaExpanded: n === selected }, `${n} ${role}`);
      const onclick = () => answers && ((selected = n === selected ? null : n), show());
      const texts = heads.map((_, j) => make("td", {}, cells[j]));
      table.append(make("tr", { className: `hc-${role.replace(" ", "-")}`, onclick }, make("th", { scope: "row" }, name), ...texts));
      if (answers && n === selected) table.append(across(...actions(n, role)));
    });

    const flagged = columns.filter(([, name]) => notes.some((note) => note.startsWith(`Column “${name}” is kept`)));
    const asNumbers = { kinds: { ...options.kinds, ...Object.fromEntries(flagged.map(([, name]) => [name, "number"])) } };
    const settings = answers && make("div", { className: "hc-across" },
      ...["header", "first_row", "last_row"].map(numbered),
      ...Object.entries(MENUS).slice(options.sheet || options.matrix ? 2 : 0).map(menu),
      field("missing", make("input", { placeholder: "-999 n.d.", value: (options.missing ?? []).join(" ") }), (text) => text.trim().split(/\s+/)),
      button("Start again", null));
    const [scrolled, hadFocus] = [el.querySelector(".hc-scroll")?.scrollLeft, el.contains(document.activeElement)];
    const scroller = make("div", { className: "hc-scroll", tabIndex: 0, role: "group", ariaLabel: "The file" }, table);
    el.replaceChildren(make("details", { open: Boolean(answers) },
      make("summary", {}, title),
      question && make("div", { className: "hc-refusal", role: "alert" }, make("p", {}, `${question} Until you choose, the steps below keep the previous table.`), make("div", { className: "hc-across" }, ...choices.map(([words, changes]) => button(words, changes)))),
      answers && rows.length && make("p", {}, "Click a row to change the part that it plays, or a column's kind to switch it."),
      rows.length && scroller,
      settings,
      ...notes.slice(0, 6).map((note) => make("p", {}, note)),
      answers && flagged.length && button(`Read ${flagged.length > 1 ? `those ${flagged.length} columns` : "that column"} as numbers`, asNumbers)));
    scroller.scrollLeft = scrolled;
    if (hadFocus) [...el.querySelectorAll("[name]")].find((each) => each.name === focused)?.focus({ preventScroll: true });
  }
  model.on("change:shown", () => ((selected = null), show()));
  show();
}

export default { render };
