"""The main journeys in a real browser, on the real server, with an accessibility check."""

import pytest

from benchmarks.serving import served

sync_api = pytest.importorskip("playwright.sync_api")
Axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe
expect = sync_api.expect

PAGES = [
    *("", "search?q=lemon", "search?mode=look", "concept/lemon", "concept/coffee", "compare/musk"),
    *("item/diary", "item/still", "item/far", "match", "curate", "lists", "api", "nowhere"),
]


@pytest.fixture(scope="module")
def address(lasting_museum):
    with served(lasting_museum.folder) as site:
        yield site.address


@pytest.fixture
def page(browser, address):
    """Fails if a script errs, the content policy is broken, or another host is asked."""
    expect.set_options(timeout=30_000)
    with browser.new_context(
        base_url=address, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page, complaints, requested = context.new_page(), [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda request: requested.append(request.url))
        yield page
    assert [each for each in complaints if "status of 4" not in each] == []
    assert all(url.startswith(address) for url in requested)


def assert_accessible(page, **options):
    # To preload style sheets, axe would have to break the content policy.
    results = Axe().run(page, options={"resultTypes": ["violations"], "preload": False} | options)
    assert not results.violations_count, f"{page.url}\n{results.generate_report()}"


def test_by_keyboard_from_a_suggestion_to_the_evidence_and_its_citation(page, address):
    page.goto("/")
    for _ in ("skip link", "name", "search box"):
        page.keyboard.press("Tab")
    page.keyboard.type("zitrone")
    expect(page.get_by_role("option").first).to_contain_text("Zitrone")
    page.wait_for_load_state("networkidle")
    page.keyboard.press("ArrowDown")
    assert_accessible(page)
    page.keyboard.press("Enter")
    page.wait_for_url("**/concept/lemon")
    expect(page.locator("#passages blockquote mark")).to_have_text(
        ["lemons", "citron", "limone", "lemon"]
    )

    page.locator("#pictures summary").first.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"Still life. SmellKG. {address}item/still"

    page.goto(copied.split()[-1])
    page.get_by_label("Show the boxes").uncheck()
    expect(page.locator(".boxes")).to_be_hidden()


def test_on_a_phone_from_a_search_to_a_filter_and_a_download(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/search?q=musk")
    page.get_by_text("Filters").click()
    page.locator(".facets").get_by_role("link", name="French").click()
    expect(page.locator("blockquote")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.path().read_text("utf-8").count("\n") == 3


def test_a_finding_is_relinked_listed_and_printed(page):
    page.goto("/item/tall")
    page.get_by_text("Review").click()
    page.get_by_label("What dog really is").fill("Katze")
    page.get_by_role("option").first.click()
    page.get_by_role("button", name="Relink dog").click()
    expect(page.locator(".sightings p")).to_have_text("cat relinked")

    page.goto("/search?q=cat")
    page.get_by_text("Add to a list").click()
    page.get_by_label("The list’s name").fill("Animals")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Added to “Animals”.")
    page.get_by_role("link", name="Lists").click()
    page.get_by_role("link", name="Animals").click()
    page.get_by_text("Write a note").click()
    page.get_by_label("The note on entry 1").fill("Start here.")
    page.get_by_role("button", name="Save the note").click()
    expect(page.locator(".tour .note")).to_have_text("Start here.")
    assert_accessible(page)

    page.emulate_media(media="print")
    expect(page.locator(".on-paper")).to_be_visible()
    assert not page.locator("button:visible, summary:visible, nav:visible").count()


def test_an_upload_is_followed_to_its_end(page):
    page.goto("/curate")
    unreadable = {"name": "notes.exe", "mimeType": "text/plain", "buffer": b"x"}
    page.get_by_label("Drop texts and pictures").set_input_files(unreadable)
    page.get_by_role("button", name="Add to the collection").click()
    expect(page.locator(".jobs .done")).to_contain_text("notes.exe: is not a supported text")
    assert_accessible(page)


def test_the_accessibility_check_sees_a_fault(page):
    page.goto("/lists")
    page.locator("h1").evaluate("heading => heading.style.color = '#eee'")
    with pytest.raises(AssertionError, match="color-contrast"):
        assert_accessible(page)


@pytest.mark.parametrize("path", PAGES)
def test_every_page_is_accessible_and_fits_in_light_and_dark(page, path):
    page.goto(f"/{path}")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    by_layout = {"runOnly": ["color-contrast", "scrollable-region-focusable"]}
    for width, scheme, options in ((1280, "light", {}), (340, "dark", by_layout)):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page, **options)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for canvas in page.locator(".canvas").all():
            shown = canvas.locator("img").bounding_box()
            assert canvas.locator("svg").bounding_box() == pytest.approx(shown, abs=1)
            shape = canvas.locator("img").evaluate("it => it.naturalWidth / it.naturalHeight")
            assert shown["width"] / shown["height"] == pytest.approx(shape, rel=0.02)
