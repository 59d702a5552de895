"""Patterns that are compiled on first use, since most commands classify nothing."""

import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, cast


class _OnFirstUse:
    def __init__(self, compile_pattern: Callable[[], Any]) -> None:
        self._compile = compile_pattern

    @cached_property
    def _compiled(self) -> Any:
        return self._compile()

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._compiled, name)
        setattr(self, name, value)  # later look-ups skip this method
        return value


def on_first_use(compile_pattern: Callable[[], Any]) -> Any:
    return _OnFirstUse(compile_pattern)


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", on_first_use(partial(re.compile, pattern, flags)))
