//! Import roots from packaging metadata, and names that a module exports lazily.

use crate::sandbox::*;

#[test]
fn packaging_says_where_the_code_lies() {
    let renamed = [
        "--- pyproject.toml\n[tool.setuptools.package-dir]\npottery = 'code/lib'",
        "--- setup.cfg\n[options]\npackage_dir =\n    pottery = code/lib",
        "--- setup.py\nfrom setuptools import setup\nsetup(package_dir={'pottery': 'code/lib'})",
        "--- setup.py\noptions = dict(package_dir=dict(pottery='code/lib'))\nsetup(**options)",
        "--- pyproject.toml\n[project]\n[tool.hatch.build.targets.wheel.sources]\n'code/lib' = 'pottery'",
    ];
    let as_root = [
        "--- pyproject.toml\n[tool.setuptools]\npackage-dir = {'' = 'code'}",
        "--- pyproject.toml\n[tool.setuptools.packages.find]\nwhere = ['code']",
        "--- setup.cfg\n[options]\npackage_dir =\n    =code",
        "--- setup.cfg\n[options]\npackages = find_namespace:\n[options.packages.find]\nwhere = code",
        "--- pyproject.toml\n[tool.poetry]\npackages = [{include = 'lib', from = 'code'}]",
        "--- pyproject.toml\n[project]\n[tool.hatch.build.targets.wheel]\npackages = ['code/lib']",
        "--- pyproject.toml\n[project]\n[tool.maturin]\npython-source = 'code'",
        "--- pyproject.toml\n[project]\n[tool.pdm.build]\npackage-dir = 'code'",
        "--- pyproject.toml\n[project]\n[tool.uv.build-backend]\nmodule-root = 'code'",
    ];
    let nested = ["--- pyproject.toml\n[tool.setuptools.package-dir]\n'acme.pottery' = 'code/lib'"];
    for (package, manifests) in [("pottery", &renamed[..]), ("lib", &as_root), ("acme.pottery", &nested)] {
        for manifest in manifests {
            let project = Sandbox::new(&format!(
                "{manifest}\n--- code/lib/kiln.py\ndef fire(): ...\nif __name__ == '__main__': fire()\n\
                 --- tests/test_it.py\nfrom {package}.kiln import fire\ndef test_hot(): fire()"
            ));
            let commands = [
                format!("Entry point: python -m {package}.kiln."),
                "\npython -m pytest tests/test_it.py::test_hot".into(),
            ];
            assert_has(&project.page("code/lib/kiln.py"), &[&commands[0], &commands[1]]);
        }
    }
}

#[test]
fn a_lazily_exported_name_leads_to_its_definition() {
    let hook =
        "import importlib\ndef __getattr__(name):\n    return getattr(importlib.import_module(LAZY[name]), name)";
    for (exports, is_found) in [
        ("import lazy_loader\n__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={'churn': ['butter']})".to_owned(), true),
        (format!("LAZY = {{'butter': '.churn'}}\n{hook}"), true),
        (format!("LAZY = {{'butter': 'dairy.churn:butter'}}\n{hook}"), true),
        (format!("LAZY = {{'butter': ('churn', 'butter')}}\n{hook}"), true),
        ("import sys\nsys.modules[__name__] = LazyModule(__name__, {'churn': ['butter']})".to_owned(), true),
        ("def __getattr__(name):\n    if name == 'butter':\n        from .churn import butter as found\n        return found".to_owned(), true),
        ("import importlib\ndef __getattr__(name):\n    if name in ('butter', 'whey'):\n        return getattr(importlib.import_module('.churn', __name__), name)".to_owned(), true),
        (format!("LAZY = dict(butter=(__spec__.parent, '.churn'))\n{hook}"), true),
        (format!("LAZY = {{}}\nLAZY['churn'] = ['butter']\n{hook}"), true),
        ("def __getattr__(name):\n    match name:\n        case 'whey' | 'butter':\n            from . import churn\n            return getattr(churn, name)".to_owned(), true),
        ("MOVED = {'butter': '.churn'}\ndef __getattr__(name): raise AttributeError(MOVED[name])".to_owned(), false),
        ("LAZY = {'butter': '.churn'}".to_owned(), false),
        ("--- dairy/__init__.pyi\nfrom .churn import butter as butter".to_owned(), false),
    ] {
        let project = Sandbox::new(&format!(
            "--- dairy/__init__.py\n{exports}\n--- dairy/churn.py\ndef butter(): ...\n\
             --- kitchen.py\nimport dairy\ndef bake(): dairy.butter()"
        ));
        assert_eq!(project.callers("dairy/churn.py", "butter") == ["bake"], is_found, "{exports}");
    }
}
