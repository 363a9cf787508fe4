"""Findings as the JSON that the command line prints and the site serves."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from smellkg.curation.applying import part_key
from smellkg.matching import Match, reason
from smellkg.records import Finding, Observation, Part, Passage, Picture, Sighting, Span
from smellkg.search.results import Hit, Results
from smellkg.vocabulary import Vocabulary

if TYPE_CHECKING:
    from smellkg.search.pairing import Pairing
    from smellkg.search.portraits import Portrait

Json = dict[str, object]


def passages_json(
    passages: Sequence[Passage], vocabulary: Vocabulary, *, origin: int = 0, keyed: bool = False
) -> Json:
    """Frames and mentions, with offsets counted from `origin` in their document.

    If they are `keyed`, each has the key that a correction names it by.
    """
    frames, tones, mentions = [], [], []
    for passage in passages:
        shift, smelled = passage.start - origin, passage.smelled()
        stored = passage if keyed else None
        for smell in passage.smells:
            frames.append({role: _shifted(spans, shift) for role, spans in smell.roles.items()})
            tone = {"score": smell.score, "negated": smell.negated, "hedonic": smell.hedonic}
            tones.append(tone | _review(stored, smell))
        mentions += [
            {"start": mention.start + shift, "end": mention.end + shift}
            | vocabulary.describe(mention.concept)
            | {"score": mention.score, "smelled": mention in smelled}
            | _review(stored, mention)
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
    shown |= {"imported_from": item.imported_from} if item.imported_from else {}
    shown |= {} if hit.similarity is None else {"similarity": hit.similarity}
    match finding:
        case Passage():
            shown |= {"lang": finding.language, "text": finding.text}
            shown |= {"row": item.row, "start": finding.start, "page": finding.page}
            return shown | passages_json([finding], vocabulary, origin=finding.start, keyed=True)
        case Picture():
            shown |= {"width": finding.width, "height": finding.height}
            objects = zip(
                sightings_json(finding.sightings, vocabulary), finding.sightings, strict=True
            )
            return shown | {"objects": [each | _review(finding, part) for each, part in objects]}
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


def pairing_json(pairing: "Pairing", vocabulary: Vocabulary) -> Json:
    return match_json(pairing.match, vocabulary) | {
        "passage": hit_json(pairing.passage, vocabulary),
        "picture": hit_json(pairing.picture, vocabulary),
    }


def portrait_json(portrait: "Portrait") -> Json:
    timeline = [asdict(period) | {"share": period.share} for period in portrait.timeline]
    return asdict(portrait) | {"timeline": timeline}


def _review(finding: Finding | None, part: Part) -> Json:
    return {"key": part_key(finding, part), "review": part.review} if finding else {}


def _shifted(spans: list[Span], shift: int) -> list[Span]:
    return [(start + shift, end + shift) for start, end in spans]
