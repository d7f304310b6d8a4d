import functools
import json
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect


def search(page, query):
    # A page that was only just reached may not have run its script yet.
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type(query)
    expect(page.get_by_role("option").first).to_be_visible()


def test_search_by_keyboard_leads_to_the_entry(project, open_page):
    page = open_page(f"{project.site()}/index.html")
    search(page, "trian step")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"tinylm/train\.py\.html#train_step$"))
    expect(page.locator("#train_step")).to_be_in_viewport()
    search(page, "model")
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()


def test_the_browser_ranks_as_the_terminal_does(project, open_page):
    page = open_page(f"{project.site()}/tinylm/model.py.html")
    for query in ["model", "learningRate", "shardnig", "Model.mlp", "how to load a config", "train.py", "st"]:
        expected = json.loads(project.run("search", query, "--format", "json"))["results"]
        search(page, query)
        names = page.locator("#libdoc-results b").all_inner_texts()[:10]
        assert names == [it["symbol"] or it["path"].split("/")[-1] for it in expected], query
        page.keyboard.press("Escape")


def test_links_lead_from_the_diagram_to_a_definition_and_its_line_under_a_sub_path(project, open_page):
    (project.root / "tinylm/score.py").write_text("from tinylm.model import Model\n\ndef score(model: Model): ...\n")
    project.site()
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=project.root))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    page = open_page(
        f"http://127.0.0.1:{server.server_port}/Library-site/", permissions=["clipboard-read", "clipboard-write"]
    )
    page.locator(".diagram a", has_text="score.py").click()
    page.locator(".signature").hover()
    page.locator(".signature .copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "def score(model: Model)"
    page.locator(".signature a", has_text="Model").click()
    expect(page).to_have_url(re.compile(r"/Library-site/tinylm/model\.py\.html#model$"))
    page.locator(".to-source a").first.click()
    expect(page.locator(":target")).to_contain_text("class Model")
    expect(page.locator(":target .k")).to_have_text("class")
    server.shutdown()


def test_the_theme_follows_the_system_until_switched(project, open_page):
    page = open_page(f"{project.site()}/index.html", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 29)")
    page.locator("#libdoc-theme").click()
    page.locator(".tree a", has_text="train.py").click()
    expect(page.locator("h1")).to_have_text("train.py")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_phone_without_javascript_can_browse(project, open_page):
    page = open_page(f"{project.site()}/index.html", java_script_enabled=False, viewport={"width": 375, "height": 700})
    expect(page.locator(".diagram svg")).to_be_visible()
    expect(page.locator(".tree")).to_be_hidden()
    page.locator("label.menu").click()
    page.locator(".tree a", has_text="model.py").click()
    expect(page.locator("h1")).to_have_text("model.py")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_markup_in_docstrings_names_and_notes_stays_text(project, open_page):
    attack = "<script>alert(1)</script> <img src=x onerror=alert(2)> [go](javascript:alert(3))"
    name = 'javascript:<img src=x onerror=alert(4)>".py'
    (project.root / name).write_text(f'"""Hostile {attack}"""\nimport tinylm.train\n')
    project.run("update")
    with (project.root / f"Library/{name}.md").open("a") as markdown:
        markdown.write(f"\n<!-- libdoc:note -->\n{attack}\n\n<div onclick=alert(5)>x</div>\n<!-- /libdoc:note -->\n")
    page = open_page(f"{project.site()}/index.html")
    for _ in range(2):
        assert page.locator("main :is(script, img, [onclick]), a[href^='javascript:']").count() == 0
        search(page, "hostile")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(name)
    expect(page.locator("main")).to_contain_text(f"Hostile {attack}")
    expect(page.locator(".note")).to_contain_text("<script>alert(1)</script>")


def test_serve_reloads_when_a_source_changes_and_writes_no_page(project, open_page):
    project.run("update")
    before = (project.root / "Library/tinylm/schedule.py.md").read_text()
    server = project.start("serve", "--port", "0")
    try:
        page = open_page(re.search(r"http\S+", server.stdout.readline())[0] + "tinylm/schedule.py.html")
        with (project.root / "tinylm/schedule.py").open("a") as source:
            source.write("\n\ndef cool_down(): ...\n")
        expect(page.locator("#cool_down")).to_be_attached(timeout=30_000)
        page.close()
    finally:
        server.kill()
    assert (project.root / "Library/tinylm/schedule.py.md").read_text() == before
