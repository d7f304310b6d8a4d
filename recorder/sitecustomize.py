"""Starts the recorder in each Python under `libdoc record`, and then steps aside for the real `sitecustomize`."""

import os
import sys


def start() -> None:
    folder = os.path.dirname(__file__)
    try:
        import _libdoc_events

        _libdoc_events.start(folder)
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
