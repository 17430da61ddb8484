"""What a directed tree makes of a span, in words."""

from ssud_core.base.wording import isolated, listed
from ssud_core.syntax.plain_tree import PlainTree
from ssud_core.syntax.spans import WordSpan, crosses, span_size, span_text, subtrees, words_under

_SUBJECTS = {"nsubj", "csubj", "expl"}
_ABOVE_A_VERB_PHRASE = _SUBJECTS | {"aux", "mark"}


def verdict_on(tree: PlainTree, span: WordSpan) -> str:
    """It follows "It"."""
    sentence, found = tree.sentence, subtrees(tree)
    if span in found:
        return f"is a subtree ({tree.relations[found[span]]})"
    if crossed := [other for other in found if crosses(span, other)]:
        smallest = min(crossed, key=lambda other: span_size(sentence, other))
        return f"cuts across the subtree “{isolated(span_text(sentence, smallest))}”"
    inside = [position for position in sentence.content if span[0] <= position <= span[1]]
    under = words_under(tree)
    top = next((word for word in inside if set(inside) <= set(under[word])), None)
    if top is None:
        return "is no unit: its parts depend separately on words outside it"
    lacking = [word for word in under[top] if word not in inside and tree.heads[word] in inside]
    if broken := [word for word in inside if word != top and not set(under[word]) <= set(inside)]:
        return f"cuts across the subtree of “{isolated(sentence.forms[broken[0]])}”, which has a gap in it"
    relations = dict.fromkeys(tree.relations[word].partition(":")[0] for word in lacking)
    said = f"is the subtree of “{isolated(sentence.forms[top])}” less its {listed(relations or ['other words'])}"
    if relations.keys() & _SUBJECTS and relations.keys() <= _ABOVE_A_VERB_PHRASE and tree.sentence.tags[top] == "VERB":
        return f"{said}, as a verb phrase is"
    if list(relations) == ["case"]:
        return f"{said}, as the object of an adposition is"
    return said
