"""Finds the node, source and destination types of a package: a module or package each, named after its type."""

import importlib
import pkgutil
from collections.abc import Collection, Iterator, Mapping


class Registry[T](Mapping[str, type[T]]):
    """Imports a module only when its type is asked for, so that commands start quickly."""

    def __init__(self, package: str, base: type[T], helpers: Collection[str] = ()) -> None:
        self._package, self._base = package, base
        modules = pkgutil.iter_modules(importlib.import_module(package).__path__)
        self._names = [module.name for module in modules if module.name not in ("base", *helpers)]

    def __getitem__(self, name: str) -> type[T]:
        if name not in self._names:
            raise KeyError(name)
        module = importlib.import_module(f"{self._package}.{name}")
        return next(kind for kind in self._base.__subclasses__() if kind.__module__ == module.__name__)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
