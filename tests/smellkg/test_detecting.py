import json
import shutil
from importlib.resources import files

from PIL import ExifTags, Image

from detectors.pictures.boxes import Box, overlaps
from smellkg import Collection
from smellkg.sources import Source

FLOWER = files("sklearn") / "datasets/images/flower.jpg"


def detected(smellkg, *arguments):
    lines = smellkg("detect", *arguments, "--json").stdout.splitlines()
    return [json.loads(line)["objects"] for line in lines]


def test_things_are_named_and_located(smellkg, photographs):
    coffee, cat, flower = detected(smellkg, photographs["coffee"], photographs["cat"], FLOWER)
    assert {"coffee", "cup"} <= {each["label"] for each in coffee}
    assert (cat[0]["label"], cat[0]["broader"]) == ("cat", ["mammal", "animal"])
    located = next(each for each in flower if each["box"])
    assert "flower" in (located["label"], *located["broader"])
    assert overlaps(Box.from_pixels(located["box"], 1, 1), Box(170, 85, 445, 360)).item() > 0.5


def test_a_plain_portrait_and_a_blank_page_yield_nothing(smellkg, tmp_path):
    Image.open(files("skimage") / "data/astronaut.png").crop((130, 0, 330, 250)).save(
        tmp_path / "portrait.png"
    )
    Image.new("RGB", (300, 2), "white").save(tmp_path / "blank.png")
    assert detected(smellkg, tmp_path) == [[], []]


def test_a_score_of_zero_keeps_every_candidate(smellkg, photographs):
    [objects] = detected(smellkg, photographs["cat"], "--min-score", 0)
    named = {label for each in objects for label in (each["label"], *each["broader"])}
    assert {"lemon", "smoke", "fruit", "smoking", "holding the nose"} <= named


def test_boxes_fit_a_large_rotated_photo_as_it_is_displayed(analyst, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = Image.open(FLOWER).resize((3000, 2000))
    large.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif, quality=95)

    def boxes(path):
        picture = analyst.detect(path)
        found = [each.box for each in picture.sightings if each.box]
        return [Box.from_pixels(box, picture.width, picture.height) for box in found]

    assert overlaps(boxes(tmp_path / "turned.jpg"), boxes(FLOWER)).max() > 0.8


def test_drawings_of_two_files_with_one_name_are_both_kept(smellkg, photographs, tmp_path):
    for name, path in photographs.items():
        (tmp_path / "in" / name).mkdir(parents=True)
        shutil.copy(path, tmp_path / "in" / name / "Früchte (1).PNG")
    smellkg("detect", tmp_path / "in", "--draw", tmp_path / "out")
    sizes = {Image.open(path).size for path in (tmp_path / "out").glob("Früchte (1)*.jpg")}
    assert sizes == {Image.open(path).size for path in photographs.values()}


def test_an_owners_concept_is_seen_without_training(tmp_path):
    (tmp_path / "own.csv").write_text("label,depiction\nrocket,a rocket on its launch pad\n")
    collection = Collection.create(tmp_path / "collection")
    collection.add_concepts(tmp_path / "own.csv")
    picture = collection.analyst.detect(files("skimage") / "data/rocket.jpg")
    assert collection.vocabulary[picture.sightings[0].concept].label == "rocket"


def test_one_animal_is_not_also_taken_for_its_neighbours(smellkg, photographs):
    [objects] = detected(smellkg, photographs["cat"])
    assert {each["label"] for each in objects} == {"cat"}


def test_things_are_located_without_the_detectors_help(analyst, tmp_path):
    page = Image.new("RGB", (900, 600), "white")
    page.paste(Image.open(FLOWER).crop((150, 65, 465, 380)).resize((240, 240)), (600, 300))
    found = analyst.viewer.recogniser.recognise(page, []).detections
    best = max((each for each in found if each.box), key=lambda each: each.score)
    assert overlaps(best.box, Box.from_pixels((615, 315, 210, 210), *page.size)).item() > 0.5


def test_a_batch_keeps_its_order_and_results_around_a_damaged_file(analyst, photographs, tmp_path):
    (tmp_path / "damaged.jpg").write_text("<html>")
    paths = [photographs["cat"], tmp_path / "damaged.jpg", photographs["coffee"], FLOWER]
    cat, damaged, coffee, flower = analyst.viewer.view_files(map(Source.of, paths))
    assert "damaged.jpg" in damaged.message
    assert [each.source.path.name for each in (cat, coffee, flower)] == [
        path.name for path in (paths[0], *paths[2:])
    ]
    assert coffee.picture == analyst.detect(photographs["coffee"])
