"""`smellkg musti`: batch matching of texts and pictures."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smellkg import Analyst, matching, related
from smellkg.cli.options import Problems, json_option, print_json, print_message, with_analyst
from smellkg.errors import SmellKGError
from smellkg.progress import progress

if TYPE_CHECKING:
    from smellkg.musti.scoring import Scores

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)

images_option = click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The pictures' folder. One that is not there is downloaded, if its pair has a URL.",
)
boxes_option = click.option(
    "--boxes", type=FILE, help="COCO annotations to take in place of the pictures."
)
method_option = click.option(
    "--method",
    help="evidence (the default), shao, resnet-bert, resnet-bert-focal, or your module:Class.",
)


@click.group()
def musti() -> None:
    """Predict, score and fit MUSTI-style pairs of a text and a picture.

    Example: smellkg musti predict test.json --images pictures/ -o run.json
    """


@musti.command()
@click.argument("pairs", type=FILE)
@click.option("-o", "--output", type=NEW_FILE, required=True, help="The JSON file to write.")
@images_option
@boxes_option
@method_option
@click.option("--model", type=FILE, help="A matcher from `musti fit`.")
@with_analyst
def predict(
    analyst: Analyst,
    pairs: Path,
    output: Path,
    images: Path | None,
    boxes: Path | None,
    method: str | None,
    model: Path | None,
) -> None:
    """Fill in both labels of every pair. An interrupted run resumes when it is run again.

    Example: smellkg musti predict test.json --images pictures/ -o run.json
    """
    from smellkg.musti.batch import Batch, file_record
    from smellkg.musti.methods import load_matcher
    from smellkg.musti.pairs import write_answers

    _refuse_to_overwrite(output, pairs, boxes, model)
    matcher, method = load_matcher(method, model)
    batch = Batch(pairs, analyst, images, boxes)
    with Problems() as problems:
        examples = list(problems.sift(batch.examples()))
        if not examples and output.exists():
            raise SmellKGError(f"{pairs}: no pair could be answered, so {output} is kept")
        answers = {e.id: matcher.predict(e) for e in progress(examples, "Matching", "pair")}
        run = {"method": method, "matcher": model and file_record(model)} | batch.record()
        write_answers(
            batch.file, answers, run | {"calibration": matching.CALIBRATION._asdict()}, output
        )
        yes = sum(answer.match for answer in answers.values())
        unanswered = len(batch.file.pairs) - len(answers)
        left = f", {unanswered} without an answer" if unanswered else ""
        print_message(f"Wrote {output}: {yes} YES, {len(answers) - yes} NO{left}.")


@musti.command()
@click.argument("gold", type=FILE)
@click.argument("predicted", type=FILE)
@click.option("--against", type=FILE, help="Another run, to test the difference from.")
@click.option("--report", type=NEW_FILE, help="Write the errors to this HTML file.")
@images_option
@json_option
def score(
    gold: Path,
    predicted: Path,
    against: Path | None,
    report: Path | None,
    images: Path | None,
    as_json: bool,
) -> None:
    """Score a run on both subtasks, by language and overall.

    Example: smellkg musti score gold.json run.json --report errors.html --images pictures/
    """
    from smellkg.musti import scoring
    from smellkg.musti.pairs import RUN, read_pairs
    from smellkg.musti.report import write_report

    truth, run = read_pairs(gold), read_pairs(predicted)
    if RUN in truth.document and RUN not in run.document:
        print_message(
            f"{gold} was written by `musti predict`. Is it the gold file, as it should be?"
        )
    answers = scoring.answers_to(truth, run)
    scores, differences = scoring.score(truth.pairs, answers), {}
    if against:
        others = scoring.answers_to(truth, read_pairs(against))
        differences = scoring.compare(truth.pairs, answers, others)
    if report:
        _refuse_to_overwrite(report, gold, predicted, against)
        write_report(predicted.name, truth.pairs, answers, scores, images, report)
    if as_json:
        compared = {"difference": {k: asdict(d) for k, d in differences.items()}} if against else {}
        print_json({"macro_f1": scores.overall.subtask1.f1} | asdict(scores) | compared)
        return
    _print_scores(scores)
    for subtask, difference in differences.items():
        low, high = difference.interval
        click.echo(
            f"Subtask {subtask[-1]}, F1 against {against}: {difference.f1:+.3f} "
            f"({low:+.3f} to {high:+.3f}), p = {difference.p:.2g}"
        )


@musti.command()
@click.argument("pairs", type=FILE)
@click.option("-o", "--output", type=NEW_FILE, required=True, help="The matcher file to write.")
@images_option
@boxes_option
@method_option
@click.option(
    "--cross-validate", is_flag=True, help="Also score the method on held-out texts and pictures."
)
@with_analyst
def fit(
    analyst: Analyst,
    pairs: Path,
    output: Path,
    images: Path | None,
    boxes: Path | None,
    method: str | None,
    cross_validate: bool,
) -> None:
    """Fit a matcher to labelled pairs. With -c, that collection gains the related smells found.

    Example: smellkg musti fit train.json --images pictures/ -o mine.matcher
    """
    from smellkg.musti import folds, methods, scoring
    from smellkg.musti.batch import Batch

    _refuse_to_overwrite(output, pairs, boxes)
    method = method or methods.DEFAULT
    matcher = methods.method_named(method)()
    batch = Batch(pairs, analyst, images, boxes)
    labels = batch.file.answers()
    with Problems() as problems:
        examples = list(problems.sift(batch.examples()))
        answers = [labels[example.id] for example in examples]
        if len({answer.match for answer in answers}) < 2:
            raise SmellKGError(f"{pairs}: fitting needs usable pairs of both YES and NO")
        matcher.fit(examples, answers)
        methods.save_matcher(matcher, method, batch.record(), output)
        print_message(f"Wrote {output}: {method}, fitted to {len(examples)} pairs.")
        context = click.get_current_context()
        if context.get_parameter_source("folder") == click.core.ParameterSource.COMMANDLINE:
            folder, links = context.params["folder"], matcher.links()
            related.store_learnt(folder, links, f"learnt from {pairs.name} by the {method} method")
            print_message(f"Stored {len(links)} links between smells in {folder}.")
        if cross_validate:
            held_out = folds.cross_validate(type(matcher), examples, answers)
            _print_scores(
                scoring.score([p for p in batch.file.pairs if p.id in held_out], held_out)
            )


def _refuse_to_overwrite(output: Path, *inputs: Path | None) -> None:
    if output.exists() and any(path and output.samefile(path) for path in inputs):
        raise SmellKGError(f"{output} is an input, and would be lost; write to another file")


def _print_scores(scores: "Scores") -> None:
    from tabulate import tabulate

    from smellkg.musti.scoring import FEW_GROUPS, table

    click.echo(tabulate(table(scores), "firstrow", disable_numparse=True))
    if (groups := min(each.groups for each in scores.languages.values())) < FEW_GROUPS:
        print_message(
            f"Some intervals rest on only {groups} pictures or texts, and are too narrow."
        )
