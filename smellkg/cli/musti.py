"""`smellkg musti`: batch matching of texts and pictures."""

import click


@click.group()
def musti() -> None:
    """Predict, score and fit MUSTI-style pairs of a text and a picture."""
