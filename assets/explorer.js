// The two trees and their sliders. `view` already holds every tree, so dragging asks nothing of the server.

class Explorer {
  // `send` reports a finished change. Without it, as in an exported file, substitutes cannot be edited.
  constructor(parent, send) {
    this.send = send;
    this.editable = Boolean(send);
    this.root = parent.appendChild(make("div", { class: "ssud" }));
    this.zoom = null;
    this.draft = "";
  }

  show(view, state) {
    const isNew = view.identity !== this.view?.identity || !this.view;
    const rebuild = isNew || view.pending !== this.view.pending;
    if (isNew) [this.chosen, this.zoom] = [null, null];
    this.view = view;
    this.state = { layout: "beside", added: [], leftOut: [], ...state };
    this.layout = layOut(view);
    this.known = new Map();
    if (rebuild) keepingFocus(this.root, () => this.build());
    this.draw();
  }

  get k() { return Math.min(this.state.k, this.view.trees.length - 1); }
  get layerIndex() { return this.view.layers.indexOf(this.state.layer); }

  // One tree's arcs, by "left-right".
  edges(k, index) {
    const key = `${k} ${index}`;
    if (!this.known.has(key)) {
      const { trees, columns, fragileBelow } = this.view;
      const arcs = trees[k][index].map((row) => Object.fromEntries(columns.map((name, place) => [name, row[place]])));
      for (const arc of arcs) arc.fragile = arc.stability !== null && arc.stability < fragileBelow;
      this.known.set(key, new Map(arcs.map((arc) => [`${arc.left}-${arc.right}`, arc])));
    }
    return this.known.get(key);
  }

  commit(change) {
    Object.assign(this.state, change);
    this.dragging = false;
    this.draw();
    this.send?.(this.state);
  }

  choose(chosen) {
    [this.chosen, this.draft] = [chosen, ""];
    const wasInside = this.inspector.contains(this.root.getRootNode().activeElement);
    this.draw();
    if (wasInside) this.inspector.querySelector("button")?.focus({ preventScroll: true });
  }

  isTicked(position, rank) {
    const [form] = this.view.words[position].accepted[rank];
    return !this.state.leftOut.some(([at, word]) => at === position && word === form);
  }

  tick(position, form, ticked) {
    const others = this.state.leftOut.filter(([at, word]) => at !== position || word !== form);
    this.commit({ leftOut: ticked ? others : [...others, [position, form]] });
  }

  add(position, form) {
    this.draft = "";
    this.state.added = [...this.state.added, [position, form]];
    this.tick(position, form, true);
  }

  slider(name, label, help, min, max) {
    const output = make("output");
    const input = make("input", { type: "range", min, max, "aria-label": label, "data-id": name });
    input.oninput = () => {
      this.dragging = true;
      this.state[name] = input.valueAsNumber;
      this.follow();
    };
    // Letting go where the drag began fires no change event.
    input.onchange = input.onpointerup = () => this.dragging && this.commit({ [name]: input.valueAsNumber });
    this.inputs.push(() => { input.value = output.value = this.state[name]; });
    return make("label", { class: "slider", title: help }, make("span", {}, `${label}: `, output), input);
  }

  menu(name, label, help, options) {
    const select = make("select", { "aria-label": label, "data-id": name }, options.map(([, shown]) => make("option", {}, shown)));
    select.onchange = () => this.commit({ [name]: options[select.selectedIndex][0] });
    this.inputs.push(() => { select.selectedIndex = options.findIndex(([value]) => value === this.state[name]); });
    return make("label", { title: help }, label, select);
  }

  build() {
    const { view } = this;
    const roots = view.words.flatMap((word, position) => (word.inTree ? [[position, `${position + 1} ${word.form}`]] : []));
    const zoomTo = (label, name, zoom) => make("button", { "aria-label": name, title: name, onclick: () => { this.zoom = zoom(); this.draw(); } }, label);
    this.inputs = [];
    this.stage = make("div", { class: "card stage", dir: view.rightToLeft ? "rtl" : "ltr" });
    this.key = make("div");
    this.inspector = make("section", { class: "card inspector", "aria-label": "Details" });
    this.overview = make("section", { class: "card overview", "aria-label": "Overview" });
    const controls = make(
      "div",
      { class: "controls" },
      this.slider("k", "Substitutes per word, k", "How many substitutes of each word are averaged over. 0 is the sentence alone.", 0, view.maxK),
      view.layers[0] !== null && this.slider("layer", "Layer", "The layer of the model whose attention is read.", 1, view.layers.length),
      this.menu("layout", "Layout", "How the two trees are arranged.", [["beside", "Side by side"], ["mirrored", "Above and below"]]),
      this.menu("root", "Root", "The method finds no direction. The root only decides which way heads point in CoNLL-U.", [[null, "Automatic"], ...roots]),
      make("div", { class: "zoom" },
        zoomTo("−", "Zoom out", () => Math.max(0.2, this.scale / 1.2)),
        zoomTo("+", "Zoom in", () => Math.min(3, this.scale * 1.2)),
        zoomTo("Fit", "Fit to the window", () => Math.min(2, (this.stage.clientWidth - 36) / this.layout.width))),
    );
    this.root.replaceChildren(controls, this.stage, this.key, make("div", { class: "details" }, this.inspector, this.overview));
    this.width = this.stage.clientWidth;
  }

