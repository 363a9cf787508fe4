"""A written-out collection, partly in Odeuropa's form, and what the 15 questions find in it."""

from dataclasses import replace
from importlib.resources import files

from smellkg import Collection
from smellkg.curation.applying import parts_of
from smellkg.graph.queries import CSV, Formats, rows
from smellkg.namespaces import PREFIXES
from smellkg.records import Picture, Sighting
from tests.written import NOSE, iri, measured, passage, smell_of, store

QUESTIONS = {
    path.name[3:-3]: path.read_text("utf-8") for path in (files("web") / "examples").iterdir()
}
ROLES = {"Smell_Word": "scent", "Smell_Source": "roses and incense", "Location": "in the church"}

# As Odeuropa has it: a document refers to its passages' smells too, and may have two titles and
# two dates; tone is an assigned quality; a region is its own annotation.
ODEUROPA = f"""
PREFIX : <http://data.odeuropa.eu/test/>
PREFIX vdi: <http://data.odeuropa.eu/vocabulary/vdi-hedonic/>
:book a crm:E33_Linguistic_Object ; rdfs:label "Knjiga"@sl, "Zbirka"@sl ; schema:inLanguage "sl" ;
    schema:dateCreated :day, :year ; crm:P165_incorporates :p1, :p2 ; crm:P67_refers_to :e1, :e2 .
:day a time:TemporalEntity ; time:hasBeginning "1641-07-05"^^xsd:date .
:year a time:TemporalEntity ; time:hasBeginning "1642"^^xsd:gYear .
:p1 a crm:E33_Linguistic_Object ; rdf:value "Lepo diši limona ."@sl ; crm:P67_refers_to :s1, :e1 .
:e1 a od:L12_Smell_Emission ; od:F1_generated :s1 ; od:F3_had_source olf:335, olf:138, olf:269 .
:s1 a od:L11_Smell .
:q1 a crm:E13_Attribute_Assignment ; rdfs:label "Lepo"@sl ;
    crm:P140_assigned_attribute_to :s1 ; crm:P141_assigned vdi:29p .
:p2 a crm:E33_Linguistic_Object ; rdf:value "Riba smrdi ."@sl ; crm:P67_refers_to :s2, :e2 .
:e2 a od:L12_Smell_Emission ; od:F1_generated :s2 ; od:F3_had_source <{iri("fish")}> ;
    crm:P7_took_place_at :cerkev .
:cerkev a crm:E53_Place ; crm:P137_exemplifies <{iri("church")}> .
:s2 a od:L11_Smell .
:q2 crm:P140_assigned_attribute_to :s2 ; crm:P141_assigned vdi:29n .
:q3 crm:P140_assigned_attribute_to :s2 ; crm:P141_assigned vdi:29n .
:print a crm:E36_Visual_Item ; rdfs:label "Citroenen"@nl ; schema:dateCreated :year ;
    crm:P138_represents olf:335, olf:269 ; crm:P67_refers_to :e3 ;
    ma:hasFragment <http://data.odeuropa.eu/test/print#xywh=1,2,3,4> .
:e3 a od:L12_Smell_Emission ; od:F1_generated :s3 ; od:F3_had_source olf:335, olf:269 .
<http://data.odeuropa.eu/test/print#xywh=1,2,3,4> a oa:Annotation, ma:MediaFragment ;
    rdf:value 0.75 ; oa:hasBody olf:335 ;
    oa:hasTarget <http://data.odeuropa.eu/test/print#xywh=1,2,3,4> .
olf:335 a skos:Concept ; skos:prefLabel "lemon"@en, "lemons"@en .
"""

