//! What a project offers: its public names, its HTTP routes and its commands.

use crate::sandbox::*;

#[test]
fn a_symbol_is_found_and_listed_by_its_public_name() {
    let project = Sandbox::new(
        r#"
--- pyproject.toml
[project]
name = "kiln"
--- src/kiln/__init__.py
from .oven import Oven as Oven
--- src/kiln/base.py
class Base:
    def heat(self):
        """Raise the temperature."""
    def cool(self):
        """Let it rest."""
--- src/kiln/oven.py
from .base import Base
class Oven(Base):
    """Fires pots."""
    def heat(self): ...
"#,
    );
    assert_has(
        &project.page("src/kiln/oven.py"),
        &["Imported as kiln.Oven.", "Inherits from base.Base: cool.", "Raise the temperature."],
    );
    assert_has(&visible(&project.read("Library/README.md")), &["Public API", "Oven"]);
    assert_has(&project.sh("libdoc show kiln.Oven").all(), &["Fires pots."]);
    assert_has(&project.sh("libdoc show kiln.Oven.cool").all(), &["Let it rest."]);
}

#[test]
fn a_fastapi_route_has_every_prefix_its_dependencies_and_its_tests() {
    let project = Sandbox::new(
        r#"
--- app/__init__.py
--- app/main.py
from fastapi import FastAPI
from app import pots
PREFIX = "/api"
app = FastAPI()
app.include_router(pots.router, prefix=PREFIX + "/v1")
--- app/pots.py
from typing import Annotated
from fastapi import APIRouter, Depends, HTTPException

def signed_in(): ...
def database(): ...
Db = Annotated[object, Depends(database)]
router = APIRouter(prefix="/pots", dependencies=[Depends(signed_in)])

@router.get("/{id}")
def read(id: int, db: Db):
    if id < 0:
        raise HTTPException(status_code=404)

@router.get("/mine/all")
def mine(): ...
--- tests/test_pots.py
def test_one(client):
    assert client.get("/api/v1/pots/3").ok
def test_own(client):
    assert client.get("/api/v1/pots/mine/all").ok
"#,
    );
    let page = project.page("app/pots.py");
    let (read, mine) = page.split_once("def read(").unwrap().1.split_once("def mine(").unwrap();
    assert_has(read, &["Serves GET /api/v1/pots/{id}, behind signed_in and database.", "404", "(test_one)"]);
    assert_has(mine, &["Serves GET /api/v1/pots/mine/all, behind signed_in.", "(test_own)"]);
    assert_has(&visible(&project.read("Library/README.md")), &["GET /api/v1/pots/mine/all | pots.mine"]);
}

#[test]
fn a_flask_route_takes_the_prefix_of_its_registration() {
    let project = Sandbox::new(
        r#"
--- site/__init__.py
from flask import Flask
def create():
    app = Flask(__name__)
    from .auth import bp
    app.register_blueprint(bp, url_prefix="/auth")
    return app
--- site/auth.py
from flask import Blueprint
from flask_login import login_required
bp = Blueprint("auth", __name__, url_prefix="/ignored")

@bp.route("/leave/<name>", methods=["GET", "POST"])
@login_required
def leave(name): ...
--- tests/test_auth.py
def test_leave(client):
    assert client.post("/auth/leave/ann")
"#,
    );
    assert_has(
        &project.page("site/auth.py"),
        &["Serves GET, POST /auth/leave/<name>, behind login_required.", "(test_leave)"],
    );
}

#[test]
fn a_django_route_is_followed_through_includes_and_requested_by_name() {
    let project = Sandbox::new(
        r#"
--- site/urls.py
from django.urls import include, path
urlpatterns = [path("shop/", include("shop.urls"))]
--- shop/__init__.py
--- shop/urls.py
from django.urls import path, re_path
from shop import views
urlpatterns = [
    path("pots/<int:id>/", views.pot, name="pot"),
    re_path(r"^old/(?P<year>\d+)/$", views.Archive.as_view()),
]
--- shop/views.py
def pot(request, id): ...
class Archive: ...
--- shop/tests/test_views.py
from django.test import TestCase
from django.urls import reverse
class PotTest(TestCase):
    def test_pot(self):
        self.client.get(reverse("pot", args=[1]))
"#,
    );
    assert_has(
        &project.page("shop/views.py"),
        &["Serves /shop/pots/<int:id>/.", "Serves /shop/old/<year>/.", "test_pot"],
    );
}

