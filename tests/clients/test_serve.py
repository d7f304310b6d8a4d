"""`libdoc serve`, with a page open while files change."""

import re

import pytest
from playwright.sync_api import expect

PATIENCE = 30_000


@pytest.fixture
def served(project, open_page):
    project.shell("git init -q && git add -A")
    project.run("update")
    before = project.shell("cat Library/*.md Library/tinylm/*")
    server, pages = project.start("serve", "--port", "0"), []
    top = re.search(r"http\S+", server.stdout.readline())[0]

    def opener(address):
        pages.append(open_page(top + address, expected_errors=["404"]))
        return pages[-1]

    yield opener
    for page in pages:
        page.close()
    server.kill()
    assert project.shell("cat Library/*.md Library/tinylm/*") == before


def test_a_changed_source_and_a_new_one_appear(project, served):
    page = served("tinylm/schedule.py.html")
    with (project.root / "tinylm/schedule.py").open("a") as source:
        source.write("\n\ndef cool_down(): ...\n")
    expect(page.locator("#cool_down")).to_be_attached(timeout=PATIENCE)
    project.write("--- tinylm/decode.py\ndef sample(): ...")
    page.locator(".tree a", has_text="decode.py").click(timeout=PATIENCE)
    expect(page.locator("#sample")).to_be_attached()


def test_a_syntax_error_shows_on_any_page_until_it_is_mended(project, served):
    page, source = served("tinylm/train.py.html"), project.root / "tinylm/schedule.py"
    text = source.read_text()
    source.write_text(text + "\ndef broken(:\n")
    expect(page.get_by_role("alert")).to_contain_text("tinylm/schedule.py:", timeout=PATIENCE)
    page.get_by_role("alert").get_by_role("link").click()
    expect(page.locator(":target")).to_contain_text("def broken(:")
    source.write_text(text)
    expect(page.get_by_role("alert")).to_be_hidden(timeout=PATIENCE)


def test_broken_settings_show_until_they_are_mended(project, served):
    page, settings = served("tinylm/train.py.html"), project.root / "libdoc.toml"
    text = settings.read_text()
    settings.write_text("output = [")
    expect(page.get_by_role("alert")).to_contain_text("libdoc.toml", timeout=PATIENCE)
    settings.write_text(text)
    expect(page.locator("h1")).to_have_text("train.py", timeout=PATIENCE)


def test_the_page_of_a_deleted_file_has_search_and_a_way_home(project, served):
    page = served("tinylm/schedule.py.html")
    (project.root / "tinylm/schedule.py").unlink()
    expect(page.locator("h1")).to_have_text("No such page", timeout=PATIENCE)
    expect(page.get_by_role("link", name="the home page")).to_have_attribute("href", "../index.html")
    page.wait_for_load_state()
    page.get_by_role("combobox").fill("loss_fn")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"train\.py\.html#loss_fn$"))
