// What a word depends on: an arc for each cut above the words, and the tree below them.

function drawReliance(view, pick) {
  const { cuts, fixed, chosen } = view;
  const choose = ({ word, edge }) => pick(edge ? ["other", edge[0] + edge[1] - chosen.word] : ["word", word]);
  const sides = [cuts, { ...fixed, isInert: true }];
  const panel = drawPanel(view, layOut(view, [...cuts.arcs, ...fixed.arcs]), sides, null, { chosen, choose });
  const kinds = [["cut", "attention that helps the word"], ["cut hinders", "that works against it"], ["differs", "the word's edges in the tree"]];
  return [make("div", { class: "card stage reliance", dir: view.rightToLeft ? "rtl" : "ltr" }, panel), drawKey(kinds)];
}