#[test]
fn claps_flags_come_from_its_derive_macros_and_its_builder() {
    let project = Sandbox::new(
        r#"
--- Cargo.toml
[package]
name = "kiln"
[dependencies]
clap = "4"
--- src/main.rs
use clap::{Parser, Subcommand};
mod built;
#[derive(Parser)]
struct Cli {
    /// How hot it gets.
    #[arg(short, long, default_value_t = 900)]
    peak_heat: u32,
    #[command(subcommand)]
    command: Command,
}
#[derive(Subcommand)]
enum Command {
    /// Fire the pots.
    FireAll {
        /// Which shelf.
        #[arg(long)]
        shelf: String,
    },
}
fn main() {}
--- src/built.rs
use clap::{Arg, Command};
pub fn command() -> Command {
    Command::new("cool").arg(Arg::new("hours").long("hours").default_value("8").help("How long to wait"))
}
"#,
    );
    assert_has(
        &project.page("src/main.rs"),
        &["-p, --peak-heat |  | 900 | How hot it gets.", "--shelf | fire-all | required | Which shelf."],
    );
    assert_has(&project.page("src/built.rs"), &["--hours", "How long to wait"]);
}

#[test]
fn an_entry_point_shows_a_command_from_the_repositorys_scripts() {
    let project = Sandbox::new(
        r#"
--- kiln/__init__.py
--- kiln/fire.py
if __name__ == "__main__":
    print("hot")
--- scripts/small.sh
set -e
python3 -m kiln.fire base.yml \
  steps=2 | tee log
echo "python3 -m kiln.fire nothing"
"#,
    );
    let page = project.page("kiln/fire.py");
    assert_has(&page, &["python3 -m kiln.fire base.yml", "steps=2"]);
    assert_lacks(&page, &["nothing", "tee log"]);
}

