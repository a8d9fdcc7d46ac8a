"""Putting a stand-in wherever a module refers to a watched function, and taking it out again."""

import functools
import importlib.util
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from truedigits._calls import WATCHED

# An observer is given the name of a function, the function and its arguments, and calls it.
Observer = Callable[[str, Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]


class StandIn:
    """Equal to its function, so that tables which are keyed by that still work."""

    def __init__(self, name: str, function: Callable[..., Any], patch: "Patch") -> None:
        functools.update_wrapper(self, function)
        self._name, self._function, self._patch = name, function, patch

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._patch.observer is None:  # someone kept it after the watch
            return self._function(*args, **kwargs)
        return self._patch.observer(self._name, self._function, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __eq__(self, other: object) -> bool:
        return other is self or bool(other == self._function)

    def __hash__(self) -> int:
        return hash(self._function)

    def __repr__(self) -> str:
        return repr(self._function)

    def __reduce__(self) -> tuple[Any, ...]:
        from pkgutil import resolve_name

        return resolve_name, (":".join(self._name.rsplit(".", 1)),)


class Patch:
    """Watches the libraries that are loaded, and is the import hook for those that come later."""

    def __init__(self, observer: Observer) -> None:
        self.observer: Observer | None = observer
        self._stand_ins: dict[int, StandIn] = {}
        # Each library is patched once the last of its packages has been imported.
        self._waiting = {
            "torch" if name.startswith("torch") else name: name for name in WATCHED
        }
        for package in [package for package in self._waiting if package in sys.modules]:
            self._cover(self._waiting.pop(package))
        sys.meta_path.insert(0, self)

    def undo(self) -> None:
        self.observer = None
        sys.meta_path.remove(self)
        _replace({id(s): s._function for s in self._stand_ins.values()})

    def _cover(self, library: str) -> None:
        if self.observer is None:
            return
        functions = {
            name: getattr(sys.modules[library], name, None) for name in WATCHED[library]
        }
        new = {
            id(f): StandIn(f"{library}.{name}", f, self)
            for name, f in functions.items()
            if f
        }
        self._stand_ins |= new
        _replace(new)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        library = self._waiting.pop(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._waiting[name] = library  # looking for a module does not import it
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_cover(module: ModuleType) -> None:
            execute(module)
            if module.__name__ in self._waiting:
                self._cover(self._waiting.pop(module.__name__))

        spec.loader.exec_module = execute_and_cover  # type: ignore[method-assign]
        return spec


def _replace(by_identity: dict[int, Any]) -> None:
    """Replace objects in the globals of every module, since libraries import functions by name."""
    for module in list(sys.modules.values()):
        names = (
            object.__getattribute__(module, "__dict__")
            if isinstance(module, ModuleType)
            else {}
        )
        for name, value in list(names.items()):
            if id(value) in by_identity:
                names[name] = by_identity[id(value)]
