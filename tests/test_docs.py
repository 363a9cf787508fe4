import re
from pathlib import Path

import click
import pytest

from smellkg.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("detectors/weights/*/*.md")]


def commands(group=main, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield pytest.param(prefix + name, command, id=prefix + name)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_is_in_the_manual_and_has_an_example(name, command):
    assert any(f"smellkg {name}" in page.read_text("utf-8") for page in PAGES)
    assert f"smellkg {name}" in command.help


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
