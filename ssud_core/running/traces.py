"""What a typed trace says of its filler: the filler is put where the trace stands, and that sentence is parsed."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ssud_core.io.typed.chains import Chain, chains_in, has_bare_gap
from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.constraints import Constraints, TracedArc
from ssud_core.syntax.languages import IN_PLACE_OF_WH
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.ud_rules import follows_its_head, is_subject, relation_of, suits_tag

_INSIDE_A_PHRASE = ("advmod", "amod", "case", "clf", "compound", "det", "nmod", "nummod")
_NO_FILLER = "The trace with index {} has no filler that could stand in its place, so it was not used."
_STAYS_SUBJECT = (
    "The filler with index {} was taken for a subject, which UD leaves in place, so its trace was not used."
)
_NO_INDEX = "A gap with no index is not followed. Give it and its filler one, as in “What_i did you see t_i?”."


@dataclass(frozen=True)
class _Move:
    index: str
    filler: range
    gap: int
    """How many words come before the trace."""


def traced(sentence: Sentence, parse: Callable[[Sentence], PlainTree]) -> tuple[Constraints, list[str]]:
    """What the traces say, and a note for each one that says nothing. `parse` gets sentences with no notation."""
    chains, notes = chains_in(sentence), [_NO_INDEX] if has_bare_gap(sentence) else []
    if not chains or not sentence.content:
        return Constraints(), notes
    plain = parse(Sentence(tuple(Word(word.reading, word.upos) for word in sentence.words)))

    def in_place(*moves: _Move) -> dict[int, TracedArc]:
        return _parsed_in_place(plain, moves, sentence.tags, parse)

    moves = []
    for index, chain in chains.items():
        if filler := _filler(plain, chain):
            moves.append(_deciding(plain, [_Move(index, filler, gap) for gap in chain.gaps], in_place))
        else:
            notes.append(_NO_FILLER.format(index))
    moved, arcs = in_place(*moves), list[TracedArc]()
    for move in moves:
        if _stays_subject(plain, move, moved):
            notes.append(_STAYS_SUBJECT.format(move.index))
        else:
            arcs += _carried_back(plain, move, moved)
    return Constraints(traced=tuple(arcs)), notes


def joined(typed: Constraints, traces: Constraints) -> Constraints:
    """A bracket is let go if it holds a preposition whose object has moved out, as in "[a picture of t_i]"."""
    stranded = [(head, word) for head, word, label in traces.traced if relation_of(label) == "case"]

    def is_broken(inside: range) -> bool:
        return any(word in inside and head not in inside for head, word in stranded)

    whole = tuple((first, last) for first, last in typed.brackets if not is_broken(range(first, last + 1)))
    return replace(typed, brackets=whole) + traces


def _filler(plain: PlainTree, chain: Chain) -> range | None:
    """Of several phrases with the index, a subject or a possessor is the least likely to have moved."""
    phrases = [
        _phrase_ending_at(plain, last) if first is None else range(first, last + 1) for first, last in chain.fillers
    ]

    def is_in_place(phrase: range) -> bool:
        return relation_of(plain.relations[_top(plain, phrase)]) in ("nsubj", "nmod")

    outside = (phrase for phrase in phrases if not any(_holds(plain, phrase, gap) for gap in chain.gaps))
    return min(outside, key=is_in_place, default=None)


def _deciding(plain: PlainTree, moves: Sequence[_Move], in_place: Callable[[_Move], dict[int, TracedArc]]) -> _Move:
    """The last of a chain, unless it follows a subject's trace, or is a parasitic gap or in a later conjunct."""
    for move, later in itertools.pairwise(moves):
        verbs = [word for word in range(move.gap, later.gap) if plain.sentence.tags[word] == "VERB"]
        is_apart = any(relation_of(plain.relations[word]) in ("advcl", "conj") for word in verbs)
        _, _, label = in_place(move)[_top(plain, move.filler)]
        if is_apart or is_subject(label):
            return move
    return moves[-1]


def _phrase_ending_at(plain: PlainTree, last: int) -> range:
    """An index with no brackets stands at the end of its phrase, as in "which book about Rome_i"."""
    top = last
    while (head := plain.heads[top]) is not None and head < top and max(_subtree(plain, head)) == last:
        if plain.sentence.tags[head] in ("AUX", "VERB"):
            break
        top = head
    inside = set(range(top, last + 1))
    for word in range(top):
        is_inside = plain.heads[word] == top and relation_of(plain.relations[word]) in _INSIDE_A_PHRASE
        if is_inside and plain.sentence.tags[top] not in ("AUX", "VERB"):
            inside |= _subtree(plain, word)
    first = top
    while first - 1 in inside:
        first -= 1
    return range(first, last + 1)


