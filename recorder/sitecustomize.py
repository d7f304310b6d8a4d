"""Starts the recorder in each Python under `libdoc record`, and then steps aside for the real `sitecustomize`."""

import builtins
import os
import sys


def start() -> None:
    folder = os.path.dirname(__file__)
    try:
        # With a copy of the built-in names, the recorder is safe from a test that patches one.
        for name in ("_libdoc_log", "_libdoc_shapes", "_libdoc_calls", "_libdoc_events"):
            module = sys.modules[name] = type(sys)(name)
            vars(module)["__builtins__"] = dict(vars(builtins))
            path = os.path.join(folder, f"{name}.py")
            with open(path, "rb") as source:
                exec(compile(source.read(), path, "exec"), vars(module))
        module.start(folder)
    except Exception as error:
        with open(os.path.join(folder, f"{os.getpid()}.log"), "a") as log:
            log.write(f'{{"fault": "it could not start ({type(error).__name__})"}}\n')
    # The program sees neither this folder nor these modules, so a tool that patches every module leaves them alone.
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    sys.path_importer_cache.pop(folder, None)
    for name in [name for name in sys.modules if name.startswith("_libdoc_")]:
        del sys.modules[name]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # type: ignore[import-not-found,unused-ignore]  # noqa: F401
    finally:
        # The import that is running this file looks its module up afterwards.
        sys.modules.setdefault("sitecustomize", own)


start()
