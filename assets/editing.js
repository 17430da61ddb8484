// What a linguist can put in: pinned and forbidden edges, another head, corrected words and tags.

const sameWords = (one, other) => one.toSorted().join() === other.toSorted().join();
const quoted = (explorer, position) => ["“", text(explorer.view.words[position].form), "”"];

// A word has one head, so a pin takes the place of any other for the same word.
function pin(explorer, head, word) {
  const { pinned, forbidden } = explorer.state;
  explorer.commit({
    pinned: [...pinned.filter((old) => old[1] !== word && !sameWords(old, [head, word])), [head, word]],
    forbidden: forbidden.filter((old) => !sameWords(old, [head, word])),
    reading: 1,
  });
}

function release(explorer, edge, forbid = false) {
  const others = (edges) => edges.filter((old) => !sameWords(old, edge));
  const { pinned, forbidden } = explorer.state;
  explorer.commit({ pinned: others(pinned), forbidden: [...others(forbidden), ...(forbid ? [edge] : [])], reading: 1 });
}

// `dependent` is known if the edge has an arrow. If not, the user says which way it goes, since all trees obey a pin.
function edgeActions(explorer, edge, dependent) {
  if (!explorer.editable) return null;
  const button = (id, onclick, ...label) => make("button", { "data-id": id, onclick }, label);
  const pins = edge.filter((word) => word === (dependent ?? word)).map((word, index) => {
    const head = edge[0] + edge[1] - word;
    const label = Number.isInteger(dependent) ? "Pin this edge" : ["Pin, with ", quoted(explorer, head), " as the head"];
    return button(`pin-${index}`, () => pin(explorer, head, word), label);
  });
  const has = (edges) => edges.some((old) => sameWords(old, edge));
  return make("div", { class: "actions" },
    has(explorer.state.pinned) ? button("pin-0", () => release(explorer, edge), "Unpin") : pins,
    has(explorer.state.forbidden) ? button("forbid", () => release(explorer, edge), "Allow this edge")
      : button("forbid", () => release(explorer, edge, true), "Forbid this edge"));
}

// Every other word, the best parse's likeliest heads first.
function headMenu(explorer, position) {
  const { words, best } = explorer.view;
  if (!explorer.editable || !words[position].inTree) return null;
  const chances = new Map((best?.heads?.[position] ?? []).filter(([head, chance]) => head !== position && chance >= 0.001));
  const heads = [...new Set([...chances.keys(), ...words.keys()])].filter((head) => head !== position && words[head].inTree);
  const pinned = explorer.state.pinned.find(([, word]) => word === position);
  const name = (head) => `${head + 1} ${words[head].form}${chances.has(head) ? ` (${percent(chances.get(head))})` : ""}`;
  const select = make("select", { "data-id": "head", "aria-label": "Its head" },
    make("option", { value: "" }, "left to the parser"), heads.map((head) => make("option", { value: head }, name(head))));
  select.value = pinned?.[0] ?? "";
  select.onchange = () => (select.value ? pin(explorer, Number(select.value), position) : release(explorer, pinned));
  const given = chances.size > 0 && best.heldTo && make("span", { class: "muted" }, `Probabilities are given ${best.heldTo}.`);
  return make("label", { class: "actions" }, make("span", {}, "The head of ", quoted(explorer, position), ":"), select, given);
}

function pinList(explorer) {
  const { pinned, forbidden } = explorer.state;
  const chip = (kind, sign) => (edge) => {
    const [one, other] = edge.map((position) => explorer.view.words[position]?.form ?? `word ${position + 1}`);
    const name = `${kind}: ${one} ${sign} ${other}`;
    if (!explorer.editable) return make("span", { class: "chip" }, name);
    return make("button", { class: "chip", "aria-label": `Remove ${name}`, onclick: () => release(explorer, edge) }, name, " ×");
  };
  const chips = [...pinned.map(chip("pinned", "→")), ...forbidden.map(chip("forbidden", "–"))];
  return chips.length ? [make("span", { class: "muted" }, "Put in by you, for all three trees:"), ...chips] : [];
}

function wordTable(explorer) {
  const { words, tags, best } = explorer.view;
  const fields = words.map((word, position) => {
    const form = make("input", { type: "text", value: word.form, size: 14, dir: "auto", "aria-label": `Spelling of word ${position + 1}` });
    // The best parse makes its own tags. Where it disagrees with the tagger, either can be chosen.
    const guessed = [...new Set([word.tag, best?.words?.[position].tag].filter(Boolean))].join(" or ");
    const names = tags.includes(guessed) ? tags : [guessed, ...tags];
    const tag = make("select", { "aria-label": `Tag of word ${position + 1}` }, names.map((name) => make("option", {}, name)));
    tag.value = tag.dataset.guessed = guessed;
    return [form, tag];
  });
  const submit = (event) => {
    event.preventDefault();
    explorer.send({ corrected: fields.map(([form, tag]) => [form.value, tag.value === tag.dataset.guessed ? null : tag.value]) });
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
