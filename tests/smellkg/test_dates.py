import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smellkg.dates import years

DATES = {
    (1625, 1625): "1625|c. 1625|c1625|[1625?]|after 1625|MDCXXV|M. DC. XXV.|1625 (printed 1900)",
    (1889, 1889): "1889-06|1889-06-12|12.6.1889|06/12/1889|18890612|1889-06-12T10:30:00.123+0100"
    "|July-August 1889, Paris|12 mai 1889|undated (1889)|1889/06/12|12 c. 1889|1889.0",
    (1625, 1630): "c. 1625-30|1625–1630|1625/30|between 1625 and 1630|1625-01-01/1630-12-31",
    (1625, 1627): "1625-7|1625, reworked 1627",
    (1598, 1600): "1598-00|1598-1600",
    (1650, 1659): "1650s|late 1650’s|165X|165-|[165-?]|1650er Jahre|années 1650|jaren 1650",
    (1650, 1669): "1650s-1660s|1650-60s",
    (1700, 1799): "18thC|18th century|late 18th c.|C18|17XX|17--|17..|1700s|eighteenth-century"
    "|18. Jh.|2. Hälfte des 18. Jahrhunderts|XVIIIe siècle|XVIIIᵉ s.|dix-huitième siècle|XVIIIe"
    "|sec. XVIII|XVIII secolo|Settecento|fine del '700|18de eeuw|achttiende eeuw|18. stoletje"
    "|konec 18. st.|1st half of the 18th century|2nd half 18th century",
    (1600, 1799): "17th-18th century|17./18. Jh.|secc. XVII-XVIII|late 17th or early 18th century",
    (1500, 1599): "15XX|15xx|15uu",
    (950, 1050): "950-1050",
    (-500, -450): "500-450 BC|ca. 500–450 B.C.E.|500-450 v. Chr.",
    (-2400, -2400): "2400 BCE",
    (-499, -400): "5th century BC|Ve siècle av. J.-C.",
    (-27, 14): "27 BC - AD 14",
    None: "|n.d.|s.d.|nan|unknown|12|123456|9999|0000|mid|Saint-Rémy",
}


@pytest.mark.parametrize(
    ("typed", "span"), [(typed, span) for span, all_ in DATES.items() for typed in all_.split("|")]
)
def test_a_catalogued_date_gives_its_years(typed, span):
    assert years(typed) == span


@given(st.dates().filter(lambda date: 1000 <= date.year <= 2100))
def test_a_day_lies_in_its_year(date):
    for spelling in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %B %Y", "%b %d, %Y"):
        assert years(date.strftime(spelling)) == (date.year, date.year)


@given(st.text("0123456789-/ .xivcms?(b") | st.text())
def test_any_text_gives_an_ordered_range_or_none(typed):
    span = years(typed)
    assert span is None or span[0] <= span[1]


def test_every_date_in_the_public_catalogues_is_read(shared_data):
    tables = [*shared_data.glob("texts/books/*.csv"), *shared_data.glob("pictures/**/*.csv")]
    dates = {
        row.get("date") or row.get("year") or ""
        for table in tables
        for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines())
    }
    dates = {date for date in dates if re.search(r"\d", date)}
    assert len(dates) > 100
    for date in dates:
        first, last = years(date)
        assert 1200 <= first <= last <= 2025, date
        if year := re.search(r"\d{4}", date):
            assert first <= int(year[0]) <= last, date
