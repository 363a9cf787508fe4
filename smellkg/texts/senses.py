"""Tells "a rose" from "the sun rose", by the words around it."""

from collections.abc import Sequence

from detectors.text.words import Word
from smellkg.records import Mention, Span
from smellkg.texts.lexicon import is_listed
from smellkg.texts.linking import Candidate

NEIGHBOURHOOD = 3  # words: a doubtful one in a list of sure ones is taken at its word


def check_senses(
    candidates: Sequence[Candidate], sentence: list[Word], smelled: Sequence[Span], language: str
) -> list[Mention]:
    """The candidates that mean their concept. `smelled` is what the tagger says smells."""
    if not candidates:
        return []
    first = {word.start: index for index, word in enumerate(sentence)}
    last = {word.end: index for index, word in enumerate(sentence)}
    sure = {first[each.mention.start] for each in candidates if not each.homograph}
    linked = {first[each.mention.start] for each in candidates}
    capitalised = {index for index in linked if index and sentence[index].form.istitle()}

    def means_it(mention: Mention, homograph: bool) -> bool:
        start, end = first[mention.start], last[mention.end]
        is_smelled = any(map(mention.within, smelled))
        if not is_smelled and _is_metaphor(sentence[end + 1 : end + 5], language):
            return False
        following = "".join(word.form for word in sentence[end + 1 : end + 2])
        if start == 0:
            return not (homograph and following.istitle() and language != "de")  # Rose Smith
        if homograph and is_listed(sentence[start - 1], "before_verb", language):
            return False
        if is_smelled:
            return True
        if language == "en" and following == "-" and end + 2 not in linked:
            return False  # a pigeon-hole
        before = [word for word in sentence[max(start - 2, 0) : start] if word.form not in "'’"]
        if before and is_listed(before[-1], "before_noun", language):
            return True
        # Old printers capitalised nouns freely, so only a lone capital suggests a person or place.
        named = language != "de" and capitalised == {start} and sentence[start - 1].form.isalpha()
        in_list = any(1 < abs(other - start) <= NEIGHBOURHOOD for other in sure)
        return not named and (in_list or not homograph)

    return [each.mention for each in candidates if means_it(*each)]


def _is_metaphor(following: list[Word], language: str) -> bool:
    """As in "the flower of his youth" and "le feu de l'amour"."""
    for position, word in enumerate(following):
        if not (is_listed(word, "of", language) or word.form in "'’"):
            joined = position > 0 or language == "sl"  # Slovene needs no word for "of"
            return joined and is_listed(word, "abstract", language)
    return False
