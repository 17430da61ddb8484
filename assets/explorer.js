// The two trees with their sliders. `view` holds every tree, so dragging asks nothing of the server.

const percent = (p) => (p < 0.001 ? "< 0.1%" : p > 0.999 ? "> 99.9%" : `${(100 * p).toFixed(p < 0.1 || p > 0.99 ? 1 : 0)}%`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function usually(accuracy, { measuredOn, isDirected }, where) {
  const known = typeof accuracy === "number";
  return known ? [`On ${measuredOn}, `, make("b", {}, `${Math.round(accuracy)} edges in 100`), isDirected ? " are right, direction aside." : " are right."] : [`Accuracy not measured${where}.`];
}

class Explorer {
  // `send` reports a finished change. Without it, as in an exported file, nothing can be edited.
  constructor(parent, send) {
    this.send = send;
    this.editable = Boolean(send);
    this.root = parent.appendChild(make("div", { class: "ssud" }));
    this.zoom = null;
    this.draft = "";
    this.unfolded = new Set();
  }

  show(view, state, movers = null) {
    const isNew = !this.view || view.identity !== this.view.identity;
    const rebuild = isNew || view.source !== this.view.source;
    if (isNew) [this.chosen, this.zoom, this.unsent] = [null, null, []];
    Object.assign(this, { view, movers, known: new Map() });
    this.state = { layout: "beside", added: [], leftOut: [], pinned: [], forbidden: [], reading: 1, ...state };
    if (!view.layers.includes(this.state.layer)) this.state.layer = view.usualLayer;
    this.layout = layOut(view, view.isDirected ? view.trees.flatMap((_, k) => [...this.edges(k, 0).values()]) : []);
    if (rebuild) keepingFocus(this.root, () => this.build());
    if (!this.dragging) this.draw();
  }

  get arrived() { return this.view.trees.length - 1; }
  get k() { return Math.min(this.state.k, this.arrived); }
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
    this.send?.(change);
  }

  choose(chosen) {
    [this.chosen, this.draft] = [chosen, ""];
    const wasInside = this.inspector.contains(this.root.getRootNode().activeElement);
    if (chosen?.edge) this.commit({ asked: chosen.edge });
    else this.draw();
    if (wasInside) this.inspector.querySelector("button")?.focus({ preventScroll: true });
    else this.inspector.firstChild.scrollIntoView({ block: "nearest", behavior: "instant" });
  }

  isTicked(position, rank) {
    const [form] = this.view.words[position].accepted[rank];
    return !this.state.leftOut.some(([at, word]) => at === position && word === form);
  }

  tick(position, form, ticked, more = {}) {
    const others = this.state.leftOut.filter(([at, word]) => at !== position || word !== form);
    this.commit({ leftOut: ticked ? others : [...others, [position, form]], ...more });
  }

  add(position, form) {
    this.draft = "";
    this.tick(position, form, true, { added: [...this.state.added, [position, form]] });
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
    // An option may name a group. Those of one group come together.
    const under = (heading) => options.filter(([, , group = null]) => group === heading).map(([, shown]) => make("option", {}, shown));
    const headings = [...new Set(options.map(([, , group = null]) => group))];
    const select = make("select", { "aria-label": label, "data-id": name },
      headings.map((heading) => (heading ? make("optgroup", { label: heading }, under(heading)) : under(null))));
    select.onchange = () => this.commit({ [name]: options[select.selectedIndex][0] });
    this.inputs.push(() => { select.selectedIndex = options.findIndex(([value]) => value === this.state[name]); });
    return make("label", { class: name, title: help }, label, select);
  }

  build() {
    const { view } = this;
    const roots = view.words.flatMap((word, position) => (word.inTree ? [[position, `${position + 1} ${word.form}`]] : []));
    const scale = () => this.panels[0].querySelector("svg").getScreenCTM().a;
    const zoomTo = (label, name, zoom) => make("button", { "aria-label": name, title: name, onclick: () => { this.zoom = zoom(); this.draw(); } }, label);
    const dir = view.rightToLeft ? "rtl" : "ltr";
    this.inputs = [];
    this.stage = make("div", { class: "stage", dir });
    this.key = make("div");
    this.inspector = make("section", { class: "card inspector", "aria-label": "Details" });
    this.overview = make("section", { class: "card overview", "aria-label": "Overview" });
    const controls = make(
      "div",
      { class: "controls" },
      this.editable && this.menu("choice", "Method", "How attention becomes the two trees.", view.choices),
      this.slider("k", "Substitutes per word, k", "How many substitutes of each word are averaged over. 0 is the sentence alone.", 0, view.maxK),
      view.layers[0] !== null && this.slider("layer", "Layer", "The layer of the model whose attention is read.", 1, view.layers.length),
      this.menu("layout", "Layout", "How the two trees are arranged.", [["beside", "Side by side"], ["mirrored", "Above and below"]]),
      (this.editable || !view.isDirected) && this.menu("root", "Root",
        "It binds a tree with arrows. In a tree without them it decides which way heads point in CoNLL-U.", [[null, "Automatic"], ...roots]),
      make("div", { class: "zoom" },
        zoomTo("−", "Zoom out", () => Math.max(0.2, scale() / 1.2)),
        zoomTo("+", "Zoom in", () => Math.min(3, scale() * 1.2)),
        zoomTo("Fit", "Fit to the window", () => Math.min(2, (this.stage.clientWidth - 4) / this.layout.width))),
    );
    const given = view.given && make("p", { class: "muted" }, view.summary, " ", make("b", {}, "What both were given: "), view.given);
    this.root.replaceChildren(...[
      make("section", { class: "card pair", "aria-label": "Target-only and SSUD" }, controls, this.stage, given),
      this.key,
      make("div", { class: "details" }, this.inspector, this.overview),
      this.editable && wordTable(this),
    ].filter(Boolean));
  }

  // What stands under a tree's title: what it read, and how good such trees are.
  factsOf(k) {
    const { view } = this;
    const read = k ? `Also reads up to ${counted(k, "substitute")} of each word. ` : "Reads the sentence alone. ";
    if (!view.accuracy) return [read];
    const isUsual = this.state.layer === view.usualLayer;
    const where = !view.accuracy.some(Number.isFinite) ? "" : isUsual ? " at this k" : " at this layer";
    return [read, usually(isUsual ? view.accuracy[k] : null, view, where)];
  }

  isPinned({ left, right }) { return this.state.pinned.some((pin) => sameWords(pin, [left, right])); }

  // The sides of each panel.
  get sides() {
    const { view, layerIndex, k } = this;
    const [target, ssud] = [this.edges(0, layerIndex), this.edges(k, layerIndex)];
    const room = Math.max(...view.trees.map((_, each) => highest([...this.edges(each, layerIndex).values()])));
    // The server makes the file. The sentence alone is read before any substitute, so that tree is done first.
    const saver = (name, isDone) => this.editable && make("button", { "aria-label": `CoNLL-U of the ${name} tree`, "data-id": `save-${name}`,
      "aria-disabled": String(!isDone), onclick: () => isDone && this.send({ save: name }) }, "CoNLL-U");
    const side = (title, colour, own, other, facts) => {
      const button = colour ? saver("SSUD", !view.growing || this.state.k === 0) : saver("target-only", true);
      const arcs = [...own].map(([key, arc]) => ({ ...arc, differs: !isAlike(arc, other.get(key)), pinned: view.isHeld && this.isPinned(arc) }));
      const top = view.words.findIndex((word, position) => word.inTree && !arcs.some((arc) => arc.arrow === position));
      return { title, button, colour, room, facts, arcs, heldTo: view.heldTo, root: view.isDirected ? top : this.state.root };
    };
    const soFar = view.growing && make("span", { class: "growing" }, `Growing to k = ${view.maxK}… `);
    const both = [
      side("Target-only", 0, target, ssud, this.factsOf(0)),
      side(`SSUD, k = ${k}`, 1, ssud, target, k < this.state.k ? [soFar] : this.factsOf(k)),
    ];
    return this.state.layout === "mirrored" ? [both] : both.map((one) => [one]);
  }

  draw() {
    const actions = { chosen: this.chosen, choose: (chosen) => this.choose(chosen) };
    this.panels = this.sides.map((sides) => drawPanel(this.view, this.layout, sides, this.zoom, actions));
    for (const update of this.inputs) update();
    keepingFocus(this.root, () => this.stage.replaceChildren(...this.panels));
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
    const { chosen, view } = this;
    const details = !chosen ? allSubstitutes(this) : chosen.edge ? edgeDetails(this, chosen) : wordDetails(this, chosen.word);
    clearTimeout(this.pause);
    keepingFocus(this.root, () => {
      this.inspector.replaceChildren(...details.filter(Boolean));
      this.overview.replaceChildren(overview(this));
    });
    const { arcs } = this.sides[0][0];
    const shared = `${arcs.filter((arc) => !arc.differs).length} of ${counted(arcs.length, "edge")} shared`;
    const meanings = [
      Number.isFinite(arcs[0]?.probability) && ["faint", "less probable"],
      ["differs", "not in the other tree"],
      !view.isBrief && ["fragile", "other substitutes could change it"],
    ];
    const chain = view.chain && make("span", {}, `For scale: linking each word to the next gets ${Math.round(view.chain)} in 100.`);
    this.key.replaceChildren(drawKey(meanings.filter(Boolean), this.k > 0 && make("b", { role: "status" }, shared), chain));
  }
}

function showStandalone(body, views) {
  const holder = make("main");
  const show = (view) => {
    holder.replaceChildren(make("h1", { dir: "auto", style: "font-size: 1.3rem" }, view.text));
    if (view.best) new TreeEditor(holder).show(view.best);
    else if (!view.fixed) holder.append(translationOf(view.translation) || "");
    if (view.fixed) holder.append(drawFixed([view]));
    else new Explorer(holder).show(view, view.state);
    holder.append(make("p", { class: "muted" }, `SSUD Explorer: ${view.caption}`));
  };
  const choice = make("select", { "aria-label": "Sentence", style: "max-width: 100%", onchange: () => show(views[choice.selectedIndex]) },
    views.map((view, index) => make("option", {}, `${index + 1}. ${view.text}`)));
  body.append(...(views.length > 1 ? [choice] : []), holder);
  show(views[0]);
}
