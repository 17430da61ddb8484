"""The tree that users get: plain data, with its ways out."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ssud_core.base.argument_checks import WordPairs, checks_arguments
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.drawing import diagram, svg, tikz
from ssud_core.errors import SettingError
from ssud_core.io import conllu_out, json_out
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.plain_tree import PlainTree

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True, kw_only=True, repr=False)
class Tree(PlainTree):
    """A dependency tree. `edges` are pairs of word positions, counted from 0."""

    @checks_arguments
    def alternatives(self, count: int) -> "list[Tree]":
        """The `count` best trees for the same scores and constraints, the best first."""
        return self._scores.ranked(Tree, count)

    @checks_arguments
    def constrained(self, *, require: WordPairs = (), forbid: WordPairs = (), brackets: WordPairs = ()) -> "Tree":
        """The best tree that also obeys these. An edge is (head, dependent), and a bracket its first and last word."""
        wanted = Constraints(required=tuple(require), forbidden=tuple(forbid), brackets=tuple(brackets))
        return self._scores.constrained(wanted).best(Tree)

    @property
    def _scores(self) -> PairScores:
        if not isinstance(self.origin, PairScores):
            raise SettingError("This tree was not made by a parser, so it has no other readings.")
        return self.origin

    def to_conllu(self) -> str:
        return conllu_out.to_conllu(self)

    def to_json(self) -> str:
        return "".join(json_out.to_json([self]))

    def to_svg(self) -> str:
        return svg.draw(self._figure())

    def to_tikz(self) -> str:
        return tikz.to_tikz(self._figure())

    def to_networkx(self) -> "networkx.Graph[int]":
        """Nodes are word positions. A directed tree gives a DiGraph from head to dependent."""
        import networkx

        graph: networkx.Graph[int] = networkx.DiGraph() if self.directed else networkx.Graph()
        for position, word in enumerate(self.sentence.words):
            graph.add_node(position, form=word.form, upos=word.upos)
        for pair in self.edges:
            head, dependent = pair[::-1] if self.heads[pair[0]] == pair[1] else pair
            facts: dict[str, Any] = {"label": self.relations[dependent]} if self.directed else {}
            facts |= {
                name: by[pair] for name, by in (("weight", self.scores), ("probability", self.probabilities)) if by
            }
            graph.add_edge(head, dependent, **facts)
        return graph

    def _figure(self) -> diagram.Figure:
        return diagram.Figure(panels=(diagram.panel(self, diagram.side(self)),))

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return f"Tree({json.dumps(self.sentence.text, ensure_ascii=False)}, edges={list(self.edges)})"
