// Arc diagrams. Users' text only ever becomes text nodes, never markup.

const SVG_TAGS = new Set(["svg", "g", "path", "text", "tspan", "rect", "title"]);
const WORD_FONT = '18px "Source Sans", system-ui, sans-serif';

function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined && value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// One tab stop for a whole group of controls; the arrow keys move within it.
function roving(container, columns = 1) {
  const items = [...container.querySelectorAll("[data-id]")];
  const first = items.find((item) => item.matches('.chosen, [aria-current="true"]')) ?? items[0];
  for (const item of items) item.setAttribute("tabindex", item === first ? 0 : -1);
  container.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (step) items[items.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter" || event.key === " ") event.target.dispatchEvent(new MouseEvent("click"));
    else return;
    event.preventDefault();
  };
  return container;
}

// Redraw without losing the keyboard's place.
function keepingFocus(root, redraw) {
  const { dataset, selectionStart, selectionEnd } = root.getRootNode().activeElement ?? {};
  redraw();
  const again = dataset?.id && root.querySelector(`[data-id="${CSS.escape(dataset.id)}"]`);
  if (!again) return;
  again.focus({ preventScroll: true });
  if (Number.isInteger(selectionStart)) again.setSelectionRange(selectionStart, selectionEnd);
}

// Levels, feet and the room for labels come from drawing/layout.py, for type a little smaller than ours.
const ENLARGED = 1.2;
const highest = (arcs) => Math.max(0, ...arcs.map((arc) => arc.level));

// Deep nesting gets lower steps, so that the words stay near the middle of the screen.
const stepOf = (side) => (side.arcs.some((arc) => arc.label) ? 19 : Math.max(9, Math.min(19, 200 / levelsOf(side))));
const levelsOf = (side) => Math.max(1, side.room ?? 0, highest(side.arcs));

// The height of the words, with their tags and any glosses.
const rowOf = (view) => (view.glosses ? 62 : 44);
const translationOf = (translation) => translation && make("p", { class: "translation", dir: "auto" }, `‘${translation}’`);

function layOut(view, arcs = []) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = WORD_FONT;
  const boxes = [];
  let edge = 0;
  view.words.forEach((word, position) => {
    const shown = word.shown.reduce((sum, [part, lowered]) => sum + ruler.measureText(part).width * (lowered ? 0.7 : 1), 0);
    const gloss = (ruler.measureText(view.glosses?.[position] ?? "").width * 13) / 18;
    const width = Math.max(shown, gloss, word.inTree ? 34 : 8) + 10;
    const room = Math.max(0, ...arcs.filter((arc) => arc.label && arc.left === position - 1 && arc.right === position).map((arc) => arc.room));
    const centre = Math.max(edge + width / 2, room ? boxes.at(-1).centre + ENLARGED * room : 0);
    boxes.push({ centre, width });
    edge = centre + width / 2 + 5;
  });
  if (view.rightToLeft) for (const box of boxes) box.centre = edge - box.centre;
  return { boxes, width: edge };
}

