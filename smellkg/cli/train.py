"""`smellkg train`: the tagger and the detector, on a user's annotations."""

from pathlib import Path

import click

from detectors.text.settings import MULTILINGUAL_BERT
from smellkg.cli.options import print_message

output_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the model. An interrupted run goes on from its checkpoint there.",
)


@click.group()
def train() -> None:
    """Train the tagger or the detector on your own annotations.

    Example: smellkg train tagger frames.jsonl -o my-tagger
    """


@train.command()
@click.argument("annotations", nargs=-1, required=True, type=click.Path(path_type=Path))
@output_option
@click.option("--base", default=MULTILINGUAL_BERT, show_default=True, help="Hub name or folder.")
@click.option("--epochs", default=6, type=click.IntRange(1), show_default=True)
def tagger(annotations: tuple[Path, ...], output: Path, base: str, epochs: int) -> None:
    """Fine-tune the smell tagger on JSON Lines of {"text", "frames"}.

    Example: smellkg train tagger frames.jsonl -o my-tagger
    """
    from detectors.text.annotations import read_annotations

    annotated = [example for path in annotations for example in read_annotations(path)]

    from detectors.text.training import train_tagger

    train_tagger(annotated, output, base=base, epochs=epochs)
    print_message(f"Saved. Use it with --tagger {output}")


@train.command()
@click.argument("annotations", nargs=-1, required=True, type=click.Path(path_type=Path))
@output_option
@click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of a COCO file's pictures, if they are not beside it.",
)
@click.option(
    "--size",
    default=512,
    type=click.IntRange(128, 2048),
    show_default=True,
    help="The longer side, in pixels, that pictures are scaled to.",
)
@click.option("--epochs", default=50, type=click.IntRange(1), show_default=True)
def detector(
    annotations: tuple[Path, ...], output: Path, images: Path | None, size: int, epochs: int
) -> None:
    """Train YOLOv5 on COCO files or a YOLO data.yaml. Pictures of a `test` split are left out.

    Example: smellkg train detector annotations.json -o my-detector
    """
    from detectors.pictures.annotations import read_boxes

    pictures = [picture for path in annotations for picture in read_boxes(path, images)]

    from detectors.pictures.training import train_detector

    train_detector([p for p in pictures if p.split != "test"], output, size=size, epochs=epochs)
    print_message(f"Saved. Use it with --detector {output}")
