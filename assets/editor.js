// A directed tree that is corrected on the tree. The server re-parses around each correction, and sends the new tree.

const DRAG_PIXELS = 6;
const SCROLL_MARGIN = 50;
const PINS_LISTED = 8;

// For each kind of text that a parser was measured on: words with the right head and label, and whole sentences.
function trust([first, ...others]) {
  if (!first) return ["Accuracy not measured."];
  const [arcs, whole] = [first.arcs, first.whole].map(Math.round);
  return [`On ${first.text}, `, make("b", {}, `${arcs}% of labelled arcs`), " and ", make("b", {}, `${whole}% of whole sentences`), " are right",
    others.map((other) => `; on ${other.text}, ${Math.round(other.arcs)}% and ${Math.round(other.whole)}%`), "."];
}

// The letter of a shortcut, even on a keyboard of another script.
const letterOf = (event) => (/^[a-z]$/i.test(event.key) ? event.key : /^Key(.)$/.exec(event.code)?.[1] ?? "").toLowerCase();

class TreeEditor {
  // `send` reports a correction or a command. Without it, as in an exported file, nothing can be changed.
  constructor(parent, send) {
    this.send = send;
    this.editable = Boolean(send);
    this.unfolded = new Set();
    this.header = make("header");
    this.stage = make("div", { class: "stage" });
    if (this.editable) this.stage.onpointerdown = (event) => this.press(event);
    this.footer = make("footer");
    this.below = make("div", { class: "below" });
    this.alert = make("p", { class: "alert", role: "status", hidden: true });
    this.card = make("section", { class: "card best" }, this.header, this.stage, this.footer, this.alert, this.below);
    this.root = parent.appendChild(make("div", { class: "ssud" }, this.card));
    this.picker = new Picker(this);
    const listen = (event) => (this.root.isConnected ? this.shortcut(event) : document.removeEventListener("keydown", listen));
    if (this.editable) document.addEventListener("keydown", listen);
  }

  show(view) {
    const isNew = view.identity !== this.view?.identity;
    const arcOf = (word) => `${word?.head} ${word?.label}`;
    // What the parser changed by itself is lit up, so that it is not overlooked.
    const changed = isNew ? [] : (view.words ?? []).flatMap((word, position) => (arcOf(word) !== arcOf(this.view.words?.[position]) ? [position] : []));
    if (isNew || changed.length) this.changed = changed.filter((position) => !view.words[position].isFixed?.head);
    const isAccepted = this.acceptsAnswer && !isNew && !view.missing;
    const isAsSeen = isAccepted && !view.conflicts.length && view.words.every((word, position) =>
      Object.keys(COLUMNS).every((column) => word[column] === this.view.words[position][column]));
    [this.view, this.acceptsAnswer] = [view, false];
    if (isNew) {
      this.picker.close();
      [this.stage.scrollLeft, this.word] = [0, null];
    }
    this.draw();
    if (isAsSeen) this.command(["accept"]);
    else if (isAccepted) this.say("Not accepted yet: more has changed than you corrected. Look, and accept it again.");
    else if (isNew) this.say("");
  }

  say(message) {
    Object.assign(this.alert, { textContent: message, hidden: !message });
  }

  setBusy(isBusy, isLate = false) {
    if (isBusy || this.isBusy) this.say(isLate ? "The server has not yet answered your last change. It is sent again until it does." : "");
    this.isBusy = this.root.toggleAttribute("data-busy", isBusy);
  }

  draw() {
    const { view } = this;
    this.card.setAttribute("aria-label", view.title);
    this.card.classList.toggle("alone", Boolean(view.review));
    keepingFocus(this.root, () => {
      this.header.replaceChildren(...[make("h3", { dir: "auto" }, view.name ? `${view.title} (${view.name})` : view.title), ...this.heading()].filter(Boolean));
      this.stage.replaceChildren(...(view.missing ? [] : [this.panel()]));
      this.footer.replaceChildren(...(view.missing ? [] : this.foot()).filter(Boolean));
      this.below.replaceChildren(...this.remarks().filter(Boolean));
    });
    this.picker.draw();
  }

