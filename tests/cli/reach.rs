//! `libdoc reach`, and `path` under settings.

use crate::loading::TRAINER;
use crate::sandbox::*;

fn off(project: &Sandbox, arguments: &str) -> Vec<String> {
    field_of_each(&project.sh(&format!("libdoc reach --format json {arguments}")).json()["off"], "symbol")
}

/// What `main` switches off, with `a: 1` and `kind: x`.
fn off_in(body: &str) -> Vec<String> {
    let project = Sandbox::new(&format!(
        "--- config.yaml\na: 1\nkind: x\nxs: [1]\n--- run.py\nimport os, yaml\ndef f(): ...\ndef g(): ...\ndef load_config():\n    return yaml.safe_load(open('config.yaml'))\ndef main():\n    cfg = load_config()\n{body}"
    ));
    off(&project, "main")
}

#[test]
fn settings_switch_off_branches_early_exits_and_the_classes_that_they_pick() {
    let project = Sandbox::new(TRAINER);
    assert_eq!(off(&project, "train.py"), ["Sparse", "Sparse.run", "sparse_kernel", "fill_cache"]);
    assert_eq!(off(&project, "train.py --set kind=sparse"), ["Dense", "Dense.run", "dense_kernel", "fill_cache"]);
    assert_eq!(off(&project, "train.py --set use_cache=true"), ["Sparse", "Sparse.run", "sparse_kernel"]);
    assert_has(
        &project.sh("libdoc reach train.py").stdout,
        &["Off, because use_cache=false at train.py:3:\n    layers.py: fill_cache"],
    );
    assert_has(&project.run("libdoc reach train.py --set base_width=0").exits(1).stdout, &["greater than 0"]);
    assert_has(&project.run("libdoc reach nothing").exits(1).stdout, &["No symbol"]);
}

#[test]
fn tests_of_many_forms_are_decided() {
    for body in [
        "    f() if cfg['a'] * 2 > 1 else g()",
        "    is_x = cfg['kind'].startswith('x')\n    is_x and f()\n    is_x or g()",
        "    match cfg['kind']:\n        case 'w' | 'x': f()\n        case _: g()",
        "    table = {'x': f, 'y': g}\n    table[cfg['kind']]()",
        "    f()\n    if cfg['kind'] in ('y', 'z') and os.getenv('X'): g()",
        "    def inner(): g()\n    if cfg.get('a', 0) == 2: inner()",
    ] {
        assert_eq!(off_in(body), ["g"], "{body}");
    }
}

#[test]
fn nothing_that_may_run_is_off() {
    for body in [
        "    if cfg['a'] == 2 or os.getenv('X'): g()",
        "    cfg['a'] = 2\n    if cfg['a'] == 2: g()",
        "    cfg.update(a=2)\n    if cfg['a'] == 2: g()",
        "    for key in input(): cfg[key] = 2\n    if cfg['a'] == 2: g()",
        "    def bump(c):\n        for key in input(): c[key] = 2\n    bump(cfg)\n    if cfg['a'] == 2: g()",
        "    def use(c):\n        if c['a'] == 2: g()\n    use(cfg)\n    use({**cfg, 'a': 2})",
        "    def use(c):\n        c['xs'].append(2)\n        if 2 in c['xs']: g()\n    use(cfg)",
        "    cfg.update(zip(input(), input()))\n    if cfg['a'] == 2: g()",
        "    table = {'x': f(), 'y': g()}\n    table[cfg['kind']]",
        "    try:\n        if cfg['a']: return\n    finally:\n        g()",
        "    try:\n        if cfg['a']: raise KeyError\n    except KeyError:\n        pass\n    g()",
        "    if cfg['a'] == 2: g()\n    os.register_at_fork(before=g)",
        "    a = cfg['a']\n    for _ in 'ab':\n        if a == 2: g()\n        a = 2",
        "    for _ in 'ab':\n        if os.getenv('X'): break\n        if cfg['a']: return\n    g()",
        "    if False: g()",
    ] {
        assert_eq!(off_in(body), [""; 0], "{body}");
    }
}

#[test]
fn path_keeps_to_what_the_settings_allow() {
    let project = Sandbox::new(TRAINER);
    assert_has(
        &project.run("libdoc path train.py sparse_kernel --set kind=dense").exits(1).stdout,
        &["because kind=\"dense\" at layers.py:"],
    );
    assert_has(&project.sh("libdoc path train.py sparse_kernel --set kind=sparse").stdout, &["Sparse.run"]);
}

#[test]
fn a_target_of_hydra_is_a_call_with_its_arguments() {
    let project = Sandbox::new(
        r#"
--- conf/config.yaml
defaults: [{net: small}]
model: {_target_: parts.Model}
--- conf/net/small.yaml
# @package model.net
_target_: parts.Small
--- conf/net/large.yaml
# @package model.net
_target_: parts.Large
--- parts.py
class Small:
    def run(self): ...
class Large:
    def run(self): ...
class Model:
    def __init__(self, net):
        self.net = net
    def fit(self):
        self.net.run()
--- app.py
import hydra
@hydra.main(config_path="conf", config_name="config")
def main(cfg):
    hydra.utils.instantiate(cfg.model).fit()
"#,
    );
    assert_has(&project.sh("libdoc path app.py:main Small.run").stdout, &["Model.fit"]);
    assert_eq!(off(&project, "app.py:main"), ["Large", "Large.run"]);
    assert_eq!(off(&project, "app.py:main --set net=large"), ["Small", "Small.run"]);
}

#[test]
fn the_reason_is_the_setting_that_picks_the_target_and_not_the_branch_of_one_call() {
    let project = Sandbox::new(
        "--- config.yaml\na: 1\nkind: x\nxs: [1]\n--- run.py\nimport yaml\ndef f(): ...\ndef g(): ...\n\
         def load_config():\n    return yaml.safe_load(open('config.yaml'))\n\
         def pick(cfg):\n    if cfg['kind'] == 'x':\n        return f\n    elif cfg['kind'] == 'y':\n        return g\n\
         def main():\n    cfg = load_config()\n    step = pick(cfg)\n    if cfg['a'] == 2:\n        step()\n    step()\n",
    );
    assert_has(&project.run("libdoc path main g --set a=1").exits(1).stdout, &["because kind="]);
}
