"""Numba set up for game kernels: a disk cache that sees every source file and bears a read-only disk."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import caching
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels work in arrays that their caller owns. Counting references to those is costly,
# and so is passing them down through real calls.
OPTIONS = {"error_model": "numpy", "_nrt": False, "forceinline": True}

if numba.config.DISABLE_JIT:
    np.seterr(over="ignore")  # random streams wrap around on purpose


def compiled(function: Function) -> Function:
    """A function that kernels call. From Python it runs as plain Python."""
    return register_jitable(no_cfunc_wrapper=True, **OPTIONS)(function)


def inlined(function: Function) -> Function:
    """For kernels only: a function that returns records, which a real call would copy."""
    return numba.njit(inline="always")(function)


def kernel(function: Function) -> Function:
    """A compiled entry point. It allocates nothing, checks no bounds, and releases the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return dispatcher


@cache
def _source_hash(package: Path) -> str:
    sources = sorted({*package.rglob("*.py"), Path(__file__), Path(__file__).with_name("stream.py")})
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def _announce_compiling() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("Compiling the game. Later runs skip this.", file=sys.stderr)


class _WholeGameStamp:
    """Numba stamps a kernel with its own file only, and would miss a change in a callee's."""

    _py_file: str

    def get_source_stamp(self) -> str:
        folders = Path(self._py_file).parents
        return _source_hash(next((f for f in folders if f.parent.name == "games"), folders[0]))


class _Chosen(_WholeGameStamp, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    pass


class _BesideSource(_WholeGameStamp, caching.InTreeCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        # An image compiles while it is built, and then runs on a read-only disk.
        if not any(Path(self.get_cache_path()).glob("*.nbi")):
            super().ensure_cache_path()


class _UserWide(_WholeGameStamp, caching.UserWideCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        with suppress(OSError):
            super().ensure_cache_path()


class _Locations(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Chosen, _BesideSource, _UserWide)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Locations

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            if cached := super().load_overload(signature, context):
                return cached
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)
