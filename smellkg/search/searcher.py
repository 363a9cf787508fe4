"""Every question that the search tables answer, each from one state of the database."""

from collections.abc import Callable, Mapping

from smellkg.records import LIKING, Observation
from smellkg.related import Link
from smellkg.search import portraits, query, resemblance
from smellkg.search.index import Column, current_index
from smellkg.search.liking import Liking, liking
from smellkg.search.results import Hit, Page, Results
from smellkg.search.selection import Selection
from smellkg.search.suggestions import Suggestion, suggestions
from smellkg.storage.database import Database
from smellkg.vocabulary import Vocabulary

Filters = Mapping[str, str]


class Searcher:
    def __init__(self, database: Database, vocabulary: Vocabulary) -> None:
        self.database, self.vocabulary = database, vocabulary

    def search(
        self,
        words: str,
        filters: Filters,
        page: Page,
        related: Callable[[str], list[Link]],
    ) -> Results:
        with current_index(self.database) as index:
            selection = Selection(self.database, index, self.vocabulary, words, filters, related)
            return query.results(selection, page)

    def by_look(self, encoder: str, vector: Column, filters: Filters, page: Page) -> Results:
        with current_index(self.database) as index:
            selection = Selection(self.database, index, self.vocabulary, "", filters)
            return query.results(selection, page, resemblance.by_look(selection, encoder, vector))

    def by_meaning(self, vector: Column, filters: Filters, page: Page) -> Results:
        with current_index(self.database) as index:
            selection = Selection(self.database, index, self.vocabulary, "", filters)
            return query.results(selection, page, resemblance.by_meaning(selection, vector))

    def best(self, iri: str, kind: str, limit: int, **filters: str) -> list[Hit]:
        """A concept's best findings of one kind, without the cost of counting facets."""
        with current_index(self.database) as index:
            filters["kind"] = kind
            selection = Selection(self.database, index, self.vocabulary, iri, filters)
            return query.hits(selection, Page(limit))

    def suggestions(self, typed: str, limit: int = 8) -> list[Suggestion]:
        return suggestions(self.vocabulary, self.evidence_counts(), typed, limit)

    def evidence_counts(self) -> dict[str, dict[str, int]]:
        """For each concept's IRI, how many findings of each kind do more than mention it."""
        with current_index(self.database) as index:
            return portraits.evidence_counts(index)

    def portrait(self, iri: str, filters: Filters | None = None) -> portraits.Portrait:
        """Filters such as {"century": "1700s"} give the portraits to compare."""
        with current_index(self.database) as index:
            return portraits.portrait(self.database, index, self.vocabulary, iri, filters or {})

    def liking(self, iri: str) -> list[Liking]:
        hits = self.best(iri, "observation", 10**9, property=LIKING)
        return liking(hit.finding for hit in hits if isinstance(hit.finding, Observation))

    def passages_without_meaning(self) -> int:
        """How many passages a search by meaning cannot find until they are embedded."""
        with current_index(self.database) as index:
            embedded: int = self.database.value("SELECT count(*) FROM meanings")
            return int(index.having("kind", "text").sum()) - embedded
