"""How a finding is credited and cited."""

from smellkg.records import Finding, Item, Observation, Passage
from web import current
from web.addresses import permalink
from web.display.passages import plain
from web.display.wording import instrument, value

LONGEST_QUOTATION = 200


def byline(item: Item) -> str:
    about = item.description
    return ", ".join(filter(None, (about.author, about.place, about.date)))


def rights(item: Item) -> str:
    """Those who find a work on a published site must not take silence for permission."""
    is_asked = current.site().published and item.kind != "observation"
    return item.description.rights or ("Rights not stated" if is_asked else "")


def credit_line(item: Item, finding: Finding | None) -> str:
    page = isinstance(finding, Passage) and finding.page and f"page {finding.page}"
    parts = (byline(item), page or "", rights(item), item.imported_from and "imported")
    return " · ".join(filter(None, parts))


def citation(item: Item, finding: Finding | None = None) -> str:
    """Author, Title (Place, date), p. 12: “The words.” Rights. Permalink"""
    about = item.description
    work = ", ".join(filter(None, (about.author, item.title)))
    if imprint := ", ".join(filter(None, (about.place, about.date))):
        work += f" ({imprint})"
    match finding:
        case Passage(page=page, text=text):
            work += f", p. {page}" if page else ""
            work += f": “{_shortened(plain(text).strip())}”"
        case Observation(procedure=model):
            simulated = "simulated " * finding.simulated
            work += f": {simulated}{instrument(finding.instrument)} recording, {finding.observed}"
            work += f" predicted as {value(finding.result)} by {model.name} {model.version}"
    sentences = filter(None, (work, about.rights, "SmellKG"))
    stopped = (each if each.endswith((".", "”")) else f"{each}." for each in sentences)
    return " ".join([*stopped, permalink(item, finding)])


def _shortened(text: str) -> str:
    return (
        text
        if len(text) <= LONGEST_QUOTATION
        else text[:LONGEST_QUOTATION].rsplit(" ", 1)[0] + " …"
    )