  button(name, command, { label = name, disabled = false, ...more } = {}) {
    const onclick = () => disabled || this.command(command);
    return this.editable && make("button", { "aria-label": name, title: name, "data-id": name, "aria-disabled": String(disabled), onclick, ...more }, label);
  }

  heading() {
    const { view } = this;
    if (view.missing) return [make("p", { class: "muted" }, view.missing), this.reviewButtons()];
    if (view.review) return [make("p", { class: "muted", role: "status" }, view.review.status), this.reviewButtons()];
    return [
      make("p", { class: "muted" }, trust(view.measured), " ", view.given),
      make("div", { class: "readings" },
        make("span", { class: "muted", role: "status" }, make("b", {}, `Reading ${view.reading}`), `: probability ${percent(view.probability)}`, view.isHeld && ` given ${view.heldTo}`),
        this.button("Previous reading", ["reading", view.reading - 1], { label: "‹", disabled: view.reading === 1 }),
        this.button("Next reading", ["reading", view.reading + 1], { label: "›", disabled: view.isLast })),
    ];
  }

  reviewButtons() {
    const { review } = this.view;
    const keyed = (name, key) => ({ label: [name, " ", make("kbd", {}, key)], "aria-keyshortcuts": key });
    return review && make("div", { class: "tools" },
      this.button("Previous", ["previous"], { ...keyed("Previous", "P"), disabled: !review.hasPrevious }),
      this.button("Next", ["next"], keyed("Next", "N")),
      review.isChecked ? this.button("Mark as unchecked", ["uncheck"], { disabled: Boolean(this.view.missing) })
        : this.button("Accept", ["accept"], { ...keyed("Accept", "A"), class: "primary", disabled: Boolean(this.view.missing) }));
  }

  panel() {
    const { view } = this;
    const arcs = view.side.arcs.map((arc) => ({ ...arc, pinned: view.words[arc.arrow].isFixed?.head }));
    const dependentOf = ([left, right]) => arcs.find((arc) => arc.left === left && arc.right === right).arrow;
    const choose = ({ word, edge }) => this.wasDragged || this.picker.open(word ?? dependentOf(edge), edge ? "label" : "head");
    this.layout = layOut(view, arcs);
    this.stage.dir = view.rightToLeft ? "rtl" : "ltr";
    const zoom = this.isFitted ? Math.min(1.25, (this.stage.clientWidth - 4) / this.layout.width) : null;
    const side = { ...view.side, title: view.title, isTitled: false, arcs, heldTo: view.heldTo };
    const panel = drawPanel(view, this.layout, [side], zoom, { chosen: { word: this.word }, choose });
    const mark = (position, selector, name) => panel.querySelector(`[${selector}="${position}"]`)?.classList.add(name);
    view.words.forEach((word, position) => {
      if (word.isFixed?.label) mark(position, "data-dependent", "fixed");
      if (word.isFixed?.tag) mark(position, "data-word", "fixed");
    });
    for (const position of this.changed) mark(position, "data-dependent", "changed");
    for (const [position] of view.faults) mark(position, "data-word", "faulty");
    const root = panel.querySelector(".root");
    root.dataset.root = view.side.root;
    root.classList.toggle("fixed", Boolean(view.words[view.side.root].isFixed?.head));
    return panel;
  }

  foot() {
    const { view } = this;
    const meanings = [
      !view.review?.isChecked && doubtfulMeaning(view.side),
      view.side.arcs.some((arc) => arc.differs) && ["differs", "not in reading 1"],
      this.changed.length > 0 && ["changed", "moved by the last change"],
    ];
    const fit = () => {
      this.isFitted = !this.isFitted;
      this.draw();
    };
    const isWide = this.isFitted || 0.85 * this.layout.width > this.stage.clientWidth;
    const hint = this.editable && make("span", { title: "With the keyboard: H, L or T for a word's head, label or tag, and the arrows between words." },
      "Drag a word or its arc to a new head. Click for its head, label and tag (keys: H, L, T, ← →).");
    return [
      drawKey(meanings.filter(Boolean), hint),
      make("div", { class: "tools" },
        isWide && make("button", { "data-id": "fit", "aria-pressed": String(Boolean(this.isFitted)), onclick: fit }, this.isFitted ? "Enlarge" : "Fit"),
        this.button("Undo", ["undo"], { disabled: !view.canUndo, title: "Ctrl+Z" }),
        this.button("Redo", ["redo"], { disabled: !view.canRedo, title: "Ctrl+Shift+Z" }),
        this.button("CoNLL-U of this tree", ["save"], { label: "CoNLL-U" })),
    ];
  }

