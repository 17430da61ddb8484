// The bridge to Streamlit, which calls this again whenever the data or the theme changes.

const MILLISECONDS_TO_ANSWER = 4000;

// A change is sent again until the server has seen it. A rerun may overtake another, and a server that was restarted
// takes no notice of the first thing that it is sent.
class Outbox {
  unseen = [];
  sent = 0;

  update({ parent, identity, seen, report, onSend }) {
    Object.assign(this, { parent, identity, report, onSend });
    this.unseen = this.unseen.filter(([sent, about]) => sent > seen && about === identity);
    this.awaitAnswer();
  }

  send(change) {
    this.sent = Math.max(Date.now(), this.sent + 1);
    this.unseen.push([this.sent, this.identity, change]);
    this.post(false);
  }

  post(isLate) {
    if (!this.unseen.length || !this.parent.isConnected) return;
    this.onSend(isLate);
    this.report("change", { changes: this.unseen, posted: Date.now() });
    this.awaitAnswer();
  }

  awaitAnswer() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.post(true), MILLISECONDS_TO_ANSWER);
  }
}

// What the server has not yet seen overrides what it says.
function showExplorer(parent, { view, state, movers, seen }, setStateValue) {
  const showSettled = () => explorer.root.toggleAttribute("data-settled", !outbox.unseen.length && !explorer.view.growing);
  const outbox = (parent.outbox ??= new Outbox());
  const explorer = (parent.explorer ??= new Explorer(parent, (change) => outbox.send(change)));
  outbox.update({ parent, identity: view.identity, seen, report: setStateValue, onSend: showSettled });
  const dragged = explorer.dragging && { k: explorer.state.k, layer: explorer.state.layer };
  explorer.show(view, Object.assign({}, state, ...outbox.unseen.map(([, , change]) => change), dragged), movers);
  showSettled();
}

// A tree is not drawn under a hand that is dragging, nor before the server has seen every correction.
function showEditor(parent, { editor: view, seen }, setStateValue) {
  const outbox = (window.ssudCorrections ??= new Outbox()); // a restarted server may mount a new editor
  const editor = (parent.editor ??= new TreeEditor(parent, (change) => outbox.send(change)));
  outbox.update({ parent, identity: view.identity, seen, report: setStateValue, onSend: (isLate) => editor.setBusy(true, isLate) });
  if (outbox.unseen.length && editor.view) return;
  editor.setBusy(outbox.unseen.length > 0);
  if (editor.drag) editor.waiting = view;
  else editor.show(view);
}

function save({ id, name, type, content }, setTriggerValue) {
  if (!(window.ssudSaved ??= new Set()).has(id)) {
    window.ssudSaved.add(id);
    const letters = atob(content);
    const bytes = new Uint8Array(letters.length).map((_, place) => letters.charCodeAt(place));
    const href = URL.createObjectURL(new Blob([bytes], { type }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  setTriggerValue("received", true);
}

// It tells this browser's saved treebanks from other visitors'.
function browserKey() {
  const digits = () => [...crypto.getRandomValues(new Uint32Array(4))].map((number) => number.toString(16).padStart(8, "0")).join("");
  if (!localStorage.getItem("ssud-browser")) localStorage.setItem("ssud-browser", digits());
  return localStorage.getItem("ssud-browser");
}

// Every attention head as a thumbnail. `cells` is one byte a word pair, head after head.
function drawHeads({ cells, size, layers, heads, chosen }, setTriggerValue) {
  const bytes = atob(cells);
  const thumbnail = (layer, head) => {
    const canvas = make("canvas", { width: size, height: size });
    const image = new ImageData(size, size);
    const start = ((layer - 1) * heads + head - 1) * size * size;
    for (let cell = 0; cell < size * size; cell++) image.data.set([47, 123, 208, bytes.charCodeAt(start + cell)], 4 * cell);
    canvas.getContext("2d").putImageData(image, 0, 0);
    const name = `Layer ${layer}, head ${head}`;
    return make("td", {}, make("button", {
      "data-id": `head-${layer}-${head}`,
      "aria-label": name,
      "aria-current": String(layer === chosen[0] && head === chosen[1]),
      title: name,
      onclick: () => setTriggerValue("pick", [layer, head]),
    }, canvas));
  };
  const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
  const header = make("tr", {}, make("th", {}, "head"), upTo(heads).map((head) => make("th", { scope: "col" }, head)));
  const rows = upTo(layers).map((layer) =>
    make("tr", {}, make("th", { scope: "row" }, `L${layer}`), upTo(heads).map((head) => thumbnail(layer, head))));
  return make("div", { class: "ssud" }, roving(make("table", { class: "matrix heads" }, header, rows), heads));
}

function draw(data, setStateValue, setTriggerValue) {
  if (data.trees) return drawFixed(data.trees, data.key);
  if (data.cells) return drawHeads(data, setTriggerValue);
  // A state, unlike a trigger, outlasts a rerun that overtakes it. The time makes the same choice count twice.
  const pick = (choice) => setStateValue("choice", [Date.now(), data.about, choice]);
  const kinds = { span: drawSpanPicker, slot: drawSlotPicker, heatmap: drawHeatmap, reliance: drawReliance };
  return make("div", { class: "ssud" }, kinds[data.kind](data, pick));
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  if (data.fileToSave) return save(data.fileToSave, setTriggerValue);
  if (data.wantsKey) {
    if (!parentElement.hasAnswered) setStateValue("secret", browserKey());
    parentElement.hasAnswered = true;
    return;
  }
  // Updates that arrive while this script is still loading are delivered in any order.
  if (data.stamp < parentElement.stamp) return;
  parentElement.stamp = data.stamp;
  if (data.editor) return showEditor(parentElement, data, setStateValue);
  if (data.view) return showExplorer(parentElement, data, setStateValue);
  const holder = (parentElement.holder ??= parentElement.appendChild(make("div")));
  keepingFocus(holder, () => holder.replaceChildren(draw(data, setStateValue, setTriggerValue)));
}
