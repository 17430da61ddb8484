"""What a typed trace says of its filler: the filler is put where the trace stands, and that sentence is parsed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ssud_core.io.typed.chains import Chain, chains_in
from ssud_core.sentence import Sentence, Word
from ssud_core.syntax.constraints import Constraints, TracedArc
from ssud_core.syntax.languages import IN_PLACE_OF_WH
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.ud_rules import is_subject, relation_of

_INSIDE_A_PHRASE = ("advmod", "amod", "case", "clf", "compound", "det", "nmod", "nummod")
_NO_FILLER = "The trace with index {} has no filler that could stand in its place, so it was not used."
_STAYS_SUBJECT = "UD keeps a subject with the verb that it stands by, so the trace with index {} changed nothing."


@dataclass(frozen=True)
class _Move:
    index: str
    filler: range
    gap: int
    """How many words come before the trace."""


def traced(sentence: Sentence, parse: Callable[[Sentence], PlainTree]) -> tuple[Constraints, list[str]]:
    """What the traces say, and a note for each one that says nothing. `parse` gets sentences with no notation."""
    chains, given = chains_in(sentence), sentence.tags
    if not chains or not sentence.content:
        return Constraints(), []
    plain = parse(Sentence(tuple(Word(word.reading, word.upos) for word in sentence.words)))
    moves, notes, arcs = [], [], list[TracedArc]()
    for index, chain in chains.items():
        if move := _move(plain, index, chain):
            moves.append(move)
        else:
            notes.append(_NO_FILLER.format(index))
    moved = _parsed_in_place(plain, moves, given, parse) if moves else {}
    for move in moves:
        if _stays_subject(plain, move, moved):
            notes.append(_STAYS_SUBJECT.format(move.index))
            continue
        arcs += _carried_back(plain, move, moved)
    return Constraints(traced=tuple(arcs)), notes


def _move(plain: PlainTree, index: str, chain: Chain) -> _Move | None:
    """Of several phrases with the index, a subject or a possessor is the least likely to have moved."""
    gap = _lowest_gap(plain, chain.gaps)
    fillers = [
        _phrase_ending_at(plain, last) if first is None else range(first, last + 1) for first, last in chain.fillers
    ]
    fillers = [filler for filler in fillers if not _holds(plain, filler, gap)]

    def is_in_place(filler: range) -> bool:
        return relation_of(plain.relations[_top(plain, filler)]) in ("nsubj", "nmod")

    return _Move(index, min(fillers, key=is_in_place), gap) if fillers else None


def _lowest_gap(plain: PlainTree, gaps: Sequence[int]) -> int:
    """The last of a chain, but not a parasitic gap, and not one in a later conjunct."""
    gap = gaps[0]
    for later in gaps[1:]:
        between = [word for word in range(gap, later) if plain.sentence.tags[word] == "VERB"]
        if any(relation_of(plain.relations[word]) in ("advcl", "conj") for word in between):
            break
        gap = later
    return gap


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
        if any(position in move.filler for move in moves) and words[place].form.lower() in in_place_of:
            words[place] = Word(in_place_of[words[place].form.lower()])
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
    """As in raising and the passive: no other word would take its place."""
    top = _top(plain, move.filler)
    subjects = [word for head, word, label in moved.values() if head == plain.heads[top] and is_subject(label)]
    return is_subject(plain.relations[top]) and not subjects


def _carried_back(plain: PlainTree, move: _Move, moved: dict[int, TracedArc]) -> Iterator[TracedArc]:
    """The arcs that lead out of the filler, and a preposition that it left behind. A subject keeps its subtype."""
    for _, (head, word, label) in sorted(moved.items()):
        leads_out = word in move.filler and head not in move.filler and label != "punct"
        is_stranded = word not in move.filler and head in move.filler and relation_of(label) == "case"
        was_its_subject = plain.heads[word] == head and is_subject(plain.relations[word]) and is_subject(label)
        if leads_out or is_stranded:
            yield head, word, plain.relations[word] if was_its_subject else label