  remarks() {
    const { pins = [], conflicts = [], faults = [], notes = [], translation, pinsAre, isHeld, timesLessLikely: times } = this.view;
    const worse = isHeld && times >= 1.05 && make("span", { class: "muted" },
      `Labels aside, this tree is ${Number(times.toPrecision(2)).toLocaleString("en", { notation: times < 1e7 ? "standard" : "scientific" })} times less likely than the best with nothing given.`);
    const chip = ({ name, removal, holds }) => {
      const kind = holds ? "chip" : "chip gave-way";
      return this.editable ? make("button", { class: kind, "aria-label": `Remove ${name}`, onclick: () => this.command(removal) }, name, " ×") : make("span", { class: kind }, name);
    };
    const chips = [...pins.map(chip), pins.length > 1 && this.button("Release all", ["free all"], { class: "plain" }), worse];
    const listed = pins.length > PINS_LISTED ? folded(this, "all-pins", `${pinsAre}: ${pins.length} choices`, make("div", { class: "pins" }, chips))
      : make("div", { class: "pins" }, pins.length > 0 && make("span", { class: "muted" }, `${pinsAre}:`), chips);
    return [
      translationOf(translation),
      listed,
      ...conflicts.map((conflict) => make("p", { class: "conflict", role: "status" }, conflict)),
      faults.length > 0 && make("p", { class: "faults", role: "status" }, make("b", {}, "UD's validator would reject this tree. "), faults.map(([, why]) => why).join(" ")),
      ...notes.map((note) => make("p", { class: "muted" }, note)),
    ];
  }

  // Nobody accepts a tree that they have not seen, so while an answer is awaited, accepting waits for it.
  command(command) {
    const [kind, position] = command;
    if (kind === "accept") {
      if (this.view.missing) return;
      if (this.isBusy) this.acceptsAnswer = true;
      else this.send([kind, this.view.review.checksum]);
      return;
    }
    this.acceptsAnswer = false;
    if (Object.hasOwn(COLUMNS, kind) || kind === "forbid") this.keepReading();
    // Another correction or an accept may follow before the answer comes, and the answer to a tag waits for the model.
    if (Object.hasOwn(COLUMNS, kind)) this.view.words[position][kind] = command.at(-1);
    this.send(command);
    if (kind === "tag") this.draw();
  }

  // A correction applies to the reading in view, so the arcs that set it apart from the first are pinned.
  keepReading() {
    for (const arc of this.view.side.arcs.filter((each) => each.differs)) {
      arc.differs = false;
      this.send(["head", arc.arrow, this.view.words[arc.arrow].head]);
    }
  }

  focusWord(position) {
    this.stage.querySelector(`[data-word="${position}"]`)?.focus();
  }

  shortcut(event) {
    const [target] = event.composedPath();
    const isTyping = target.matches?.('textarea, select, input:not([type="radio"], [type="checkbox"], [type="range"]), [contenteditable]');
    if (isTyping || event.repeat || event.altKey) return;
    const [letter, { view }] = [letterOf(event), this];
    const column = { h: "head", l: "label", t: "tag" }[letter];
    const step = view.review && { a: "accept", n: "next", p: "previous" }[letter];
    const isInside = this.stage.contains(target);
    if (event.ctrlKey || event.metaKey) {
      if (letter !== "z" && letter !== "y") return;
      this.command([letter === "y" || event.shiftKey ? "redo" : "undo"]);
    } else if (step) {
      this.command([step]);
    } else if (view.missing) {
      return;
    } else if (column && (isInside || view.review)) {
      this.picker.open(isInside ? this.wordOf(target) : this.word ?? this.leastSure(), column);
    } else if (view.review && target === document.body && /^Arrow(Left|Right)$/.test(event.key)) {
      this.focusWord(this.word ?? 0);
    } else {
      return;
    }
    event.preventDefault();
  }

