import shutil
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from smellkg.cli import main

SMELLKG = [sys.executable, "-c", "from smellkg.cli import main; main()"]


@pytest.fixture(scope="module")
def address(collection):
    command = [*SMELLKG, "serve", "-c", collection.folder.name, "--port", "0"]
    with subprocess.Popen(
        command, cwd=collection.folder.parent, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def test_from_a_search_to_the_evidence_and_the_graph(page, address):
    complaints, requested = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    for _ in ("skip link", "name", "search box"):
        page.keyboard.press("Tab")
    page.keyboard.type("Zitrone")
    page.keyboard.press("Enter")
    page.locator(".lead").get_by_role("link", name="lemon").click()
    page.wait_for_url("**/concept/lemon")
    assert page.locator("mark").all_inner_texts() == ["lemons", "citron", "limone", "lemon"]
    assert page.locator(".signal").is_visible()

    page.locator("a.mount").click()
    page.get_by_label("Show the boxes").uncheck()
    assert not page.locator(".boxes").is_visible()

    page.get_by_role("link", name="SPARQL").click()
    page.get_by_role("button", name="Run the query").click()
    assert page.locator("#answer td").first.inner_text() == "lemon"
    assert complaints == []
    assert all(url.startswith(address) for url in requested)


@pytest.mark.parametrize("width", [340, 1280])
def test_pages_fit_the_screen_and_boxes_fit_their_pictures(page, address, width):
    page.set_viewport_size({"width": width, "height": 800})
    pictures = 0
    for path in ("", "search?q=dog", "concept/lemon", "item/tall", "item/markup", "sparql"):
        page.goto(address + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for canvas in page.locator(".canvas").all():
            image, pictures = canvas.locator("img"), pictures + 1
            shown = image.bounding_box()
            assert canvas.locator("svg").bounding_box() == pytest.approx(shown, abs=1)
            shape = image.evaluate("image => image.naturalWidth / image.naturalHeight")
            assert shown["width"] / shown["height"] == pytest.approx(shape, rel=0.02)
    assert pictures == 5


def test_a_busy_port_is_one_line(collection):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["serve", "-c", str(collection.folder), "--port", port])
    assert result.exit_code == 1
    assert result.output == f"Error: port {port} is in use; choose another with --port\n"


def test_other_commands_do_not_load_the_site():
    check = "import sys, smellkg.cli; sys.exit(bool({'flask', 'waitress'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
