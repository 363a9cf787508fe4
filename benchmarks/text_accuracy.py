"""How well frames and concepts are found, on sentences that nothing was trained or tuned on.

Usage: python -m benchmarks.text_accuracy DATA
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from detectors import runtime
from detectors.text.annotations import Annotated, covered, read_annotations
from detectors.text.tagger import Tagger
from detectors.text.words import fold, words
from smellkg import Analyst
from smellkg.texts.reader import Text
from smellkg.vocabulary import LANGUAGES

ROLES = ("Smell_Word", "Smell_Source", "Quality")
TONE_LABELS = Path(__file__).parents[1] / "recipes/tone_labels.txt"


def f1(gold: set, found: set) -> float:
    return 2 * len(gold & found) / (len(gold) + len(found))


def spans(examples: list[Annotated], role: str, language: str | None = None) -> set:
    return {
        (number, *span)
        for number, example in enumerate(examples)
        if language in (None, example.lang)
        for span in example.spans(role)
    }


def covered_words(examples: list[Annotated], role: str) -> set:
    return {
        (number, word.start())
        for number, start, end in spans(examples, role)
        for word in re.finditer(r"\w+", examples[number].text)
        if word.start() < end and start < word.end()
    }


def as_read(analyst: Analyst, examples: list[Annotated]) -> list[Annotated]:
    read = analyst.reader.read([Text(example.text, example.lang) for example in examples])
    return [
        Annotated(
            example.text,
            [
                {role: [(p.start + a, p.start + b) for a, b in at] for role, at in s.roles.items()}
                for p in passages
                for s in p.smells
            ],
            example.lang,
        )
        for example, passages in zip(examples, read, strict=True)
    ]


def in_full_precision(examples: list[Annotated]) -> list[Annotated]:
    tagger = Tagger()
    tagger.run = runtime.in_torch(tagger.build()[0])
    tagged = tagger.tag_all([words(example.text) for example in examples])
    return [
        Annotated(example.text, [frame.roles for frame in frames], example.lang)
        for example, frames in zip(examples, tagged, strict=True)
    ]


def plain_prose(example: Annotated) -> list[Annotated]:
    """A sentence without a frame, or the long clauses before and after its frames."""
    edges = [edge for frame in example.frames for at in frame.values() for s in at for edge in s]
    if not edges:
        return [example]
    if example.lang not in ("de", "nl"):  # only these have no sentences without a frame
        return []
    before = re.sub(r"[^,;:/]*$", "", example.text[: min(edges)])
    after = re.sub(r"^[^,;:/]*.", "", example.text[max(edges) :])
    return [Annotated(text, [], example.lang) for text in (before, after) if len(text.split()) >= 8]


def report_frames(analyst: Analyst, gold: list[Annotated]) -> None:
    found = as_read(analyst, gold)
    for name, tagged in (("read", found), ("every sentence, fp32", in_full_precision(gold))):
        scores = [f1(covered_words(gold, role), covered_words(tagged, role)) for role in ROLES]
        print(f"word-level F1, {name}:", *(f"{score:.3f}" for score in scores))
    for language in LANGUAGES:
        scores = [f1(spans(gold, role, language), spans(found, role, language)) for role in ROLES]
        plain = [each for e in gold if e.lang == language for each in plain_prose(e)]
        alarms = sum(bool(each.frames) for each in as_read(analyst, plain))
        print(f"{language}: exact-span F1", *(f"{score:.2f}" for score in scores), end="; ")
        print(f"false alarms {alarms} of {len(plain)}")


def annotated_twice(examples: list[Annotated]) -> Iterator[tuple[int, int, SequenceMatcher]]:
    """The benchmark has some sentences twice, from two printings or two annotators."""
    forms = [[fold(word.form) for word in words(example.text)] for example in examples]
    holding = defaultdict(set)
    for number, sentence in enumerate(forms):
        runs = set(zip(*(sentence[skip:] for skip in range(6)), strict=False))
        for earlier in sorted(set().union(*(holding[run] for run in runs))):
            if (alike := SequenceMatcher(None, forms[earlier], sentence, False)).ratio() >= 0.85:
                yield earlier, number, alike
                break
        for run in runs:
            holding[run].add(number)


def report_agreement(examples: list[Annotated]) -> None:
    """How well the annotations agree with themselves, on the words that two copies share."""
    pairs = list(annotated_twice(examples))
    marked = defaultdict(set)
    for pair, (*copies, alike) in enumerate(pairs):
        blocks = alike.get_matching_blocks()
        for side, example in enumerate(examples[number] for number in copies):
            sentence = words(example.text)
            shared = [block[side] + step for block in blocks for step in range(block.size)]
            for role in ROLES:
                inside = {i for span in example.spans(role) for i in covered(sentence, span)}
                marked[role, side] |= {
                    (pair, place)
                    for place, index in enumerate(shared)
                    if index in inside and sentence[index].form.isalnum()
                }
    scores = [f"{f1(marked[role, 0], marked[role, 1]):.2f}" for role in ROLES]
    print(f"word-level F1 between the copies of {len(pairs)} sentences:", *scores)


def report_tone(analyst: Analyst, gold: list[Annotated]) -> None:
    """On the labelled smell words that the tagger finds."""
    labels = [line.split() for line in TONE_LABELS.read_text().splitlines() if line[0] != "#"]
    texts = [Text(gold[int(line)].text, gold[int(line)].lang) for line, _, _ in labels]
    pairs = [
        (label, "denied" if smell.negated else smell.hedonic or "neutral")
        for (_, start, label), passages in zip(labels, analyst.reader.read(texts), strict=True)
        for passage in passages
        for smell in passage.smells
        if any(a <= int(start) - passage.start < b for a, b in smell.roles["Smell_Word"])
    ]
    for tone in ("denied", "pleasant", "foul"):
        labelled, said = (sum(pair[side] == tone for pair in pairs) for side in (0, 1))
        print(f"{tone}: {pairs.count((tone, tone))} right, of {labelled} labelled and {said} said")
    print(f"tone: {sum(label == said for label, said in pairs)} of {len(pairs)} right")


def report_concepts(analyst: Analyst, rows: list[dict], every: list[dict]) -> None:
    vocabulary = analyst.vocabulary
    scored = {vocabulary.find(m["concept"]).iri for row in every for m in row["mentions"]}

    def implied(names: list[str]) -> set[str]:
        iris = [vocabulary.find(name).iri for name in names]
        return scored & {each for iri in iris for each in (iri, *vocabulary.ancestors(iri))}

    counts: Counter[str] = Counter()
    for row in rows:
        unsure = {vocabulary.find(name).iri for name in row["unsure"]}
        passages = analyst.read(row["text"], row["lang"])
        found = implied([m.concept for passage in passages for m in passage.mentions]) - unsure
        gold = implied([mention["concept"] for mention in row["mentions"]]) - unsure
        traps = {vocabulary.find(name).iri for name in row["trap"]} - gold - unsure
        counts.update(right=len(found & gold), found=len(found), gold=len(gold))
        counts.update(traps=len(traps), taken=len(traps & found))
    print(f"concepts: F1 {2 * counts['right'] / (counts['found'] + counts['gold']):.3f}", end="; ")
    print(f"look-alikes taken {counts['taken']} of {counts['traps']}")


if __name__ == "__main__":
    data, analyst = Path(sys.argv[1]), Analyst()
    mentions = list(map(json.loads, (data / "pairs/mentions.jsonl").read_bytes().splitlines()))
    report_concepts(analyst, mentions[1::2], mentions)  # the linker was tuned on the other half
    print("roles:", *ROLES)
    development = read_annotations(data / "texts/frames/dev.jsonl")
    report_frames(analyst, development)
    every = read_annotations(data / "texts/frames/train.jsonl") + development
    report_agreement([example for example in every if example.frames])
    report_tone(analyst, development)
