"""JAX set up for games and trainers: programs that are kept between runs, and calls that stay on the CPU."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import jax

Function = TypeVar("Function", bound=Callable[..., Any])

CONFIG: Any = jax.config
CACHE_BYTES = 256 * 2**20


@cache
def keep_programs() -> None:
    """Turn on JAX's disk cache, unless the user has set one up."""
    if CONFIG.jax_compilation_cache_dir is None:
        CONFIG.update("jax_compilation_cache_dir", str(Path.home() / ".cache" / "astorids" / "jax"))
        CONFIG.update("jax_compilation_cache_max_size", CACHE_BYTES)
        CONFIG.update("jax_persistent_cache_min_compile_time_secs", 0.05)


def on_cpu(function: Function) -> Function:
    """`jax.jit` for a function that Python calls once a step, where a GPU would only add delay."""

    @cache
    def program() -> Any:  # made late, so that an import does not start JAX's devices
        keep_programs()
        # Handing so short a call to another thread doubles its cost. This counts if JAX has not yet started.
        CONFIG.update("jax_cpu_enable_async_dispatch", False)
        cpu = jax.sharding.SingleDeviceSharding(jax.devices("cpu")[0])
        return jax.jit(function, in_shardings=cpu, out_shardings=cpu)

    return cast(Function, lambda *arguments: program()(*arguments))