  // Until the user zooms: as large as fits, but never so small that the words are hard to read.
  get scale() {
    if (this.zoom) return this.zoom;
    const fit = (count) => (this.width - 36 - 34 * (count - 1)) / count / this.layout.width;
    const beside = this.state.layout === "beside" && fit(2) >= 0.85;
    return Math.max(0.85, Math.min(1.3, fit(beside ? 2 : 1)));
  }

  // The sides of each panel.
  get sides() {
    const { view, layerIndex } = this;
    const [target, ssud] = [this.edges(0, layerIndex), this.edges(this.k, layerIndex)];
    const room = Math.max(...view.trees.map((_, k) => highest([...this.edges(k, layerIndex).values()])));
    const side = (title, colour, own, other) => ({
      title, colour, room, root: this.state.root,
      arcs: [...own].map(([key, arc]) => ({ ...arc, differs: !other.has(key) })),
    });
    const both = [side("Target-only", 0, target, ssud), side(`SSUD, k = ${this.k}`, 1, ssud, target)];
    return view.pending ? [[both[0]]] : this.state.layout === "mirrored" ? [both] : both.map((one) => [one]);
  }

  draw() {
    const actions = { chosen: this.chosen, choose: (chosen) => this.choose(chosen) };
    const waiting = make("div", { class: "panel waiting", style: "--colour: var(--tree-1)" },
      make("h3", {}, "SSUD"), make("p", { class: "muted" }, "Trying substitutes…"));
    this.panels = this.sides.map((sides) => drawPanel(this.view, this.layout, sides, this.scale, actions));
    for (const update of this.inputs) update();
    keepingFocus(this.root, () => this.stage.replaceChildren(...this.panels, ...(this.view.pending ? [waiting] : [])));
    this.drawDetails();
  }

  // A step of a drag: the arcs at once, and the tables under them when the hand pauses.
  follow() {
    this.sides.forEach((sides, index) => this.panels[index].follow(sides));
    for (const update of this.inputs) update();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.drawDetails(), 200);
  }

  drawDetails() {
    const { chosen } = this;
    const details = !chosen ? allSubstitutes(this) : chosen.edge ? edgeDetails(this, chosen) : wordDetails(this, chosen.word);
    clearTimeout(this.pause);
    keepingFocus(this.root, () => {
      this.inspector.replaceChildren(...details.filter(Boolean));
      this.overview.replaceChildren(...overview(this));
    });
    const { arcs } = this.sides[0][0];
    const shared = `${arcs.filter((arc) => !arc.differs).length} of ${arcs.length} edges shared`;
    const meanings = [["shared", "in both trees"], ["differs", "in this tree only"], ["fragile", "fragile: other substitutes could change it"]];
    const count = make("b", { role: "status" }, !this.view.pending && shared);
    this.key.replaceChildren(drawKey(meanings, count, make("span", {}, "Keyboard: Tab, arrows, Enter")));
  }
}

function showStandalone(body, views) {
  const holder = make("main");
  const show = (view) => {
    holder.replaceChildren(make("h1", { dir: "auto", style: "font-size: 1.3rem" }, view.text));
    if (view.fixed) holder.append(drawFixed([view]));
    else new Explorer(holder).show(view, view.state);
    holder.append(make("p", { class: "muted" }, `SSUD Explorer: ${view.caption}`));
  };
  const choice = make("select", { "aria-label": "Sentence", style: "max-width: 100%", onchange: () => show(views[choice.selectedIndex]) },
    views.map((view, index) => make("option", {}, `${index + 1}. ${view.text}`)));
  body.append(...(views.length > 1 ? [choice] : []), holder);
  show(views[0]);
}