#[test]
fn examples_from_tests_docstrings_and_guides_run_as_printed() {
    let project = Sandbox::new(
        r#"
--- kiln/__init__.py
--- kiln/oven.py
class Oven:
    def heat(self, by):
        return 20 + by
--- kiln/glaze.py
def mix(a, b):
    """Mix two colours.

    >>> mix("red", "blue")
    'red-blue'
    """
    return f"{a}-{b}"
--- kiln/shelf.py
def count(pots):
    return len(pots)
--- README.md
# Kiln

```python
from kiln.shelf import count
print(count(["cup", "jug"]))
```
--- tests/conftest.py
import pytest
from kiln.oven import Oven
@pytest.fixture
def oven():
    return Oven()
--- tests/test_oven.py
def test_heat(oven):
    assert oven.heat(5) == 25
"#,
    );
    assert_has(&project.page("kiln/oven.py"), &["Runnable", "oven = Oven()", "assert oven.heat(5) == 25"]);
    assert_has(&project.page("kiln/glaze.py"), &["Runnable", "from kiln.glaze import mix"]);
    assert_has(&project.page("kiln/shelf.py"), &["README.md", "print(count([\"cup\", \"jug\"]))"]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/audit/run_examples.py");
    assert_has(&project.sh(&format!("python3 '{script}' .")).all(), &["marked as runnable, 0 failed"]);
}

#[test]
fn a_folder_is_described_by_what_it_provides_and_to_whom() {
    let project = Sandbox::new(
        "--- store/disk.py\ndef save(): ...\n--- store/spare.py\n--- web/views.py\nfrom store.disk import save\ndef post(): save()\n",
    );
    project.sh("libdoc generate --all");
    let guide = visible(&project.read("Library/store/README.md"));
    assert_has(&guide, &["Provides save to web/"]);
    assert_lacks(&visible(&project.read("Library/README.md")), &["Holds"]);
}

#[test]
fn search_covers_guides_and_yaml() {
    let project = Sandbox::new(
        "--- a.py\nx = 1\n--- docs/firing.md\n# Firing\n\n## Reduction atmosphere\n\nClose the damper.\n--- deploy/cluster.yml\n# Spot machines are cheaper.\npreemptible: true\n",
    );
    assert_has(&project.sh("libdoc search damper").all(), &["Reduction atmosphere", "docs/firing.md"]);
    assert_has(&project.sh("libdoc search preemptible").all(), &["deploy/cluster.yml"]);
}

#[test]
fn nothing_imports_it_only_where_nothing_can() {
    let project = Sandbox::new(
        r#"
--- plugins/named.py
x = 1
--- plugins/alone.py
x = 1
--- drivers/usb.py
x = 1
--- settings.yml
plugin: plugins.named.Thing
--- main.py
import importlib
def load(name):
    return importlib.import_module(f"drivers.{name}")
"#,
    );
    let claim = "No .py file in the repository imports this module.";
    assert_has(&project.page("plugins/alone.py"), &[claim]);
    assert_has(&project.page("plugins/named.py"), &["settings.yml names it"]);
    assert_has(&project.page("drivers/usb.py"), &["imports by a computed name"]);
}

#[test]
fn routes_follow_each_frameworks_own_rules() {
    let project = Sandbox::new(
        r#"
--- fast.py
from fastapi import FastAPI
app, inner = FastAPI(), FastAPI()
app.mount("/inner", inner)
@inner.get("/{name}")
def anyone(name): ...
@inner.get("/me")
def shadowed(): ...
--- slow.py
from flask import Flask
app = Flask(__name__)
@login_required
@app.get("/open")
def unguarded(): ...
--- urls.py
from django.urls import include, path
from rest_framework import routers, viewsets
from rest_framework.decorators import action
class Books(viewsets.ModelViewSet):
    lookup_field = "slug"
    @action(detail=True, methods=["post"], url_path="mark-read")
    def mark(self, request): ...
router = routers.SimpleRouter(trailing_slash=False)
router.register("books", Books)
urlpatterns = [path("api/", include(router.urls))]
--- tests/test_fast.py
def test_me(client):
    assert client.get("/inner/me")
"#,
    );
    let page = project.page("fast.py");
    let (anyone, shadowed) = page.split_once("def shadowed").unwrap();
    assert_has(anyone, &["Serves GET /inner/{name}.", "(test_me)"]);
    assert_lacks(shadowed, &["Tested by"]);
    assert_has(&project.page("slow.py"), &["Serves GET /open."]);
    assert_has(
        &project.page("urls.py"),
        &["Serves /api/books and /api/books/<slug>.", "POST /api/books/<slug>/mark-read"],
    );
}

#[test]
fn a_test_that_relies_on_unseen_set_up_is_not_runnable() {
    for set_up in
        ["TABLE = {}\nTABLE['a'] = 1", "TABLE = {}\n@pytest.fixture(autouse=True)\ndef fill():\n    TABLE['a'] = 1"]
    {
        let project = Sandbox::new(&format!(
            "--- kiln.py\ndef double(x):\n    return 2 * x\n--- tests/test_kiln.py\nimport pytest\nfrom kiln import double\n{set_up}\n\
             def test_double():\n    assert double(TABLE['a']) == 2\n"
        ));
        assert_lacks(&project.page("kiln.py"), &["Runnable"]);
    }
}

#[test]
fn a_list_table_and_a_table_of_wide_characters_keep_their_cells() {
    let project = Sandbox::new(
        "--- a.py\n\"\"\"Woods.\n\n.. list-table::\n\n   * - Wood\n     - Use\n   * - Oak\n     - casks and\n       floors\n\n\
         ======  ====\n名前    重さ\n======  ====\n樫の木  重い\n======  ====\n\"\"\"\n",
    );
    assert_has(&project.page("a.py"), &["Oak | casks and floors", "樫の木 | 重い"]);
}
