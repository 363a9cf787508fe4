"""The sentences here are model-written."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def labels(analyst, text, language):
    passages = analyst.read(text, language)
    return [analyst.vocabulary[m.concept].label for p in passages for m in p.mentions]


@pytest.mark.parametrize(
    ("language", "text", "smell_word"),
    [
        ("en", "The lemons in the basket gave off a sweet smell.", "smell"),
        ("de", "Die Zitronen im Korb hatten einen süßen Geruch.", "Geruch"),
        ("fr", "Les citrons du panier avaient une odeur très douce.", "odeur"),
        ("it", "I limoni nel cesto mandavano un odore dolcissimo.", "odore"),
        ("nl", "De citroenen in de mand verspreidden een zoete geur.", "geur"),
        ("sl", "Limone v košari so imele zelo prijeten vonj.", "vonj"),
    ],
)
def test_a_smell_and_its_source_are_found_in_each_language(analyst, language, text, smell_word):
    [passage] = analyst.read(text)
    [smell] = passage.smells
    assert passage.language == language
    assert [text[start:end] for start, end in smell.roles["Smell_Word"]] == [smell_word]
    assert "lemon" in {analyst.vocabulary[each.concept].label for each in passage.smelled()}
    assert smell.hedonic == "pleasant"


@pytest.mark.parametrize(
    ("text", "smelled"),
    [
        ("Es riecht nach Rauch.", {"smoke"}),
        ("Es roch dort stark nach Zitronen und altem Wein.", {"lemon", "wine"}),
        ("Es roch im Keller nach Rauch, Pferde standen davor.", {"smoke"}),
        ("Sie sprach von dem Geruch nach Rauch.", {"smoke"}),
        ("Der Duft wehte nach Hause.", set()),
        ("Es stank nach Fisch, Teer und Käse, weil Hunde fehlten.", {"fish", "tar", "cheese"}),
    ],
)
def test_what_it_smells_of_in_german(analyst, text, smelled):
    [passage] = analyst.read(text)
    assert {analyst.vocabulary[each.concept].label for each in passage.smelled()} == smelled


def test_two_smells_in_a_sentence_each_keep_their_source(analyst):
    text = "There was a smell of roses in the hall, and a stench of fish in the kitchen."
    [passage] = analyst.read(text)
    sources = [passage.named(smell, "Smell_Source") for smell in passage.smells]
    assert [[text[m.start : m.end] for m in each] for each in sources] == [["roses"], ["fish"]]
    assert passage.smells[1].hedonic == "foul"


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("There was no smell of smoke in the house.", True),
        ("Die Blume hat gar keinen Geruch.", True),
        ("Cette fleur est sans odeur.", True),
        ("The gas is colourless and odourless.", True),
        ("Es roch dort nicht nach Rauch.", True),
        ("Das Holz ist ohne Geschmack und Geruch.", True),
        ("Das Kraut wird wegen seines Geruchs nicht gegessen.", False),
        ("He could not bear the smell of garlic.", False),
        ("Je n'aime pas l'odeur du tabac.", False),
        ("The flower has no unpleasant smell.", False),
        ("He did not speak, but the smell of smoke filled the house.", False),
    ],
)
def test_a_denied_smell_is_marked(analyst, text, negated):
    [passage] = analyst.read(text)
    assert [smell.negated for smell in passage.smells] == [negated]


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("de", "Er kaufte Schweinefleisch.", "pork"),
        ("de", "Ein feiner Rosenduft lag darüber.", "rose"),
        ("de", "Nehmet das Fleiſch.", "meat"),
        ("de", "Nehmet drei Aͤpfel.", "apple"),
        ("de", "Nehmet eine Zi-\ntrone.", "lemon"),
        ("de", "Er nahm Veilchenöl.", "violet"),
        ("en", "It was full of tobacco-\nsmoke.", "smoke"),
        ("nl", "Hij dronk rooden wyn.", "wine"),
        ("en", "They ate the iuyce of it.", "juice"),
        ("fr", "🌹 Il prit du cafe\u0301.", "coffee"),
        ("fr", "Il mange une pomme de terre.", "potato"),
        ("sl", "Prinesel je šopek vrtnic.", "rose"),
    ],
)
def test_compounds_inflections_and_old_spellings_link(analyst, language, text, label):
    assert label in labels(analyst, text, language)


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("en", "The sun rose over the hill.", "rose"),
        ("en", "Margaret rose and left.", "rose"),
        ("en", "The price of bread rose.", "rose"),
        ("en", "Rose Smith came in.", "rose"),
        ("en", "A drain pipe had burst.", "tobacco pipe"),
        ("en", "She swallowed it.", "swallow"),
        ("fr", "Il mange une pomme de terre.", "apple"),
        ("fr", "Feu le roi l'avait promis.", "fire"),
        ("fr", "Il brûlait du feu de l'amour.", "fire"),
        ("en", "He died in the flower of his youth.", "flower"),
        ("fr", "C'est un péché.", "peach"),
        ("de", "Sie musste weinen.", "wine"),
        ("de", "Es waren hundert.", "dog"),
        ("en", "The invention was the fruit of long and patient thought.", "fruit"),
        ("en", "He wiped the glass of the window with his sleeve.", "drinking glass"),
        ("fr", "Elle portait un chapeau rose et des gants blancs.", "rose"),
        ("it", "La zia Rosa non volle rispondere.", "rose"),
        ("de", "Das war die Frucht seiner Lügen.", "fruit"),
        ("sl", "Sedel je med očetom in materjo.", "honey"),
        ("nl", "Dat is dierlijk en gemakkelijk.", "corpse"),
    ],
)
def test_look_alikes_do_not_link(analyst, language, text, label):
    assert label not in labels(analyst, text, language)


def test_each_use_of_a_word_in_a_sentence_is_judged_by_itself(analyst):
    text = "She rose from her chair, went into the garden and picked a rose."
    [passage] = analyst.read(text, "en")
    roses = [m.start for m in passage.mentions if analyst.vocabulary[m.concept].label == "rose"]
    assert roses == [text.rindex("rose")]


def test_a_commonplace_word_is_a_mention_only_in_a_smell(analyst):
    assert analyst.read("The man carried the water into the house.", "en") == []
    assert "water" in labels(analyst, "The water had a foul smell.", "en")


@pytest.mark.parametrize(
    "text",
    [
        "Das Gerücht verbreitete sich rasch, und am Abend stand der Kaufmann vor Gericht.",
        "Er fühlte sich wohl und stand früh auf, um nach Griechenland zu reisen.",
        "De vogels vlogen hoog in de lucht, en de boer stond bij het hek te wachten.",
    ],
)
def test_plain_german_and_dutch_prose_has_no_smell(analyst, text):
    assert not any(passage.smells for passage in analyst.read(text))


@pytest.mark.parametrize("filler", ["and then they walked on ", "ᚠ;"])
def test_a_long_text_without_a_full_stop_is_read_to_its_end(analyst, filler):
    text = filler * 600 + " and there was a strong smell of smoke"
    last = analyst.read(text, "en")[-1]
    [(start, end)] = last.smells[-1].roles["Smell_Word"]
    assert text[last.start + start : last.start + end] == "smell"


@settings(max_examples=15)
@given(st.text(max_size=30), st.text(max_size=30))
def test_offsets_point_into_the_untouched_text(analyst, before, after):
    text = f"{before} , a smell of le-\nmons , {after}"
    found = [
        text[passage.start + mention.start : passage.start + mention.end]
        for passage in analyst.read(text, "en")
        for mention in passage.mentions
    ]
    assert "le-\nmons" in found


def test_read_prints_a_line_for_each_row_and_names_an_unsupported_language(smellkg, tmp_path):
    rows = [
        {"text": "It was late. The cellar smelled of herring.", "lang": "en"},
        {"text": ""},
        {"text": "La cocina de la abuela siempre olía a pan recién hecho y a hierbas del huerto."},
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = smellkg("read", tmp_path / "rows.jsonl", "--json", fails=True)
    first, empty, spanish = map(json.loads, result.stdout.splitlines())
    assert first["frames"][0]["Smell_Word"] == [[24, 31]]
    herring = first["mentions"][-1]
    assert (herring["start"], herring["label"], herring["broader"][0]) == (35, "herring", "fish")
    assert empty["frames"] == empty["mentions"] == spanish["frames"] == []
    assert "row 3: its language, 'es', is not one of" in result.stderr
