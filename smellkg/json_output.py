"""Findings as the JSON that the command line prints and the site serves."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from smellkg.matching import Match, reason
from smellkg.records import Observation, Passage, Picture, Sighting, Span
from smellkg.search import Hit, Results
from smellkg.vocabulary import Vocabulary

Json = dict[str, object]


def passages_json(passages: Sequence[Passage], vocabulary: Vocabulary, *, origin: int = 0) -> Json:
    """Frames and mentions, with offsets counted from `origin` in their document."""
    frames, tones, mentions = [], [], []
    for passage in passages:
        shift, smelled = passage.start - origin, passage.smelled()
        for smell in passage.smells:
            frames.append({role: _shifted(spans, shift) for role, spans in smell.roles.items()})
            tones.append({"score": smell.score, "negated": smell.negated, "hedonic": smell.hedonic})
        mentions += [
            {"start": mention.start + shift, "end": mention.end + shift}
            | vocabulary.describe(mention.concept)
            | {"score": mention.score, "smelled": mention in smelled}
            for mention in passage.mentions
        ]
    return {"frames": frames, "smells": tones, "mentions": mentions}


def sightings_json(sightings: Iterable[Sighting], vocabulary: Vocabulary) -> list[Json]:
    return [vocabulary.describe(s.concept) | {"score": s.score, "box": s.box} for s in sightings]


def match_json(match: Match, vocabulary: Vocabulary) -> Json:
    shared = [
        vocabulary.describe(each.concept)
        | {"strength": each.strength, "words": each.words, "reason": reason(each, vocabulary)}
        | {"object": sightings_json([each.sighting], vocabulary)[0]}
        for each in match.shared
    ]
    return {"match": match.verdict, "score": match.score, "shared": shared}


def hit_json(hit: Hit, vocabulary: Vocabulary) -> Json:
    item, finding = hit.item, hit.finding
    shown: Json = {"kind": item.kind, "item": item.id, "file": item.name}
    shown |= asdict(item.description) | {"title": item.title}
    match finding:
        case Passage():
            shown |= {"lang": finding.language, "text": finding.text}
            shown |= {"row": item.row, "start": finding.start, "page": finding.page}
            return shown | passages_json([finding], vocabulary, origin=finding.start)
        case Picture():
            shown |= {"width": finding.width, "height": finding.height}
            shown |= {} if hit.similarity is None else {"similarity": hit.similarity}
            return shown | {"objects": sightings_json(finding.sightings, vocabulary)}
        case Observation():
            measured = {key: value for key, value in asdict(finding).items() if key != "signal"}
            return shown | measured | vocabulary.describe(finding.concept)


def results_json(results: Results, vocabulary: Vocabulary) -> Json:
    return {
        "total": results.total,
        "concepts": [vocabulary.describe(concept.iri) for concept in results.concepts],
        "facets": results.facets,
        "results": [hit_json(hit, vocabulary) for hit in results.hits],
    }


def _shifted(spans: list[Span], shift: int) -> list[Span]:
    return [(start + shift, end + shift) for start, end in spans]
