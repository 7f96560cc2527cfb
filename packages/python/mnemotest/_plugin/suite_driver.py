"""The driver of a suite. It imports the test file again, in a process that the harness may kill."""

import importlib.util
import json
import sys

from .. import _process
from .._suite import declaration_of
from ..driver import serve


def main(file: str, module_name: str, class_name: str, search_path: str) -> None:
    _process.serves_a_suite = True
    sys.path[:] = json.loads(search_path)
    # To the test file, and to the helper, that file is the program.
    sys.argv[:] = [file]

    spec = importlib.util.spec_from_file_location(module_name, file)
    assert spec and spec.loader
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    store = getattr(module, class_name)
    declaration = declaration_of(store)
    assert declaration
    serve(store, name=declaration.name, version=declaration.version)


if __name__ == "__main__":
    main(*sys.argv[1:])
