"""Seeded compositions, each compared with the real Hydra."""

import os
import random
import warnings

import pytest
import yaml
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

APP = """--- app.py
import hydra
@hydra.main(version_base=None, config_path="conf", config_name="config")
def main(cfg):
    return cfg.a
"""
GROUPS = ["db", "db/engine", "model", "server"]
OPTIONS = ["one", "two"]
PACKAGES = ["_global_", "moved", "_global_.far", "moved.deep"]


def draw_keys(draw):
    values = [1, 2.5, "text", None, True, [1, 2], "${top}", "${..top}", "v${top}", "${oc.env:NOT_SET,7}", "???"]
    keys = {key: draw.choice(values) for key in draw.sample("abc", draw.randint(1, 3))}
    return keys | ({"nest": {draw.choice("xy"): draw.choice(values)}} if draw.random() < 0.4 else {})


def draw_option(draw, group, option):
    defaults = []
    if group == "db" and draw.random() < 0.6:
        defaults.append({"engine" + draw.choice(["", "", "@_here_", "@motor"]): draw.choice(OPTIONS)})
    if option == "two" and draw.random() < 0.4:
        defaults.append(draw.choice(["one", "one@inner"]))
    if group == "model" and draw.random() < 0.3:
        defaults.append({"/server" + draw.choice(["", "@host", "@_global_.host"]): draw.choice(OPTIONS)})
    if draw.random() < 0.5:
        defaults.insert(draw.randint(0, len(defaults)), "_self_")
    header = f"# @package {draw.choice(PACKAGES)}\n" if draw.random() < 0.2 else ""
    return header + yaml.safe_dump(({"defaults": defaults} if defaults else {}) | draw_keys(draw))


def draw_project(draw):
    files = {f"{group}/{option}": draw_option(draw, group, option) for group in GROUPS for option in OPTIONS}
    defaults = [{"db": draw.choice(OPTIONS)}, {"model": draw.choice([*OPTIONS, None, "${db}"])}]
    defaults += draw.sample(
        ["common", {"optional server": "three"}, {"db@backup": "two"}, "_self_"], draw.randint(0, 4)
    )
    draw.shuffle(defaults)
    if draw.random() < 0.5:
        defaults.append({"experiment": draw.choice(["hot", None])})
    files["experiment/hot"] = "# @package _global_\n" + yaml.safe_dump(
        {"defaults": [{"override /db": draw.choice(OPTIONS)}], "top": 9, "db": draw_keys(draw)}
    )
    files["common"] = yaml.safe_dump(draw_keys(draw))
    files["config"] = yaml.safe_dump({"defaults": defaults, "top": 5, "db": {"a": 0}} | draw_keys(draw))
    return APP + "".join(f"--- conf/{name}.yaml\n{text}" for name, text in files.items())


def draw_overrides(draw):
    groups = ["db=two", "model=one", "db/engine=two", "+server=one", "~model", "db@backup=one", "+server=[one,two]"]
    groups += ["+experiment=hot", "experiment=hot", "db=three"]
    values = [
        "top=1e-3",
        "top=yes",
        "top=010",
        "top='a,b'",
        "db.a=[1,x]",
        "+db.new={k:1}",
        "++b=null",
        "~top",
        "+top=2",
    ]
    values += ["db.nest.x=3", "+c=${db.a}"]
    return draw.sample(groups, draw.randint(0, 1)) + draw.sample(values, draw.randint(0, 2))


def leaves(node, prefix=""):
    """Each dotted key whose value Hydra can give."""
    for key in node:
        try:
            value = node[key]
            if OmegaConf.is_dict(value) and len(value):
                yield from leaves(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", OmegaConf.to_container(value) if OmegaConf.is_config(value) else value
        except Exception:
            continue


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 60))))
def test_a_composition_is_that_of_hydra(make_project, seed):
    draw = random.Random(seed)
    project = make_project(draw_project(draw))
    for overrides in [[], draw_overrides(draw), draw_overrides(draw)]:
        ours = project.config(*(f"--set={override}" for override in overrides))
        with warnings.catch_warnings(), initialize_config_dir(str(project.root / "conf"), version_base=None):
            warnings.simplefilter("ignore")
            try:
                theirs = dict(leaves(compose("config", overrides)))
            except Exception as error:
                assert ours["rejected"], f"{overrides}: {error}"
                continue
        assert ours["rejected"] == [], overrides
        assert {key: entry["value"] for key, entry in ours["values"].items()} == theirs, overrides
