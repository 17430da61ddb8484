// What stands under the trees: a word's substitutes, an edge's case, and the layer-by-k overview.

const chance = (p) => (p === null ? "not in the vocabulary" : p < 0.001 ? rare(p) : `${(100 * p).toFixed(1)}%`);
const rare = (p) => (p < 1e-9 ? "under 1 in a billion" : `1 in ${Number((1 / p).toPrecision(2)).toLocaleString("en")}`);
const text = (words) => make("bdi", {}, words);
const row = (attributes, ...cells) => make("tr", attributes, cells.map((cell) => make("td", {}, cell)));
const isAlike = (arc, other) => other !== undefined && arc.arrow === other.arrow;
const isUsed = (explorer, isOwn, rank) => (isOwn ? 1 : rank + 1) <= explorer.k;

function heading(explorer, ...title) {
  const back = make("button", { "data-id": "back", onclick: () => explorer.choose(null) }, "All substitutes");
  return make("header", {}, make("h3", {}, title), back);
}

// It stays as the user left it when it is drawn again.
function folded(explorer, name, title, ...content) {
  const details = make("details", { class: name, open: explorer.unfolded.has(name) ? "" : null },
    make("summary", { "data-id": `fold-${name}` }, title), content);
  // The toggle event comes too late for a redraw that follows the click at once.
  details.firstChild.onclick = () => (details.open ? explorer.unfolded.delete(name) : explorer.unfolded.add(name));
  return details;
}

// A table with a button for each layer and k. `cell` gives its text, its shade and what it means.
function matrix(explorer, name, cell) {
  const { view } = explorer;
  const ks = view.trees.map((_, k) => k);
  const rows = view.layers.map((layer, index) => make(
    "tr",
    {},
    make("th", { scope: "row" }, layer ?? "all"),
    ks.map((k) => {
      const [shown, share, meaning] = cell(k, index);
      const label = `Layer ${layer ?? "all"}, k = ${k}: ${meaning}`;
      return make("td", {}, make("button", {
        "data-id": `${name}-${k}-${index}`,
        "aria-label": label,
        "aria-current": String(k === explorer.k && index === explorer.layerIndex),
        title: label,
        style: `--share: ${share}`,
        onclick: () => explorer.commit({ k, layer }),
      }, shown));
    }),
  ));
  const header = make("tr", {}, make("th", {}, "k"), ks.map((k) => make("th", { scope: "col" }, k)));
  return roving(make("table", { class: "matrix" }, header, rows), ks.length);
}

function overview(explorer) {
  const shown = explorer.edges(explorer.k, explorer.layerIndex);
  const cell = (k, index) => {
    const changed = [...explorer.edges(k, index)].filter(([key, arc]) => !isAlike(arc, shown.get(key))).length;
    return [changed || "·", Math.min(1, (1.6 * changed) / Math.max(1, shown.size)), `${counted(changed, "edge")} changed`];
  };
  return folded(explorer, "changes", "Where the tree changes, by layer and k",
    make("p", { class: "muted" }, "Edges unlike the SSUD tree above, by layer (down) and k (across). Click a cell to go there."),
    matrix(explorer, "overview", cell));
}

function allSubstitutes(explorer) {
  const rows = explorer.view.words.flatMap((word, position) => {
    if (!word.inTree) return [];
    const used = word.accepted.filter(([, , ticked, isOwn], rank) => ticked && isUsed(explorer, isOwn, rank));
    const open = make("button", { "data-id": `open-${position}`, onclick: () => explorer.choose({ word: position }) }, text(word.form));
    const why = explorer.view.growing ? "…" : word.reason ?? "None in use.";
    return row({}, open, used.length ? text(used.map(([form]) => form).join(", ")) : make("span", { class: "muted" }, why));
  });
  return [
    make("h3", {}, "Substitutes"),
    make("p", { class: "muted" }, "In the two trees above, click a word for its candidates, and an edge to see why it is there, or to pin or forbid it."),
    roving(make("table", { class: "list" }, rows)),
  ];
}

