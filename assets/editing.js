// What a linguist can put in from the two trees: pinned and forbidden edges, another head, corrected words and tags.

const sameWords = (one, other) => one.toSorted().join() === other.toSorted().join();
const quoted = (explorer, position) => ["“", text(explorer.view.words[position].form), "”"];
const correct = (explorer, ...correction) => explorer.send({ correction });

// `dependent` is known if the edge has an arrow. If not, the user says which way it goes, since all trees obey a pin.
function edgeActions(explorer, edge, dependent) {
  if (!explorer.editable) return null;
  const button = (id, onclick, ...label) => make("button", { "data-id": id, onclick }, label);
  const pins = edge.filter((word) => word === (dependent ?? word)).map((word, index) => {
    const head = edge[0] + edge[1] - word;
    const label = Number.isInteger(dependent) ? "Pin this edge" : ["Pin, with ", quoted(explorer, head), " as the head"];
    return button(`pin-${index}`, () => correct(explorer, "head", word, head), label);
  });
  const has = (edges) => edges.some((old) => sameWords(old, edge));
  return make("div", { class: "actions" },
    has(explorer.state.pinned) ? button("pin-0", () => correct(explorer, "free edge", ...edge), "Unpin") : pins,
    has(explorer.state.forbidden) ? button("forbid", () => correct(explorer, "free edge", ...edge), "Allow this edge")
      : button("forbid", () => correct(explorer, "forbid", ...edge), "Forbid this edge"));
}

function headMenu(explorer, position) {
  const { words } = explorer.view;
  if (!explorer.editable || !words[position].inTree) return null;
  const heads = [...words.keys()].filter((head) => head !== position && words[head].inTree);
  const select = make("select", { "data-id": "head", "aria-label": "Its head" },
    make("option", { value: "" }, "left to the method"), heads.map((head) => make("option", { value: head }, `${head + 1} ${words[head].form}`)));
  select.value = explorer.state.pinned.find(([, word]) => word === position)?.[0] ?? "";
  select.onchange = () => (select.value ? correct(explorer, "head", position, Number(select.value)) : correct(explorer, "free head", position));
  return make("label", { class: "actions" }, make("span", {}, "The head of ", quoted(explorer, position), ":"), select);
}

// What is typed here stays in `explorer.unsent` until it is sent, however often the table is built again.
function wordTable(explorer) {
  const { words, tags, otherTags } = explorer.view;
  const fields = words.map((word, position) => {
    const unsent = (explorer.unsent[position] ??= {});
    const form = make("input", { type: "text", value: unsent.form ?? word.form, size: 14, dir: "auto", "data-id": `spelling-${position}`,
      "aria-label": `Spelling of word ${position + 1}`, oninput: () => { unsent.form = form.value; } });
    // The best parse makes its own tags. Where it disagrees with the tagger, either can be chosen.
    const guessed = [...new Set([word.tag, otherTags?.[position]].filter(Boolean))].join(" or ");
    const names = tags.includes(guessed) ? tags : [guessed, ...tags];
    const tag = make("select", { "aria-label": `Tag of word ${position + 1}`, "data-id": `tag-${position}`,
      onchange: () => { unsent.tag = tag.value === guessed ? null : tag.value; } }, names.map((name) => make("option", {}, name)));
    tag.value = unsent.tag ?? guessed;
    return [form, tag];
  });
  const submit = (event) => {
    event.preventDefault();
    explorer.send({ corrected: fields.map(([form], position) => [form.value, explorer.unsent[position].tag ?? null]) });
    for (const unsent of explorer.unsent) Object.assign(unsent, { form: null, tag: null });
  };
  const undo = make("button", { type: "button", onclick: () => explorer.send({ undo: true }) }, "Undo all my changes to this sentence");
  explorer.inputs.push(() => {
    const { added, leftOut, pinned, forbidden, root } = explorer.state;
    undo.hidden = !explorer.view.isCorrected && root === null && [added, leftOut, pinned, forbidden].every((list) => !list.length);
  });
  const table = folded(explorer, "words", "What the model read",
    make("p", { class: "muted" }, "Correct a word or a tag. A space splits a word, and an emptied word is removed."),
    make("form", { onsubmit: submit },
      make("table", { class: "list" }, make("tr", {}, ["", "Word", "Tag", "Pieces"].map((name) => make("th", { class: "muted" }, name))),
        words.map((word, position) => row({}, position + 1, ...fields[position], text(word.pieces)))),
      make("div", { class: "actions" }, make("button", {}, "Use these words and tags"), undo)));
  table.classList.add("card");
  return table;
}
