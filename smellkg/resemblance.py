"""Finds pictures by their look, from the embeddings that were stored when they were added."""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from smellkg.database import Database
from smellkg.errors import SmellKGError
from smellkg.search import Hit, Results

ROWS_AT_ONCE = 4096


def nearest_pictures(
    database: Database, encoder: str, vector: NDArray[np.float32], limit: int, offset: int
) -> Results:
    """Only pictures that `encoder` embedded are compared: another's vectors mean other things."""
    ids: list[int] = []
    similarities: list[float] = []
    with database.transaction():
        rows = database.rows(
            """SELECT findings.id, vector FROM embeddings JOIN findings USING (item)
            WHERE encoder = ?""",
            encoder,
        )
        while chunk := list(islice(rows, ROWS_AT_ONCE)):
            stored = np.frombuffer(b"".join(blob for _, blob in chunk), "<f2")
            similarities += (stored.reshape(len(chunk), -1).astype("f4") @ vector).tolist()
            ids += [finding for finding, _ in chunk]
        if not ids and (others := database.column("SELECT DISTINCT encoder FROM embeddings")):
            raise SmellKGError(f"the pictures were added with the encoder {others[0]}; use that")
        best = np.argsort(similarities)[::-1][offset : offset + limit]
        hits = [Hit(*database.finding(ids[i]), round(similarities[i], 4)) for i in best]
    return Results(len(ids), hits, [], frozenset(), {})
