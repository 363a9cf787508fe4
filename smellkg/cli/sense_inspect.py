"""`smellkg sense inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from smellkg.cli.options import json_option, print_json, print_message
from smellkg.cli.sense_options import OUTPUT, PATH, file_options, finish, print_table
from smellkg.errors import SmellKGError

if TYPE_CHECKING:
    from sensing.inspection import Summary

_MOST_LINES = 40


@click.command()
@click.argument("path", metavar="FILE|FOLDER", type=PATH)
@click.option(
    "--kind", metavar="KIND", help="enose, spectra or eeg.  [default: told from the file]"
)
@click.option("--plot", type=OUTPUT, metavar="FILE.png", help="Also draw the file's curves.")
@click.option("-o", "--output", type=OUTPUT, help="Write a folder's manifest to this file.")
@file_options
@json_option
def inspect(
    path: Path,
    kind: str | None,
    plot: Path | None,
    output: Path | None,
    settings: dict[str, str],
    as_json: bool,
) -> None:
    """Summarise a recording and its faults, or draft the manifest of a folder.

    \b
    Examples:
      smellkg sense inspect lemon_01.nos --plot lemon.png
      smellkg sense inspect recordings/ -o recordings/manifest.csv
    """
    from dataclasses import asdict

    from sensing import inspection
    from sensing.instruments import parse_kind

    instrument = parse_kind(kind)[0] if kind else inspection.guess_instrument(path)
    if path.is_dir():
        if output and output.exists():
            raise SmellKGError(f"{output}: exists already, and a draft would replace your labels")
        text, problems = inspection.draft_manifest(
            path, instrument, output.parent if output else path, settings
        )
        if output:
            output.write_text(text, encoding="utf-8-sig")  # the mark tells Excel the encoding
            print_message(f"Wrote {output}. Check its labels, and add columns such as the day.")
        else:
            click.echo(text.rstrip())
        finish([], problems)
        return
    recordings = inspection.read_file(path, instrument, settings)
    summary = inspection.summarise(recordings, instrument)
    if as_json:
        print_json(asdict(summary))
    else:
        _print_summary(summary)
    if plot:
        from sensing import plots

        plots.save(plots.recordings_figure(recordings, instrument), plot)


def _print_summary(summary: "Summary") -> None:
    click.echo(f"{summary.file}: {summary.kind}, {summary.shape}")
    for name, values in list(summary.about.items())[:_MOST_LINES]:
        click.echo(f"{name}: {values}")
    if summary.channels:
        rows = [
            [
                c.name,
                c.sketch,
                *("" if v is None else f"{v:.5g}" for v in (c.least, c.median, c.most)),
            ]
            for c in summary.channels
        ]
        click.echo("")
        print_table([["", "", "min", "median", "max"], *rows], text_columns=2)
    faults = [f"  {fault}" for fault in summary.faults[:_MOST_LINES]]
    more = [f"  and {len(summary.faults) - _MOST_LINES} more"] * (len(summary.faults) > _MOST_LINES)
    click.echo("\n".join(["", "Faults:" if faults else "No faults found.", *faults, *more]))