# Without the columns that hold IRIs.
ANSWERS = {
    "three-kinds": [["lemon"]],
    "sources": [["lemon", 5], ["incense", 3], ["rose", 3], ["fish", 2], ["dog", 1]],
    "citrus-passages": [
        ["Lepo diši limona .", "Knjiga"],
        ["A sweet smell of lemon.", "A diary"],
        ["Une odeur\fde citron.", "lettre.file"],
    ],
    "flower-words": [["faint", "en", 1], ["lepo", "sl", 1]],
    "incense-by-century": [["1600s", 1, 1], ["1700s", 1, 0]],
    "foul-sources": [["fish", 2]],
    "with-roses": [["incense", 2], ["lemon", 1]],
    "places": [["church", 2, 3]],
    "fruit-in-pictures": [["lemon", "Still life", 0.87], ["lemon", "Citroenen", 0.75]],
    "painted-and-written": [["lemon", 2, 2], ["dog", 1, 0], ["incense", 1, 1]],
    "denied": [["smoke", "A faint smell of smoke."]],
    "reviewed": [["dog"], ["odeur"]],
    "predictions": [
        *[["enose", "liking", "dislike", "", 0.9, 0.5]] * 2,
        *[["enose", "liking", "like", "", 0.9, 0.5]] * 3,
        ["enose", "liking", 3, "", 0.1, 0.2],
        ["enose", "substance", "lemon", 0.8, 0.9, 0.5],
    ],
    "liking": [["fish", 2, 0.25, 0.5], ["lemon", 1, 1, 1], ["lemon", 1, 4.5, ""]],
    "measured-then-and-now": [["fish", 0, 2, 2], ["lemon", 2, 0, 0]],
}


def build(folder):
    made = Collection.create(folder / "collection")
    diary = [
        smell_of("lemon", "sweet", hedonic="pleasant"),
        smell_of("fish", "rank", 100, hedonic="foul"),
        smell_of("smoke", start=200, negated=True),
        smell_of("rose", start=300),
        passage("She bought an orange.", "en", {"orange": "orange"}, start=400),
    ]
    store(made, "diary", "text", diary, title="A diary", author="Anon", date="c. 1625-30")
    named = {"roses": "rose", "incense": "incense", "church": "church"}
    vespers = [passage("A scent of roses and incense in the church.", "en", named, ROLES)]
    store(made, "vespers", "text", vespers, date="1750", place="Rome", facets={"genre": "letter"})
    roles = {"Smell_Word": "odeur", "Smell_Source": "citron"}
    store(
        made, "lettre", "text", [passage("Une odeur\fde citron.", "fr", {"citron": "lemon"}, roles)]
    )
    sightings = Sighting(iri("lemon"), 0.87, (2, 3, 40, 15)), Sighting(iri("dog"), 0.7, None)
    store(made, "still", "picture", [Picture(200, 150, sightings)], title="Still life", date="1650")
    made.corrections.make("still", key_of(made, "still", 1), "confirm")
    made.corrections.make("lettre", key_of(made, "lettre", 0), "confirm")
    made.attach(_observations(made))
    declared = "".join(f"PREFIX {prefix}: <{start}>\n" for prefix, start in PREFIXES.items())
    (folder / "odeuropa.ttl").write_text(declared + ODEUROPA, "utf-8")
    assert made.add(folder / "odeuropa.ttl").added == 1
    return made


def key_of(collection, item, number):
    return list(parts_of(collection.item(item)[1][0]))[number]


def assert_answer(collection, name):
    """Returns the answer, having compared it with the one that is written out above."""
    answer = collection.sparql(QUESTIONS[name], Formats(CSV))
    whole = rows(answer.content)[1:]
    assert len(set(map(tuple, whole))) == len(whole)
    found = [[_value(cell) for cell in row if not cell.startswith("http")] for row in whole]
    expected = ANSWERS[name]
    if name == "predictions":  # in the order of their digests
        found, expected = (sorted(each, key=str) for each in (found, expected))
    assert found == expected
    return answer


def _value(cell):
    try:
        number = round(float(cell), 4)
    except ValueError:
        return cell
    return int(number) if number.is_integer() else number


def _observations(collection):
    yield measured("lemon", probabilities={"lemon": 0.8, "lime": 0.2}, time="2024-05-01")
    trials = [
        ("fish", "Ann", "dislike", "dislike"),
        ("fish", "Ann", "dislike", "dislike"),
        ("fish", "Bo", "dislike", "like"),
        ("fish", "Bo", "like", "like"),
        ("lemon", "Ann", "like", "like"),
    ]
    for number, (label, name, reported, predicted) in enumerate(trials):
        about = {"participant": collection.pseudonym(name), "reported": reported}
        yield measured(label, f"t{number}", "liking", predicted, **about)
    poor = replace(NOSE, name="ratings", metric="r2", score=0.1, interval=(0.0, 0.3), baseline=0.2)
    about = {"participant": collection.pseudonym("Bo"), "reported": 4.5, "simulated": True}
    yield measured("lemon", "rated", "liking", 3.0, poor, **about)
