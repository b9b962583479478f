"""`reflex export` in two steps, so that page_builds.py can skip the second. Runs in a Reflex project folder."""

import json
import sys
from pathlib import Path
from unittest.mock import patch

from reflex.config import get_config
from reflex.reflex import _init
from reflex.utils import build, js_runtimes, prerequisites
from reflex_base import constants
from reflex_base.environment import environment

_PACKAGES = Path("npm-packages.json")


def compile_to_jsx() -> None:
    _init(name=get_config().app_name)
    # Reflex would install the npm packages in the middle of compiling.
    with patch.object(js_runtimes, "install_frontend_packages") as install:
        prerequisites.get_compiled_app(prerender_routes=True)
    _PACKAGES.write_text(json.dumps(sorted(install.call_args.args[0])))
    build.setup_frontend(Path.cwd())


def bundle() -> None:
    js_runtimes.install_frontend_packages(set(json.loads(_PACKAGES.read_text())), get_config())
    build.build()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    environment.REFLEX_ENV_MODE.set(constants.Env.PROD)
    environment.REFLEX_COMPILE_CONTEXT.set(constants.CompileContext.EXPORT)
    {"compile": compile_to_jsx, "bundle": bundle}[sys.argv[1]]()
