// The Substitute page: choosing a span or a slot among a sentence's words, and heatmaps.

const shownWord = (word) => word.shown.map(([part, lowered]) => (lowered ? make("sub", {}, part) : part));

// Drag across words. Or click one and Shift-click another; on the keyboard, Enter and Shift+Enter.
function drawSpanPicker({ words, rightToLeft, chosen }, pick) {
  let anchor = chosen[0];
  let dragged = null;
  const mark = (one, other) => buttons.forEach((button, position) => {
    const isInside = Math.min(one, other) <= position && position <= Math.max(one, other);
    button.classList.toggle("chosen", isInside);
    button.setAttribute("aria-pressed", String(isInside));
  });
  const choose = (position) => {
    mark(anchor, position);
    pick([Math.min(anchor, position), Math.max(anchor, position)]);
  };
  const buttons = words.map((word, position) => make("button", {
    "data-id": `word-${position}`,
    "aria-label": `Word ${position + 1}: ${word.form}`,
    onpointerdown: (event) => {
      if (event.button !== 0) return;
      if (!event.shiftKey) anchor = position;
      line.setPointerCapture(event.pointerId);
      mark(anchor, (dragged = position));
    },
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      if (!event.shiftKey) anchor = position;
      choose(position);
    },
  }, make("bdi", {}, shownWord(word))));
  const line = make("div", {
    class: "picker spans",
    role: "group",
    "aria-label": "The span to test. Enter chooses its first word, and Shift+Enter its last.",
    dir: rightToLeft ? "rtl" : "ltr",
    onpointermove: (event) => {
      const under = line.getRootNode().elementFromPoint(event.clientX, event.clientY)?.closest("button");
      if (dragged !== null && buttons.includes(under)) mark(anchor, (dragged = buttons.indexOf(under)));
    },
    onpointerup: () => {
      if (dragged !== null) choose(dragged);
      dragged = null;
    },
    onpointercancel: () => {
      dragged = null;
      mark(...chosen);
    },
  }, buttons);
  mark(...chosen);
  return roving(line);
}

function drawSlotPicker({ words, rightToLeft, chosen }, pick) {
  const slot = (position, isGap, label, content) => {
    const isChosen = position === chosen[0] && isGap === chosen[1];
    return make("button", {
      "data-id": `${isGap ? "gap" : "word"}-${position}`,
      class: `${isGap ? "gap" : ""} ${isChosen ? "chosen" : ""}`,
      "aria-label": label,
      "aria-pressed": String(isChosen),
      title: isGap && label,
      onclick: () => pick([position, isGap]),
    }, content);
  };
  const gap = (position) => slot(position, true, position < words.length ? `A gap before word ${position + 1}` : "A gap at the end", "+");
  const slots = words.map((word, position) =>
    [gap(position), slot(position, false, `Word ${position + 1}: ${word.form}`, make("bdi", {}, shownWord(word)))]);
  const last = words.at(-1).inTree && gap(words.length);
  return roving(make("div", { class: "picker", role: "group", "aria-label": "The slot", dir: rightToLeft ? "rtl" : "ltr" }, slots, last));
}

// A tile tells what it stands for under the table: while it is pointed at, and after it is chosen.
function drawHeatmap({ rows, columns, tiles, key, is_narrow: isNarrow, chosen, hint }, pick) {
  const ofChosen = (chosen && tiles[chosen[0]]?.[chosen[1]]?.told) || hint;
  const status = make("p", { class: "told", role: "status" }, ofChosen);
  const tell = (told) => () => status.replaceChildren(told);
  const cell = (tile, row, column) => make("td", {}, tile && make("button", {
    "data-id": `tile-${row}-${column}`,
    class: `${tile.shade < 0 ? "below" : ""} ${tile.is_outlined ? "outlined" : ""}`,
    style: `--share: ${Math.abs(tile.shade)}`,
    "aria-label": tile.told,
    "aria-current": String(row === chosen?.[0] && column === chosen?.[1]),
    onpointerenter: tell(tile.told),
    onfocus: tell(tile.told),
    onclick: () => pick([row, column]),
  }, tile.text));
  const table = make("table", { class: `heatmap ${isNarrow ? "narrow" : columns.length > 8 ? "dense" : ""}`, onpointerleave: tell(ofChosen) },
    make("tr", {}, make("td"), columns.map((name) => make("th", { scope: "col" }, make("bdi", {}, name)))),
    rows.map((name, row) => make("tr", {}, make("th", { scope: "row" }, make("bdi", {}, name)), tiles[row].map((tile, column) => cell(tile, row, column)))));
  return [make("div", { class: "scrolling" }, roving(table, isNarrow ? 1 : columns.length)), status, make("p", { class: "muted" }, key)];
}
