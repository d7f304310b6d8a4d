"""Compares `libdoc dump` with CPython's `ast` on every definition under a root.

Usage: against_ast.py LIBDOC ROOT

Exits 1 on any difference. Needs Python 3.13 or later, whose `inspect.cleandoc` libdoc follows.
"""

from __future__ import annotations

import ast
import json
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Record = dict[str, Any]


def definitions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Definition]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Definition):
            yield prefix + child.name, child
            if isinstance(child, ast.ClassDef):
                yield from definitions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from definitions(child, prefix)


def tree_of(node: ast.expr | None) -> str | None:
    return None if node is None else ast.dump(node)


def tree_of_text(text: str | None) -> str | None:
    if text is None:
        return None
    try:
        wrapper = ast.parse(f"[{text}\n]", mode="eval").body
    except SyntaxError:
        return f"not an expression: {text}"
    return ast.dump(wrapper.elts[0]) if isinstance(wrapper, ast.List) and len(wrapper.elts) == 1 else text


def docstring(node: Definition | ast.Module) -> str | None:
    """JSON cannot hold a lone surrogate, so libdoc replaces it."""
    text = ast.get_docstring(node)
    return text and re.sub("[\ud800-\udfff]", "\ufffd", text)


def parameters(arguments: ast.arguments) -> list[tuple[str, str, str | None, str | None]]:
    positional = [(it, "positional_only") for it in arguments.posonlyargs]
    positional += [(it, "positional") for it in arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + list(arguments.defaults)
    found = [(it, kind, default) for (it, kind), default in zip(positional, defaults, strict=True)]
    found += [(arguments.vararg, "var_positional", None)] if arguments.vararg else []
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    found += [(it, "keyword_only", default) for it, default in keywords]
    found += [(arguments.kwarg, "var_keyword", None)] if arguments.kwarg else []
    return [(it.arg, kind, tree_of(it.annotation), tree_of(default)) for it, kind, default in found]


def expected(name: str, node: Definition) -> Record:
    return {
        "name": name,
        "line": node.lineno,
        "async": isinstance(node, ast.AsyncFunctionDef),
        "doc": docstring(node),
        "decorators": [tree_of(it) for it in node.decorator_list],
        "bases": [tree_of(it) for it in node.bases] if isinstance(node, ast.ClassDef) else [],
        "returns": None if isinstance(node, ast.ClassDef) else tree_of(node.returns),
        "params": [] if isinstance(node, ast.ClassDef) else parameters(node.args),
    }


def actual(symbol: Record) -> Record:
    return {
        **{field: symbol[field] for field in ("name", "line", "async", "doc")},
        "decorators": [tree_of_text(it) for it in symbol["decorators"]],
        "bases": [tree_of_text(it) for it in symbol["bases"]],
        "returns": tree_of_text(symbol["returns"]),
        "params": [
            (it["name"], it["kind"], tree_of_text(it["annotation"]), tree_of_text(it["default"]))
            for it in symbol["params"]
        ],
    }


def differences(module: Record, tree: ast.Module) -> Iterator[str]:
    if module["problems"]:
        yield f"valid Python was reported as faulty: {module['problems']}"
    if module["doc"] != docstring(tree):
        yield "the module docstrings differ"
    wanted = {(name, node.lineno): expected(name, node) for name, node in definitions(tree)}
    found = {(it["name"], it["line"]): actual(it) for it in module["symbols"]}
    for place in sorted(wanted.keys() ^ found.keys()):
        yield f"{place}: only in {'ast' if place in wanted else 'libdoc'}"
    for place in sorted(wanted.keys() & found.keys()):
        for field, value in wanted[place].items():
            if found[place][field] != value:
                yield f"{place}: {field} is {found[place][field]!r:.200}, and should be {value!r:.200}"


def main(libdoc: str, root: str) -> int:
    warnings.simplefilter("ignore")
    dump = subprocess.run([libdoc, "-C", root, "--no-cache", "dump"], capture_output=True, check=True)
    files = count = failures = 0
    for module in json.loads(dump.stdout)["modules"]:
        try:
            tree = ast.parse((Path(root) / module["path"]).read_bytes())
        except (SyntaxError, ValueError):
            continue
        files += 1
        count += len(module["symbols"])
        for difference in differences(module, tree):
            failures += 1
            print(f"{module['path']}: {difference}")
    print(f"{count} definitions in {files} files compared with ast: {failures} differences")
    return 1 if failures or not count else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
