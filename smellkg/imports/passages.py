"""A passage in Odeuropa's model, or in ours, read back into its smells and mentions.

Odeuropa gives a role's words but not their place, so they are searched for in the text.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

from pyoxigraph import NamedNode

from detectors.text.roles import SMELL_WORD
from detectors.text.words import Word, fold, words
from smellkg.graph.terms import CRM, OA, OD, RDF, RDFS, SCHEMA, SKG, TIME
from smellkg.imports.nodes import Node
from smellkg.records import CARRIER, EVOKED, SOURCE, UNSCORED, Mention, Passage, Review, Smell, Span
from smellkg.texts.linking import Linker
from smellkg.vocabulary import Vocabulary
from smellkg.vocabulary.concepts import LANGUAGES

# Odeuropa's qualities from VDI 3882: pleasant and unpleasant, beautiful and ugly.
_VDI = "http://data.odeuropa.eu/vocabulary/vdi-hedonic/"
_TONES: dict[str, Literal["pleasant", "foul"]] = {
    **dict.fromkeys([SKG.pleasant.value, f"{_VDI}29p", f"{_VDI}28p"], "pleasant"),
    **dict.fromkeys([SKG.foul.value, f"{_VDI}29n", f"{_VDI}28n"], "foul"),
}
_REVIEWS: dict[str | None, Review] = {
    SKG.confirmed.value: "confirmed",
    SKG.relinked.value: "relinked",
}
_CONCEPT_ROLES = {
    SOURCE: (OD.F3_had_source, SKG.deniedSource),
    CARRIER: (OD.F4_had_carrier,),
    EVOKED: (OD.F6_evoked,),
}
_WORDED_ROLES = {
    "Location": CRM.P7_took_place_at,
    "Time": TIME.hasTime,
    "Effect": SKG.effect,
    "Circumstances": SKG.circumstances,
}


def verdict(
    annotation: Node | None, score: NamedNode = SKG.confidence
) -> tuple[float, Review | None]:
    stated = annotation.number(score) if annotation else None
    review = _REVIEWS.get(annotation.text(SKG.review)) if annotation else None
    return UNSCORED if stated is None else min(max(stated, 0), 1), review


def primary_subtag(stated: str | None) -> str | None:
    """`de` of the language tag `de-AT`."""
    code = re.match(r"[a-z]{2,3}(?![a-z])", (stated or "").lower())
    return code[0] if code else None


class PassageReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._linker = lru_cache(lambda language: Linker(vocabulary, language))
        self._named_in = lru_cache(100_000)(self._link)

    def read(self, node: Node, language: str | None) -> Passage | None:
        """Its start is its stated position, which need not be in characters."""
        value = next(iter(node.terms(RDF.value)), None)
        if value is None or not value.value.strip():
            return None
        text = value.value
        language = primary_subtag(getattr(value, "language", None) or language) or "und"
        find = _finder(text)
        placed = dict(_annotations(node, len(text)))
        mentions = [
            Mention(*span, concept, verdict(note)[0], review=verdict(note)[1])
            for (concept, span), note in placed.items()
            if concept in self.vocabulary
        ]
        if not placed and language in LANGUAGES:
            mentions = list(dict.fromkeys(self._mentions(node, text, language, find)))
        referred = node.nodes(CRM.P67_refers_to)
        smells = []
        for smell in (e for e in referred if e.is_a(OD.L11_Smell) or e.is_a(SKG.DeniedSmell)):
            notes = [(span, note) for (body, span), note in placed.items() if body == smell.iri]
            labels = sorted(smell.texts(RDFS.label), key=len)
            span, note = notes[0] if notes else (next(filter(None, map(find, labels)), None), None)
            roles = self._roles(smell, referred, span or (0, len(text)), mentions, find)
            tones = {_TONES[each] for each in _judgements(smell) if each in _TONES}
            hedonic = tones.pop() if len(tones) == 1 else None
            score, review = verdict(note)
            smells.append(Smell(roles, score, smell.is_a(SKG.DeniedSmell), hedonic, review))
        if not (smells or mentions or node.texts(SKG.rejected)):
            return None
        smells.sort(key=lambda smell: smell.roles[SMELL_WORD])
        mentions.sort(key=lambda mention: (mention.start, mention.concept))
        start, page = (int(node.number(p) or 0) for p in (SCHEMA.position, SCHEMA.pagination))
        found, rejected = (tuple(smells), tuple(mentions)), tuple(node.texts(SKG.rejected))
        return Passage(max(start, 0), text, language, *found, page or None, rejected)

    def _mentions(self, node: Node, text: str, language: str, find: "Find") -> Iterator[Mention]:
        """Where the tagged words name a concept that is stated, or are a source left unlinked."""
        events = node.nodes(CRM.P67_refers_to)
        things = [t for e in events for each in _CONCEPT_ROLES.values() for t in e.nodes(*each)]
        stated = {thing.iri for thing in things if thing.iri in self.vocabulary}
        unlinked = [thing.label for thing in things if thing.iri not in stated and thing.label]
        tagged = node.texts(CRM.P106_is_composed_of) if stated else []
        for phrase in (*unlinked, *tagged):
            for concept, name in self._named_in(phrase, language):
                if (concept in stated or phrase in unlinked) and (whole := find(phrase)):
                    start, end = _finder(text[slice(*whole)])(name) or (0, 0)
                    if end:
                        yield Mention(whole[0] + start, whole[0] + end, concept, UNSCORED)

    def _link(self, phrase: str, language: str) -> list[tuple[str, str]]:
        found = [each.mention for each in self._linker(language).link(words(phrase))]
        return [(mention.concept, phrase[mention.start : mention.end]) for mention in found]

    def _roles(
        self, smell: Node, referred: list[Node], word: Span, mentions: list[Mention], find: "Find"
    ) -> dict[str, list[Span]]:
        """A concept whose words are not found is added to `mentions`, at the smell word."""
        events = [e for e in referred if smell.iri in e.texts(OD.F1_generated, OD.F2_perceived)]
        spans: dict[str, list[Span | None]] = defaultdict(list, {SMELL_WORD: [word]})
        for event in (smell, *events):
            for role, predicates in _CONCEPT_ROLES.items():
                for term in event.terms(*predicates):
                    if term.value in self.vocabulary:
                        spans[role].append(_nearest(term.value, word, mentions))
                others = [e for e in event.nodes(*predicates) if e.iri not in self.vocabulary]
                spans[role] += [find(each.label) for each in others if each.label]
            actor = "Creator" if event.is_a(OD.L12_Smell_Emission) else "Perceiver"
            for role, predicate in (*_WORDED_ROLES.items(), (actor, CRM.P14_carried_out_by)):
                spans[role] += map(find, event.labels(predicate))
        qualities = smell.pointed_at_by(CRM.P140_assigned_attribute_to)
        spans["Quality"] += [find(each.label) for each in qualities if each.label]
        return {role: sorted(set(filter(None, each))) for role, each in spans.items() if any(each)}


Find = Callable[[str], Span | None]


def _finder(text: str) -> Find:
    """Finds whole words, whatever their case, spacing and type."""
    spelled: list[Word] = []
    forms: list[str] = []

    def find(phrase: str) -> Span | None:
        start = text.find(phrase) if phrase else -1
        end = start + len(phrase)
        if start >= 0 and not (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()):
            return start, end
        if not spelled:
            spelled.extend(words(text))
            forms.extend(fold(word.form) for word in spelled)
        wanted = [fold(word.form) for word in words(phrase)]
        for first, form in enumerate(forms if wanted else ()):
            if form == wanted[0] and forms[first : first + len(wanted)] == wanted:
                return spelled[first].start, spelled[first + len(wanted) - 1].end
        return None

    return find


def _annotations(passage: Node, length: int) -> Iterator[tuple[tuple[str, Span], Node]]:
    """Our own graphs say exactly where each smell word and mention is."""
    for target in passage.pointed_at_by(OA.hasSource):
        for selector in target.nodes(OA.hasSelector):
            start, end = (int(selector.number(each) or 0) for each in (OA.start, OA.end))
            for note in target.pointed_at_by(OA.hasTarget) if 0 <= start < end <= length else ():
                yield (note.text(OA.hasBody) or "", (start, end)), note


def _nearest(concept: str, word: Span, mentions: list[Mention]) -> Span | None:
    own = [mention for mention in mentions if mention.concept == concept]
    nearest = min(own, key=lambda mention: abs(mention.start - word[0]), default=None)
    if nearest and not nearest.partial:
        return nearest.start, nearest.end
    if not any(mention.within(word) for mention in own):
        mentions.append(Mention(*word, concept, UNSCORED, partial=True))
    return None


def _judgements(smell: Node) -> list[str]:
    assignments = smell.pointed_at_by(CRM.P140_assigned_attribute_to)
    return smell.texts(SKG.hedonic) + [v for a in assignments for v in a.texts(CRM.P141_assigned)]
