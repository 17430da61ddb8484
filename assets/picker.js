// The editor's menu for one word: its head, label and tag, each with the likeliest first. Typing narrows a list.

const COLUMNS = { head: "Head", label: "Label", tag: "Tag" };

class Picker {
  constructor(editor) {
    this.editor = editor;
    this.box = make("div", { class: "picker card", role: "dialog", dir: "ltr" });
    this.box.onkeydown = (event) => {
      event.stopPropagation(); // Streamlit has shortcuts of its own, and cannot tell that this is a field
      if (event.key === "Escape") this.close(true);
    };
    const dismiss = (event) => {
      if (!editor.root.isConnected) document.removeEventListener("pointerdown", dismiss);
      else if (this.box.isConnected && !event.composedPath().includes(this.box)) this.close();
    };
    document.addEventListener("pointerdown", dismiss);
  }

  open(position, column) {
    const { editor } = this;
    if (!editor.view.words[position]?.inTree) return;
    this.typed = { head: "", label: "", tag: "" };
    this.steppedTo = {};
    editor.word = position;
    editor.card.append(this.box);
    editor.draw();
    editor.focusWord(position); // which brings it into view
    this.place();
    (this.box.querySelector(`[data-id="pick-${column}"]`) ?? this.box.querySelector("input"))?.focus({ preventScroll: true });
    this.box.scrollIntoView({ block: "nearest", behavior: "instant" });
  }

  close(returnsFocus = false) {
    const { editor } = this;
    if (!this.box.isConnected) return;
    this.box.remove();
    if (returnsFocus) editor.focusWord(editor.word);
  }

  place() {
    const { card, stage, word } = this.editor;
    const [outer, { left, width, bottom }] = [card, stage.querySelector(`[data-word="${word}"]`)].map((each) => each.getBoundingClientRect());
    const centred = left + width / 2 - outer.left - this.box.offsetWidth / 2;
    this.box.style.left = `${Math.max(0, Math.min(centred, outer.width - this.box.offsetWidth))}px`;
    this.box.style.top = `${bottom - outer.top + 4}px`;
  }

  // Each is {value, name, chance, correction}: the likeliest, and then the rest.
  options(column) {
    const { view, word: position } = this.editor;
    const word = view.words[position];
    const others = [...view.words.keys()].filter((other) => other !== position && view.words[other].inTree);
    const [likeliest, all, correction] = {
      head: [word.heads, [null, ...others], (head) => ["head", position, head]],
      label: [word.labels, view.allLabels, (label) => ["label", position, word.head, label]],
      tag: [word.tags, view.allTags, (tag) => ["tag", position, tag]],
    }[column];
    const name = (value) => (column !== "head" ? value : value === null ? "none: the root" : `${value + 1} ${view.words[value].form}`);
    const option = (value, chance) => ({ value, name: name(value), chance, correction: correction(value) });
    const chances = new Map(likeliest.filter(([value]) => all.includes(value)));
    const typed = this.typed[column].trim().toLowerCase();
    const parts = (each) => each.name.toLowerCase().split(" ");
    const found = [...new Set([...chances.keys(), ...all])].map((value) => option(value, chances.get(value)))
      .filter((each) => [...parts(each), each.name.toLowerCase()].some((part) => part.startsWith(typed)))
      .sort((one, other) => parts(other).includes(typed) - parts(one).includes(typed));
    const isNewSubtype = column === "label" && /^[a-z]+:[a-z]+$/.test(typed) && all.includes(typed.split(":")[0]) && !all.includes(typed);
    return isNewSubtype ? [...found, { ...option(typed), name: `${typed} (new)` }] : found;
  }

  pick(correction) {
    this.close(true);
    this.editor.command(correction);
  }

  column(column) {
    const { editor } = this;
    const word = editor.view.words[editor.word];
    if (column === "label" && word.head === null) return make("div", {}, make("b", {}, COLUMNS.label), make("p", { class: "muted" }, "It is the root."));
    const list = make("div", { class: "options", role: "listbox", "aria-label": `${COLUMNS[column]}s`, id: `options-${column}`, tabindex: -1 });
    const input = make("input", { type: "text", role: "combobox", "aria-expanded": "true", "aria-controls": list.id, "aria-label": COLUMNS[column],
      "data-id": `pick-${column}`, placeholder: COLUMNS[column], value: this.typed[column], dir: "auto", autocomplete: "off", maxlength: 40 });
    let options, active;
    const activate = (index) => {
      active = Math.max(0, Math.min(options.length - 1, index));
      [...list.children].forEach((row, place) => row.setAttribute("aria-selected", String(place === active)));
      input.setAttribute("aria-activedescendant", `${list.id}-${active}`);
    };
    const fill = () => {
      options = this.options(column);
      list.replaceChildren(...options.map(({ value, name, chance, correction }, index) => make(
        "div",
        { role: "option", id: `${list.id}-${index}`, class: value === word[column] ? "current" : null, onclick: () => editor.editable && this.pick(correction) },
        column === "head" && value !== null ? make("span", {}, value + 1, " ", text(editor.view.words[value].form)) : make("span", {}, name),
        Number.isFinite(chance) && make("span", { class: "muted" }, " ", percent(chance)),
      )));
      if (!options.length) list.append(make("p", { class: "muted" }, column === "label" ? "No relation of UD. A subtype is written like obl:tmod." : "Nothing matches."));
      activate(options.findIndex(({ name }) => name === this.steppedTo[column]));
    };
    input.oninput = () => {
      this.typed[column] = input.value;
      delete this.steppedTo[column];
      fill();
    };
    input.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) {
        activate(active + step);
        this.steppedTo[column] = options[active]?.name;
        list.children[active].scrollIntoView({ block: "nearest" });
      } else if (event.key === "Enter" && !event.isComposing) {
        if (editor.editable && options[active]) this.pick(options[active].correction);
      } else {
        return;
      }
      event.preventDefault();
    };
    fill();
    const action = (label, correction) => editor.editable && make("button", { class: "plain", onclick: () => this.pick(correction) }, label);
    return make("div", {}, input, list,
      word.isFixed[column] && action(`Leave the ${column} to the parser`, [`free ${column}`, editor.word]),
      column === "head" && word.head !== null && action("Forbid this edge", ["forbid", word.head, editor.word]));
  }

  draw() {
    const { view, word: position } = this.editor;
    if (!this.box.isConnected) return;
    const word = view.words?.[position];
    if (!word?.inTree) return this.close();
    const given = word.isFixed.head ? "as if nothing were fixed" : view.heldTo && `given ${view.heldTo}`;
    this.box.setAttribute("aria-label", `Correct word ${position + 1}`);
    keepingFocus(this.box, () => this.box.replaceChildren(
      make("div", { class: "choices" }, Object.keys(COLUMNS).map((column) => this.column(column))),
      make("p", { class: "muted" }, given && `Heads: ${given}. `, "The probabilities of labels and tags are not calibrated."),
    ));
  }
}
