import functools
import json
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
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


def test_enter_waits_for_the_index(project, open_page):
    page = open_page(f"{project.site()}/index.html")
    # In one task, so that the index cannot have loaded in between.
    page.evaluate(
        """() => {
          const box = document.getElementById("libdoc-search");
          box.value = "loss_fn";
          const enter = new KeyboardEvent("keydown", { key: "Enter" });
          for (const event of [new Event("focus"), new Event("input"), enter]) {
            box.dispatchEvent(event);
          }
        }"""
    )
    expect(page).to_have_url(re.compile(r"train\.py\.html#loss_fn$"))


def test_a_phone_has_an_outline_and_a_way_to_the_top(project, open_page):
    page = open_page(f"{project.site()}/tinylm/model.py.html", viewport={"width": 375, "height": 700})
    expect(page.locator(".outline")).to_be_hidden()
    page.get_by_role("button", name="Outline").click()
    page.locator(".outline a", has_text="8. Testing").click()
    expect(page.locator("h2", has_text="8. Testing")).to_be_in_viewport()
    expect(page.locator(".outline")).to_be_hidden()
    page.get_by_role("link", name="Back to the top").click()
    expect(page.locator("h1")).to_be_in_viewport()


@pytest.mark.parametrize("width", [375, 1280])
def test_no_table_is_clipped(project, open_page, width):
    key = "a_setting_with_a_really_long_name_" * 2
    with (project.root / "configs/base.yml").open("a") as base:
        base.write(f"{key}: {'x' * 60} # {'Words that say what it means. ' * 5}\n")
    project.write(f"--- tinylm/use.py\nfrom tinylm.config import load_config\nprint(load_config().{key})")
    site = project.site()
    for address in ["configuration.html", "tinylm/use.py.html", "tinylm/model.py.html"]:
        page = open_page(f"{site}/{address}", viewport={"width": width, "height": 800})
        spare = page.locator(".table").evaluate_all("all => all.map((box) => box.clientWidth - box.scrollWidth)")
        assert spare and min(spare) >= -1, address
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_each_step_of_the_learning_path_leads_to_the_next(project, open_page):
    page = open_page(f"{project.site()}/index.html")
    steps = page.locator("#learning-path ~ ol").first.locator("li > a:first-child").all_inner_texts()
    assert len(steps) > 2
    page.locator("#learning-path ~ ol a").first.click()
    for step in steps[1:]:
        page.get_by_label("Learning path").locator("[rel=next]").click()
        expect(page.locator("h1")).to_have_text(step.split("/")[-1])
    expect(page.get_by_label("Learning path")).to_contain_text("the last")


GUIDE = """--- docs/guide.md
---
title: Hidden
---
<div align="center" onclick="alert(1)"><h1>Training</h1><img src="https://far.example/badge.png" alt="badge"></div>
<script>alert(2)</script>

Run `python -m tinylm.train`. See [the sizes](../docs/sizes.md#how-wide) and [the code](/tinylm/model.py#L40).

## Rematerialisation

!!! warning
    It trades time for memory.

```{toctree}
:maxdepth: 1
sizes
```
--- docs/sizes.md
# Sizes
## How wide?
Very."""


def test_guides_are_rendered_and_found(project, open_page):
    page = open_page(f"{project.write(GUIDE).site()}/tinylm/train.py.html")
    page.locator("main a[href$='guide.md.html']").first.click()
    expect(page.locator("main h1")).to_have_text("Training")
    expect(page.locator("main")).not_to_contain_text(re.compile("Hidden|alert|<div|!!!|maxdepth"))
    expect(page.locator("blockquote")).to_have_text("Warning: It trades time for memory.")
    expect(page.locator("main li a")).to_have_attribute("href", "sizes.md.html")
    expect(page.get_by_role("link", name="the code")).to_have_attribute("href", re.compile(r"model\.py\.html#L40$"))
    page.get_by_role("link", name="the sizes").click()
    expect(page.locator("h2:target")).to_have_text("How wide?")
    search(page, "rematerialisation")
    page.keyboard.press("Enter")
    expect(page.locator("h2:target")).to_have_text("Rematerialisation")
