// The bridge to Streamlit, which calls this again whenever the data or the theme changes.

function showExplorer(parent, { view, state, seen }, setStateValue) {
  // The download buttons are for the state that the server has seen, so they wait for it to catch up.
  const holdDownloads = (held) => document.querySelector(".st-key-downloads")?.toggleAttribute("inert", held);
  const explorer = (parent.explorer ??= new Explorer(parent, (changed) => {
    explorer.sent = Math.max(Date.now(), (explorer.sent ?? 0) + 1);
    holdDownloads(true);
    explorer.report("change", { ...changed, identity: explorer.view.identity, sent: explorer.sent });
  }));
  explorer.report = setStateValue;
  const isAhead = view.identity === explorer.view?.identity && (explorer.dragging || explorer.sent > seen);
  if (!isAhead) explorer.sent = 0;
  explorer.show(view, isAhead ? explorer.state : state);
  holdDownloads(isAhead || view.stale);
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

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  // Updates that arrive while this script is still loading are delivered in any order.
  if (data.stamp < parentElement.stamp) return;
  parentElement.stamp = data.stamp;
  if (data.view) return showExplorer(parentElement, data, setStateValue);
  const holder = (parentElement.holder ??= parentElement.appendChild(make("div")));
  keepingFocus(holder, () => holder.replaceChildren(data.trees ? drawFixed(data.trees, data.key) : drawHeads(data, setTriggerValue)));
}
