import re
import shlex
from itertools import takewhile
from pathlib import Path

import click
import pytest

from smellkg.cli import main

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL, *ROOT.glob("detectors/weights/*/*.md")]


def commands(command=main, name="smellkg"):
    yield pytest.param(name, command, id=name)
    for part, each in getattr(command, "commands", {}).items():
        yield from commands(each, f"{name} {part}")


def examples(text):
    """The arguments of each line that runs smellkg, as far as a redirection or a comment."""
    for line in re.findall(r"^\s*(?:Example: )?smellkg (.*)", text.replace("\\\n", " "), re.M):
        yield list(
            takewhile(lambda word: word not in ("|", ">", "&&"), shlex.split(line, comments=True))
        )


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def links(page):
    """The file and the anchor of each link or picture within the project."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """Its headings, as GitHub spells them in an address."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture
def parse(monkeypatch):
    """Gives the command that the arguments would run, or raises. Their files need not exist."""
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: Path(value))

    def parse(arguments):
        command = main
        while isinstance(command, click.Group):
            command, arguments = command.commands[arguments[0]], arguments[1:]
        return command.make_context(command.name, arguments).command

    return parse


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_is_in_the_manual_and_has_an_example_that_parses(name, command, parse):
    assert any(name in page.read_text("utf-8") for page in PAGES)
    shown = [parse(arguments) for arguments in examples(command.help)]
    assert shown if isinstance(command, click.Group) else command in shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_commands_parse(page, parse):
    for block in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S):
        for arguments in examples(block):
            parse(arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), path.name


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) <= {path for path, _ in links(ROOT / "README.md")}