def _subtree(plain: PlainTree, top: int) -> set[int]:
    below = (_subtree(plain, word) for word, head in enumerate(plain.heads) if head == top)
    return {top}.union(*below)


def _top(plain: PlainTree, phrase: range) -> int:
    return next(word for word in phrase if plain.heads[word] not in phrase)


def _holds(plain: PlainTree, filler: range, gap: int) -> bool:
    """Whether the gap is inside the filler, or inside a relative clause on it."""
    clauses = [
        word
        for word, (head, label) in enumerate(zip(plain.heads, plain.relations, strict=True))
        if head in filler and word not in filler and (relation_of(label) == "acl" or label.endswith(":relcl"))
    ]
    reaches = (range(min(subtree), max(subtree) + 2) for subtree in (_subtree(plain, top) for top in clauses))
    return gap in filler[1:] or any(gap in reach for reach in reaches)


def _parsed_in_place(
    plain: PlainTree, moves: Sequence[_Move], given: Sequence[str | None], parse: Callable[[Sentence], PlainTree]
) -> dict[int, TracedArc]:
    """Each word's arc once the fillers stand at their traces, by the words' own positions."""
    places = {word: (word, 1, word) for word in range(len(plain.sentence))}
    for move in moves:
        places |= {word: (move.gap, 0, word) for word in move.filler}
    order = sorted(places, key=places.__getitem__)
    words = list(_reordered(plain, order, given))
    in_place_of = IN_PLACE_OF_WH.get(plain.provenance.settings.lang, {})
    for place, position in enumerate(order):
        form = words[place].form.lower()
        if any(position in move.filler for move in moves) and form in in_place_of:
            words[place] = Word(in_place_of.get(f"{form} as {plain.sentence.tags[position]}", in_place_of[form]))
    tree = parse(Sentence(tuple(words)))
    return {
        word: (None if head is None else order[head], word, label)
        for word, head, label in zip(order, tree.heads, tree.relations, strict=True)
    }


def _reordered(plain: PlainTree, order: Sequence[int], given: Sequence[str | None]) -> Iterator[Word]:
    """With the capital at the start again, and only those tags that were given."""
    words = plain.sentence.words
    has_capital = words[0].reading[:1].isupper() and order[0] != 0
    for place, position in enumerate(order):
        reading = words[position].reading
        if has_capital and place == 0:
            reading = reading[:1].upper() + reading[1:]
        elif has_capital and position == 0 and words[0].upos not in ("NOUN", "PROPN") and reading != "I":
            reading = reading.lower()
        yield Word(reading, given[position])


def _stays_subject(plain: PlainTree, move: _Move, moved: dict[int, TracedArc]) -> bool:
    """As in raising and the passive: its verb would be left with no subject, and not for the sake of a higher verb."""
    top = _top(plain, move.filler)
    verb, (new_head, _, new_label) = plain.heads[top], moved[top]
    if new_head is not None and is_subject(new_label) and verb in _subtree(plain, new_head):
        return False
    subjects = [word for head, word, label in moved.values() if head == verb and is_subject(label)]
    return plain.relations[top] == "expl" or (is_subject(plain.relations[top]) and not subjects)


def _carried_back(plain: PlainTree, move: _Move, moved: dict[int, TracedArc]) -> Iterator[TracedArc]:
    """The arcs that lead out of the filler, and a preposition that it left behind."""
    for _, (head, word, label) in sorted(moved.items()):
        leads_out = word in move.filler and head not in move.filler and label != "punct"
        is_stranded = word not in move.filler and head in move.filler and relation_of(label) == "case"
        if leads_out or is_stranded:
            yield head, word, _label_as_typed(plain, head, word, label)


def _label_as_typed(plain: PlainTree, head: int | None, word: int, label: str) -> str:
    """A subject keeps its subtype, and a label that would be invalid where the word stands becomes `dep`."""
    if plain.heads[word] == head and is_subject(plain.relations[word]) and is_subject(label):
        return plain.relations[word]
    is_backwards = head is not None and word < head and follows_its_head(label)
    return label if suits_tag(label, plain.sentence.words[word].tag) and not is_backwards else "dep"