function drawArcs(view, boxes, side, base, up, actions) {
  const { step } = side;
  const foot = (arc, word) => {
    const towards = Math.sign(boxes[arc.left + arc.right - word].centre - boxes[word].centre);
    return boxes[word].centre + towards * ENLARGED * arc.feet[Number(word === arc.right)];
  };
  const nodes = side.arcs.toSorted((a, b) => a.left - b.left || a.right - b.right).map((arc) => {
    const [start, end] = [foot(arc, arc.left), foot(arc, arc.right)].sort((a, b) => a - b);
    const top = base + up * arc.level * step;
    const middle = (start + end) / 2;
    const bend = Math.min((end - start) / 2, arc.level * step, 24);
    const d = `M${start} ${base}V${top - up * bend}Q${start} ${top} ${start + bend} ${top}` +
      `H${end - bend}Q${end} ${top} ${end} ${top - up * bend}V${base}`;
    const name = `${view.words[arc.left].form} – ${view.words[arc.right].form}`;
    const given = side.heldTo ? ` given ${side.heldTo}` : "";
    const marks = ["differs", "fragile", "pinned", "doubtful", "hinders"].filter((mark) => arc[mark]);
    const chosen = actions?.chosen?.edge?.join() === `${arc.left},${arc.right}`;
    const interactive = actions && {
      role: "button",
      "data-id": `arc-${side.colour}-${arc.left}-${arc.right}`,
      "aria-label": [`${side.title}: edge ${name}`, ...marks].join(", "),
      onclick: () => actions.choose({ edge: [arc.left, arc.right], side: side.colour }),
    };
    const diamond = middle - (arc.label ? 3 * arc.label.length + 8 : 0);
    return make(
      "g",
      { class: ["arc", ...marks, "strength" in arc ? "cut" : "", chosen ? "chosen" : ""].join(" "), "data-edge": `${arc.left}-${arc.right}`,
        "data-dependent": arc.arrow, style: `--opacity: ${arc.opacity ?? 1}; --strength: ${arc.strength ?? 0}`, ...interactive },
      actions && [make("title", {}, name, Number.isFinite(arc.probability) && `, probability ${percent(arc.probability)}${given}`), make("path", { class: "halo", d })],
      make("path", { class: "line", d }),
      arc.differs && make("path", { class: "mark", d: `M${diamond} ${top - 6}l6 6l-6 6l-6 -6z` }),
      Number.isInteger(arc.arrow) && make("path", { class: "mark", d: `M${foot(arc, arc.arrow)} ${base - up * 2}l-4 ${up * 9}h8z` }),
      arc.pinned && [start, end].map((x) => make("rect", { class: "pin", x: x - 3.5, y: base + up * 15 - 3.5, width: 7, height: 7, rx: 3.5 })),
      arc.label && make("text", { class: "label", x: middle, y: top + 4 }, arc.doubtful ? `${arc.label}?` : arc.label),
    );
  });
  const group = make("g", { style: `--colour: var(--tree-${side.colour % 4})`, "data-tree": side.colour }, nodes);
  if (Number.isInteger(side.root)) {
    const [x, top] = [boxes[side.root].centre, base + up * (highest(side.arcs) + 0.5) * step];
    const label = make("text", { x, y: top + (up < 0 ? -3 : 11) }, side.isRootDoubtful ? "root?" : "root");
    group.prepend(make("g", { class: side.isRootDoubtful ? "root doubtful" : "root" }, make("path", { d: `M${x} ${base}V${top}` }), label));
  }
  return actions ? roving(group) : group;
}

function drawWords(view, boxes, actions) {
  const nodes = view.words.map((word, position) => {
    const { centre, width } = boxes[position];
    const interactive = actions && {
      role: "button",
      "data-id": `word-${actions.panel}-${position}`,
      "aria-label": `Word ${position + 1}: ${word.form}`,
      onclick: () => actions.choose({ word: position }),
    };
    return make(
      "g",
      { class: actions?.chosen?.word === position ? "word chosen" : "word", "data-word": position, ...interactive },
      make("rect", { x: centre - width / 2, y: 3, width, height: rowOf(view) - 6, rx: 5 }),
      make("text", { class: "form", x: centre, y: 21, style: `font: ${WORD_FONT}`, direction: view.rightToLeft ? "rtl" : null },
        word.shown.map(([part, lowered]) => (lowered ? make("tspan", { class: "index" }, part) : part))),
      view.glosses && make("text", { class: "gloss", x: centre, y: 38 }, view.glosses[position]),
      word.inTree && make("text", { class: "tag", x: centre, y: rowOf(view) - 8 }, word.tag ?? ""),
    );
  });
  const group = make("g", {}, view.rightToLeft ? nodes.reverse() : nodes);
  return actions ? roving(group) : group;
}