  leastSure() {
    return this.view.side.arcs.toSorted((one, other) => (one.probability ?? 1) - (other.probability ?? 1))[0]?.arrow ?? 0;
  }

  // The word whose head a part of the drawing is about.
  wordOf(element) {
    const found = element.closest("[data-word], [data-dependent], [data-root]")?.dataset;
    return found ? Number(found.word ?? found.dependent ?? found.root) : null;
  }

  press(start) {
    const word = this.wordOf(start.target);
    if (start.button !== 0 || start.pointerType === "touch" || !this.view.words?.[word]?.inTree) return;
    const listening = new AbortController();
    const on = (name, handler) => addEventListener(name, handler, { signal: listening.signal });
    let drag = null;
    const end = (isDropped) => {
      listening.abort();
      if (!drag) return;
      this.wasDragged = true;
      setTimeout(() => { this.wasDragged = false; });
      const { head } = drag;
      drag.end();
      this.drag = null;
      if (isDropped && head !== undefined) this.command(["head", word, head]);
      else if (this.waiting) this.show(this.waiting);
      this.waiting = null;
    };
    on("pointermove", (event) => {
      if (!drag && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < DRAG_PIXELS) return;
      this.drag = drag ??= new ArcDrag(this, word);
      drag.move(event);
    });
    on("pointerup", () => end(true));
    on("pointercancel", () => end(false));
    on("keydown", (event) => event.key === "Escape" && end(false));
  }
}

// An arc on its way to a new head. `head` is undefined while it is over nothing, and null for the root.
class ArcDrag {
  constructor(editor, word) {
    editor.picker.close();
    Object.assign(this, { editor, word, svg: editor.stage.querySelector("svg") });
    this.line = this.svg.appendChild(make("g", { class: "dragged" }));
    this.rootTarget = editor.card.appendChild(make("div", { class: "root-target", style: `top: ${editor.stage.offsetTop}px` }, "Drop here to make it the root"));
    this.scrolling = setInterval(() => this.scroll(), 30);
    editor.card.classList.add("dragging");
  }

  scroll() {
    const { stage } = this.editor;
    const { left, right } = stage.getBoundingClientRect();
    const direction = (this.pointer.clientX > right - SCROLL_MARGIN) - (this.pointer.clientX < left + SCROLL_MARGIN);
    if (direction && this.head !== null) {
      stage.scrollLeft += 18 * direction;
      this.move(this.pointer);
    }
  }

  move(pointer) {
    const { view, layout, card } = this.editor;
    const isOver = (element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return left <= pointer.clientX && pointer.clientX <= right && top <= pointer.clientY && pointer.clientY <= bottom;
    };
    const { x, y } = new DOMPoint(pointer.clientX, pointer.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const away = (position) => Math.abs(layout.boxes[position].centre - x);
    const [nearest] = [...view.words.keys()].filter((position) => view.words[position].inTree).sort((one, other) => away(one) - away(other));
    this.pointer = pointer;
    this.head = undefined;
    if (isOver(this.rootTarget)) this.head = null;
    else if (isOver(card) && nearest !== this.word && away(nearest) < layout.boxes[nearest].width / 2 + 40) this.head = nearest;
    this.rootTarget.classList.toggle("target", this.head === null);
    for (const each of this.svg.querySelectorAll("[data-word]")) each.classList.toggle("target", Number(each.dataset.word) === this.head);
    const from = layout.boxes[this.word].centre;
    const [to, level] = Number.isInteger(this.head) ? [layout.boxes[this.head].centre, 0] : [x, y];
    const top = Math.min(y, 0) - 30;
    this.line.replaceChildren(make("path", { d: `M${from} 0C${from} ${top} ${to} ${top} ${to} ${level}` }));
  }

  end() {
    clearInterval(this.scrolling);
    this.rootTarget.remove();
    this.editor.card.classList.remove("dragging");
    if (this.head === undefined) this.line.remove(); // otherwise it stands until the new tree comes
  }
}
