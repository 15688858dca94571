"""JAX set up for games and trainers: programs that are kept between runs, and calls that stay on the CPU."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import jax

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_BYTES = 256 * 2**20


@cache
def keep_programs() -> None:
    """Turn on JAX's disk cache, unless the user has set one up."""
    config: Any = jax.config
    if config.jax_compilation_cache_dir is None:
        config.update("jax_compilation_cache_dir", str(Path.home() / ".cache" / "astorids" / "jax"))
        config.update("jax_compilation_cache_max_size", CACHE_BYTES)
        config.update("jax_persistent_cache_min_compile_time_secs", 0.05)


def on_cpu(function: Function) -> Function:
    """`jax.jit` for a function that Python calls once a step, where a GPU would only add delay."""

    @cache
    def program() -> Any:  # made late, so that an import does not start JAX's devices
        keep_programs()
        cpu = jax.sharding.SingleDeviceSharding(jax.devices("cpu")[0])
        return jax.jit(function, in_shardings=cpu, out_shardings=cpu)

    return cast(Function, lambda *arguments: program()(*arguments))