// One line of words with a tree above it, and perhaps another below.
// A side is {title, colour, arcs, root, room, isInert}; `room` reserves levels, so that the words hold still.
// With no `zoom`, the style sheet sizes it to the window, within bounds that are multiples of --width and --height.
// `follow` fits other trees into the same box, so that during a drag nothing else moves or is laid out again.
function drawPanel(view, layout, sides, zoom, actions = null) {
  const heights = sides.map((side) => levelsOf(side) * stepOf(side));
  const arcsOf = (side, index, use) => {
    const step = Math.min(19, heights[index] / levelsOf(side));
    return drawArcs(view, layout.boxes, { ...side, step }, rowOf(view) * index, index ? 1 : -1, use);
  };
  const [above, below = 0] = sides.map((side, index) => heights[index] + (Number.isInteger(side.root) ? 25 : 10));
  const heading = (side) => [make("h3", { dir: "auto" }, side.title), side.button, make("p", { class: "muted" }, side.facts ?? [])].filter(Boolean);
  const titles = sides.map((side) => side.isTitled !== false && make("header", { style: `--colour: var(--tree-${side.colour % 4})`, dir: "ltr" }, heading(side)));
  const trees = sides.map((side, index) => make("g", {}, arcsOf(side, index, side.isInert ? null : actions)));
  const words = drawWords(view, layout.boxes, actions && { ...actions, panel: sides[0].colour });
  const height = above + rowOf(view) + below;
  const box = { viewBox: `0 ${-above} ${layout.width} ${height}`, role: "group" };
  const style = `--width: ${layout.width}px; --height: ${height}px; --sides: ${sides.length};${zoom ? ` --least: ${zoom}; --most: ${zoom}; --snug: ${zoom}` : ""}`;
  const panel = make("div", { class: "panel", style }, titles[0], make("svg", box, trees[0], words, trees[1]), titles[1]);
  panel.follow = (changed) => changed.forEach((side, index) => {
    titles[index].replaceChildren(...heading(side));
    trees[index].replaceChildren(arcsOf(side, index, null));
  });
  return panel;
}

const doubtfulMeaning = (side) => ["doubtful", `head under ${percent(side.doubtfulBelow)} probable`];

function drawKey(entries, ...more) {
  const sample = (kind) => make(
    "svg",
    { width: 34, height: 12, "aria-hidden": "true", style: "--colour: var(--text)" },
    make("g", { class: `arc ${kind}` }, kind === "changed" && make("path", { class: "halo", d: "M0 6H34" }), make("path", { class: "line", d: "M0 6H34" }),
      kind === "differs" && make("path", { class: "mark", d: "M17 0l6 6l-6 6l-6 -6z" })),
  );
  return make("div", { class: "key muted" }, entries.map(([kind, text]) => make("span", {}, sample(kind), text)), more);
}

// Trees that have no sliders: side by side where they fit.
function drawFixed(views, [shared, unshared] = ["in every tree", "not shared"]) {
  const panels = views.map((view) => drawPanel(view, layOut(view, view.fixed.arcs), [view.fixed], null));
  const isFaded = views.some((view) => view.fixed.arcs.some((arc) => arc.opacity < 1 && !arc.doubtful));
  const doubtful = views.find((view) => view.fixed.arcs.some((arc) => arc.doubtful));
  const differs = views.some((view) => view.fixed.arcs.some((arc) => arc.differs));
  return make(
    "div",
    { class: "ssud" },
    make("div", { class: "card stage", tabindex: 0, dir: views[0].rightToLeft ? "rtl" : "ltr" }, panels),
    [...new Set(views.map((view) => view.translation))].map(translationOf),
    drawKey([...(differs ? [["shared", shared], ["differs", unshared]] : []), ...(isFaded ? [["faint", "less probable"]] : []),
      ...(doubtful ? [doubtfulMeaning(doubtful.fixed)] : [])]),
  );
}
