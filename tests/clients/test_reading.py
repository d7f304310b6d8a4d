"""Reading code on the site: links and cards in a source, lists of calls, flows, and effective values."""

import re

import pytest
from playwright.sync_api import expect

SOURCE = "libdoc-source/tinylm/model.py.html"

MODELS = """--- configs/base.yml
model_name: default
width: 8
block: dense
--- configs/models/sparse-1b.yml
width: 64
block: routed
--- run.py
import sys
import types

import yaml


def load(overrides):
    with open("configs/base.yml") as file:
        values = yaml.safe_load(file)
    values.update(override.split("=") for override in overrides)
    if values["model_name"] != "default":
        with open(f"configs/models/{values['model_name']}.yml") as file:
            values.update(yaml.safe_load(file))
    values["hidden"] = 4 * values["width"]
    return types.SimpleNamespace(**values)


def dense(width): ...


def routed(width): ...


def main():
    config = load(sys.argv[1:])
    if config.block == "dense":
        dense(config.width)
    else:
        routed(config.hidden)


if __name__ == "__main__":
    main()"""


def name_in(page, line, name):
    return page.locator(".listing code > span", has_text=line).get_by_role("link", name=name, exact=True).first


def test_a_caller_leads_to_the_line_of_its_call(project, open_page):
    page = open_page(f"{project.site()}/tinylm/schedule.py.html")
    page.locator("li", has_text="Called by").get_by_role("link", name="train.train", exact=True).click()
    expect(page.locator(":target")).to_contain_text("rate = warmup_cosine(")


@pytest.mark.parametrize(
    ("line", "name", "definition"),
    [
        ("from tinylm.sharding import", "constrain", "def constrain("),
        ("hidden = constrain(", "constrain", "def constrain("),
        ("return hidden @", "hidden", "hidden = constrain("),
        ("return hidden @", "params", "def mlp(self, params"),
        ("hidden = constrain(", "mesh", "self.mesh = mesh"),
        ("if self.config.use_remat", "use_remat", "use_remat: false"),
        ("up = INIT_SCALE", "INIT_SCALE", "INIT_SCALE = 0.1"),
    ],
)
def test_a_name_in_a_source_leads_to_its_definition(project, open_page, line, name, definition):
    page = open_page(f"{project.site()}/{SOURCE}")
    name_in(page, line, name).click()
    expect(page.locator(":target")).to_contain_text(definition)


def test_a_name_never_leads_to_what_it_only_calls(make_project, open_page):
    project = make_project(
        "--- a.py\nclass Part:\n    def __call__(self): ...\n    def __iter__(self): ...\nclass Whole:\n"
        "    def __init__(self):\n        self.part = Part()\n    def run(self):\n        self.part()\n"
        "        return list(self.part)"
    )
    project.run("generate", "--all")
    page = open_page(f"{project.site()}/libdoc-source/a.py.html")
    expect(page.locator("#L9 a")).to_have_text(["self", "part"])
    name_in(page, "self.part()", "part").hover()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"self\.part = Part\(\).*Part\.__call__"))
    expect(name_in(page, "self.part()", "part")).to_have_attribute("href", "#L6")


def test_a_card_shows_the_signature_and_recorded_shapes(project, open_page):
    page = open_page(f"{project.site()}/{SOURCE}")
    card = page.get_by_role("dialog")
    name_in(page, "x = x + self.mlp(", "mlp").hover()
    expect(card).to_contain_text("def mlp(self, params: Params, x: jax.Array)")
    expect(card).to_contain_text("x: float32[8, 4, 16]")
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()
    name_in(page, "return hidden @", "hidden").hover()
    expect(card).to_contain_text(re.compile(r"hidden = constrain.*Recorded in .*float32\[8, 4, "))


