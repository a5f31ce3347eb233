"""Runs the OpenCL that TVM builds, in Oclgrind, though TVM's wheel has no OpenCL runtime.

The host's part of a function is only sizes, allocations and launches. TVM prints it as Python, and
that text is run here. This needs pyopencl, and Oclgrind's ICD in OCL_ICD_VENDORS.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import tvm  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.typing import NDArray

# Threads may all store one value to global memory and read it, which Oclgrind calls a race too.
FAULT = re.compile(r"Write-write data race|data race at local|Invalid (read|write)|divergence")
UNSET_BYTE = 0x7F

Arrays = list[NDArray[Any]]
Built = Callable[[Arrays, dict[str, int]], Arrays]


class NotRunError(Exception):
    """The host does more than launch kernels."""


@dataclass
class Memory:
    data: Any

    def view(self, *_: Any) -> "Memory":
        return self


def split_and_source(func: Any) -> tuple[Any, str]:
    """The module once its kernels are functions of their own, and their OpenCL."""
    kept: list[Any] = []

    class Keeper:
        def run_before_pass(self, module: Any, info: Any) -> None:
            if info.name == "tirx.MakePackedAPI":
                kept.append(module)

    with tvm.transform.PassContext(instruments=[tvm.instrument.pass_instrument(Keeper)()]):
        built = tvm.tirx.build(func, target=tvm.target.Target("opencl", host="llvm"))
    return kept[0], "".join(part.inspect_source() for part in built.imports)


def build_for_opencl(func: Any, log: Path) -> Built:
    """Call it once in a process. Oclgrind writes what it finds to `log`."""
    module, source = split_and_source(func)
    os.environ.update(OCLGRIND_DATA_RACES="1", OCLGRIND_LOG=str(log))
    import pyopencl as cl  # type: ignore[import-not-found, import-untyped, unused-ignore]

    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    # Oclgrind computes wrongly with the two-bit integers that its optimiser makes.
    program = cl.Program(queue.context, source).build("-cl-opt-disable", cache_dir=False)

    def upload(array: NDArray[Any]) -> Memory:
        cells = array if array.size else np.zeros(1, array.dtype)
        return Memory(cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=cells))

    def allocate(shape: tuple[int, ...], dtype: str = "float32", **_: Any) -> Memory:
        return upload(np.full(max(prod(shape), 0) * np.dtype(dtype).itemsize, UNSET_BYTE, "u1"))

    def launch(name: str, *args: Any, launch_params: list[str], **_: Any) -> None:
        params = module[name].params
        extents = dict(zip(launch_params, args[len(params) :], strict=True))
        threads = [extents.get(f"threadIdx.{axis}", 1) for axis in "xyz"]
        blocks = [extents.get(f"blockIdx.{axis}", 1) for axis in "xyz"]
        values = [
            arg if isinstance(arg, cl.Buffer) else np.dtype(str(param.ty.dtype)).type(arg)
            for param, arg in zip(params, args, strict=False)
        ]
        if min(threads + blocks) > 0:
            grid = [a * b for a, b in zip(threads, blocks, strict=True)]
            cl.Kernel(program, name)(queue, grid, threads, *values)

    dialect = SimpleNamespace(
        func_attr=id,
        target=id,
        int64=int,
        int32=int,
        Cast=lambda _, value: value,
        min=min,
        max=max,
        grid=lambda *extents: product(*map(range, extents)),
        alloc_buffer=allocate,
        decl_buffer=lambda *_, data, **__: Memory(data),
        call_ffi_kernel=launch,
    )
    host = module["main"]
    body = "if True:\n" + re.split(r"def main\(.*\):\n", host.script())[1]

    def run(inputs: Arrays, sizes: dict[str, int]) -> Arrays:
        params = {p.name: upload(array) for p, array in zip(host.params, inputs, strict=True)}
        try:
            exec("from __future__ import annotations\n" + body, {"T": dialect, **sizes, **params})
        except (AttributeError, NameError, TypeError) as error:
            raise NotRunError from error
        results = [np.empty_like(array) for array in inputs]
        for result, memory in zip(results, params.values(), strict=True):
            if result.size:
                cl.enqueue_copy(queue, result, memory.data)
        return results

    return run


def has_fault(log: Path) -> bool:
    """Whether Oclgrind has seen a race, a stray access or a divergent barrier."""
    return log.exists() and bool(FAULT.search(log.read_text()))
