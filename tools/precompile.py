"""Imports every module of the product, so that Python caches the bytecode of the libraries that it uses.

pip would compile every file of every library, which takes three times the disk space.
"""

import importlib
import pkgutil
import sys

# These run when they are imported.
_SCRIPTS = ("__main__", "migrations.env")

if __name__ == "__main__":
    sys.dont_write_bytecode = False
    import pipeline_studio

    for module in pkgutil.walk_packages(pipeline_studio.__path__, "pipeline_studio."):
        if not module.name.endswith(_SCRIPTS):
            importlib.import_module(module.name)