def test_a_card_works_by_keyboard(project, open_page):
    page = open_page(f"{project.site()}/{SOURCE}")
    name_in(page, "from tinylm.sharding import", "tinylm.sharding").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("dialog")).to_contain_text("def constrain(")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("link", name="Documentation", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(name_in(page, "from tinylm.sharding import", "constrain")).to_be_focused()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_calls_unfold_in_place_with_possible_ones_apart(make_project, open_page):
    project = make_project(
        "--- a.py\ndef leaf(): ...\n--- b.py\nfrom a import leaf\ndef direct(): leaf()\ndef apply(f): f()\n"
        "def again():\n    direct()\n    again()\n--- c.py\nimport a, b\ndef top(): b.apply(a.leaf)"
    )
    project.run("generate", "--all")
    page = open_page(f"{project.site()}/a.py.html")
    page.get_by_text("Callers: 1 certain, 1 possible").click()
    expect(page.locator("li.possible")).to_contain_text("possibly, through parameter f")
    expect(page.locator("li.possible")).to_have_css("border-left-style", "dashed")
    expect(page.locator("li.certain")).to_have_css("border-left-style", "solid")
    for caller in ["direct", "again"]:
        page.get_by_role("button", name=f"The callers of {caller}").press("Enter")
    expect(page.locator("li li li")).to_contain_text("already above")
    page.get_by_role("button", name="The callers of apply").click()
    page.locator("li.possible li").get_by_role("link", name="top").click()
    expect(page.locator(":target")).to_contain_text("def top()")


def test_a_flow_is_drawn_with_its_residual(make_project, open_page):
    project = make_project(
        "--- layer.py\ndef layer(x, train):\n    h = norm(x)\n"
        "    a = attend(h, h)\n    if train:\n        a = drop(a)\n"
        "    y = a + x\n    y += bias(h)\n    return merge(mlp(y), y)"
    )
    project.run("generate", "--all")
    page = open_page(f"{project.site()}/layer.py.html", java_script_enabled=False)
    boxes = page.locator(".flow .node").all_text_contents()
    start, addition = boxes.index("x"), next(at for at, text in enumerate(boxes) if "+ x" in text)
    assert addition > start + 1 and page.locator(f".flow .edge[data-ends='{start} {addition}']").count() == 1
    assert page.locator(f".flow .edge[data-ends='{addition} {addition + 1}']").count() == 1
    expect(page.locator(".flow .condition")).to_have_text("if train")
    page.locator(".flow a", has_text="drop").click()
    expect(page.locator(":target")).to_contain_text("a = drop(a)")


def test_choosing_a_file_shows_its_values_their_origins_and_what_is_off(make_project, open_page):
    project = make_project(MODELS)
    project.run("generate", "--all")
    page = open_page(f"{project.site()}/libdoc-source/configs/models/sparse-1b.yml.html")
    page.get_by_role("link", name="Effective values under this file").click()
    outcome = page.locator(".outcome")
    expect(outcome).to_contain_text("A run picks this file with model_name=sparse-1b")
    expect(outcome.locator("tr", has_text="hidden").locator("td").nth(1)).to_have_text("256")
    outcome.locator("summary", has_text="block").click()
    expect(outcome.locator("details a")).to_have_text(["dense"])
    page.get_by_label("Effective values under").select_option("configs/base.yml")
    expect(outcome.locator("details a")).to_have_text(["routed"])
    outcome.locator("tr", has_text="width").get_by_role("link", name="base.yml:2").click()
    expect(page.locator(":target")).to_contain_text("width: 8")


def test_the_reference_can_be_filtered(project, open_page):
    page = open_page(f"{project.site()}/configuration.html")
    page.get_by_label("Filter the keys").fill("HIDDEN width")
    expect(page.locator("tbody tr:visible")).to_have_text([re.compile("^mlp_dim")])
    page.get_by_label("Filter the keys").fill("")
    expect(page.locator("tbody tr", has_text="vocab_size").first).to_be_visible()


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 1280), ("light", 375), ("dark", 375)])
def test_axe_finds_nothing_serious(project, open_page, serious_findings, theme, width):
    def unfold_calls(page):
        page.locator(".calls summary").first.click()
        expect(page.locator(".call-list").first).to_be_visible()

    def show_card(page):
        name_in(page, "x = x + self.mlp(", "mlp").hover()
        expect(page.get_by_role("dialog")).to_be_visible()

    def search_for(words, shown):
        def search(page):
            page.get_by_role("combobox", name="Search").fill(words)
            expect(page.locator("#libdoc-results")).to_contain_text(shown)

        return search

    site = project.site()
    for address, prepare in [
        ("index.html", search_for("train", "train_step")),
        ("libdoc-guides/README.md.html", search_for("qqqq", "Nothing matches")),
        ("tinylm/model.py.html", unfold_calls),
        (f"{SOURCE}#L41", show_card),
        (
            "configuration.html?file=configs/wide.yml",
            lambda page: expect(page.locator(".outcome table")).to_be_visible(),
        ),
    ]:
        page = open_page(f"{site}/{address}", viewport={"width": width, "height": 800})
        page.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)
        prepare(page)
        assert serious_findings(page) == [], address