function wordDetails(explorer, position) {
  const word = explorer.view.words[position];
  const title = heading(explorer, "Substitutes for “", text(word.form), "”", word.tag && ` (${word.tag})`);
  const head = headMenu(explorer, position);
  if (explorer.view.growing) return [title, head, make("p", { class: "muted" }, "The substitutes are still being found.")];
  const accepted = word.accepted.map(([form, probability, , isOwn], rank) => {
    const box = make("input", { type: "checkbox", "data-id": `tick-${rank}`, onchange: () => explorer.tick(position, form, box.checked) });
    box.checked = explorer.isTicked(position, rank);
    box.disabled = !explorer.editable;
    const used = isUsed(explorer, isOwn, rank);
    return row({ class: used ? null : "unused" }, make("label", {}, box, " ", text(form)), chance(probability), !used ? "beyond k" : isOwn ? "your own" : "");
  });
  const rejected = word.rejected.map(([form, probability, why]) => row({}, text(form), chance(probability), why));
  const own = make("input", { type: "text", "data-id": "own", "aria-label": "Your own substitute", placeholder: "your own word",
    size: 13, maxlength: 40, required: "", pattern: "\\s*\\S+\\s*", title: "One word", value: explorer.draft,
    oninput: () => { explorer.draft = own.value; } });
  const add = (event) => {
    event.preventDefault();
    explorer.add(position, own.value.trim());
  };
  const list = (caption, rows) => rows.length > 0 && make("table", { class: "list" }, make("caption", {}, caption), rows);
  return [
    title,
    head,
    word.reason && make("p", {}, word.reason),
    make(
      "div",
      { class: "columns" },
      make("div", {}, list("Accepted", accepted),
        explorer.editable && word.inTree && make("form", { class: "add", onsubmit: add }, own, make("button", {}, "Add"))),
      make("div", {}, list("Rejected", rejected)),
    ),
  ];
}

function arcFacts(explorer, arc, heldTo) {
  const relation = Number.isInteger(arc?.arrow) && [quoted(explorer, arc.arrow), " depends on ", quoted(explorer, arc.left + arc.right - arc.arrow), " as ", make("b", {}, arc.label), ". "];
  return Number.isFinite(arc?.probability) && make("p", {}, relation, "Its probability is ", make("b", {}, percent(arc.probability)), heldTo ? `, given ${heldTo}.` : ".");
}

// The server works these out when an edge is clicked, since they need the stored attention.
function movers(explorer, edge) {
  const { view, k, layerIndex, state } = explorer;
  const [before, after] = [0, k].map((each) => explorer.edges(each, layerIndex).get(edge.join("-")));
  if (!explorer.editable || (before ? isAlike(before, after) : !after)) return null;
  const found = explorer.movers;
  const isThere = found && found.edge.join() === edge.join() && found.k === k && found.layer === state.layer;
  const rows = isThere && found.strongest.map(([position, form, share]) =>
    row({}, [make("b", {}, text(form)), " for ", text(view.words[position].form)], `${Math.round(100 * share)}%`));
  const isOver = isThere && found.strongest.reduce((sum, mover) => sum + mover[2], 0) > 1.02;
  return folded(explorer, "movers", `The substitutes that ${!before ? "brought it in" : !after ? "pushed it out" : "turned it round"}`,
    make("table", { class: "list" }, rows || row({ class: "muted" }, "Working it out…")),
    make("p", { class: "muted" }, "Each one's share of the change. All the shares add up to 100%.",
      isOver && " These are over 100%, alone or together, because other substitutes pulled the opposite way and have shares below zero."));
}

function edgeDetails(explorer, { edge, side }) {
  const { view } = explorer;
  const key = edge.join("-");
  const name = (left, right) => ["“", text(view.words[left].form), " – ", text(view.words[right].form), "”"];
  const title = heading(explorer, "The edge ", name(...edge));
  const k = side === 0 ? 0 : explorer.k;
  const arc = explorer.edges(k, explorer.layerIndex).get(key);
  const tree = side === 0 ? "the target-only tree" : `the SSUD tree at k = ${k}`;
  const facts = [make("p", {}, arc ? ["Its score in ", tree, " is ", make("b", {}, arc.score.toFixed(3)), "."] : `It is not in ${tree} at this layer.`)];
  facts.push(arcFacts(explorer, arc, view.heldTo));
  if (arc?.rival) {
    facts.push(make("p", {}, "Without it, ", name(...arc.rival), " would take its place. It wins by a margin of ", make("b", {}, arc.margin.toFixed(4)), "."));
  } else if (arc && !view.isBrief) {
    facts.push(make("p", {}, "No other edge could take its place."));
  }
  if (arc && arc.stability !== null) {
    const verdict = arc.fragile ? "Fragile" : "Stable";
    facts.push(make("p", {}, make("b", {}, verdict), `: it stays in ${Math.round(100 * arc.stability)}% of ${view.resamples} resamples of the substitutes.`));
  }
  const cell = (each, index) => (explorer.edges(each, index).has(key) ? ["●", 0.7, "in the tree"] : ["·", 0, "not in the tree"]);
  const survives = make("div", {}, folded(explorer, "survives", "Where it survives (●), by layer and k", matrix(explorer, "survives", cell)));
  return [title, edgeActions(explorer, edge, arc?.arrow), make("div", { class: "columns" }, make("div", {}, facts, movers(explorer, edge)), survives)];
}
