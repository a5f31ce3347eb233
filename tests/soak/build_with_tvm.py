"""Compares the soak's cases as TVM builds them.

    soak -n 3000 -o FOLDER [-l opencl]
    python tests/soak/build_with_tvm.py build/tirsched FOLDER [--target opencl]

Each recipe goes through the real program. The kernel and the result are then built and run in a
child process, which TVM may crash. Exits with 1 if a result is wrong and nothing warned of it.
"""

import argparse
import os
import re
import runpy
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import tvm  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.typing import NDArray
from tvm_opencl import Arrays, Built, NotRunError, build_for_opencl, has_fault

SECONDS_A_CASE = 60
EXIT_REFUSED = 3
SIZES = ({"n": 1, "m": 1}, {"n": 4, "m": 2}, {"n": 5, "m": 7})
# Steps may regroup sums, and TVM keeps narrow intermediate values in float32. The narrowest type
# that a kernel names sets its tolerance, relative to the largest element of an array.
TOLERANCES = (("float8", 0.3), ("bfloat16", 0.05), ("float16", 0.01), ("", 1e-4))
WARM_UP = """
@T.prim_func(s_tir=True)
def main(A: T.Buffer((1,), "int32")):
    A[0] = 0
"""


class Outcome(Enum):
    SAME = "same"
    DIFFERENT = "different"
    RESULT_CRASHES = "the result crashes"
    RESULT_RACES = "the result races, or leaves a buffer"
    RESULT_UNBUILT = "TVM cannot build the result"
    KERNEL_UNBUILT = "TVM cannot build or run the kernel"
    KERNEL_WRONG = "the kernel itself is built wrongly"
    NOT_RUN = "not run"


def invocations(recipe: str, target: str) -> Iterator[tuple[str, list[str]]]:
    """The steps and the options of each run of the program: `reload` and `rules` end one."""
    steps = ""
    for line in recipe.splitlines()[1:]:
        if line.startswith("- rules: "):
            yield steps, ["--rules", "default", "-t", line.removeprefix("- rules: ")]
            steps = ""
        elif line.startswith("- reload"):
            yield steps, ["-t", target]
            steps = ""
        else:
            steps += line + "\n"
    yield steps, ["-t", target]


def schedule(program: Path, kernel: Path, work: Path, target: str) -> tuple[str, Path]:
    """How the program ends, and the file of its result."""
    ending, source = "silent", kernel
    intrinsics = kernel.with_name("intrinsics.py")
    runs = invocations(kernel.with_suffix(".yaml").read_text(), target)
    for number, (steps, options) in enumerate(runs):
        if not steps and "--rules" not in options:
            continue
        recipe, result = work / "recipe.yaml", work / f"result{number}.py"
        recipe.write_text("mark: false\nsteps:\n" + steps)
        command = [program, source, "--intrinsics", intrinsics, "-o", result, *options]
        try:
            run = subprocess.run(
                [str(word) for word in command + (["-r", recipe] if steps else [])],
                capture_output=True,
                text=True,
                timeout=SECONDS_A_CASE,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return "failed", source
        if run.returncode != 0:
            return ("refused" if run.returncode == EXIT_REFUSED else "failed"), source
        if "warning" in run.stderr:
            ending = "warned"
        source = result
    return ending, source


def extent_at(extent: object, sizes: dict[str, int]) -> int:
    """Of the generator's forms: 4, n, n + 2 and n - 1, in either width."""
    text = re.sub(r"T\.int64|[() ]", "", str(extent))
    return sum(sizes[term] if term in sizes else int(term) for term in re.findall(r"-?\w+", text))


def make_inputs(func: Any, sizes: dict[str, int]) -> Arrays:
    """Small whole numbers. The generator's X arrays hold indices, its L arrays ends of loops."""
    random = np.random.default_rng(1)
    shapes = {p.name: [extent_at(extent, sizes) for extent in p.shape] for p in func.params}
    shortest = min(min(shape, default=1) for name, shape in shapes.items() if name[0] != "L")
    arrays = []
    for param in func.params:
        shape, dtype = shapes[param.name], str(param.dtype)
        low, high = (0 if dtype.startswith(("uint", "bool")) else -4), 8
        if param.name[0] in "XL":
            low, high = 0, (shape[0] if param.name[0] == "X" else shortest + 1)
        arrays.append(np.asarray(random.integers(low, high, shape)).astype(dtype))
    return arrays


def outputs(executable: Any, inputs: Arrays) -> Arrays:
    tensors = [tvm.runtime.tensor(array) for array in inputs]
    executable["main"](*tensors)
    return [tensor.numpy() for tensor in tensors]


def agree(a: NDArray[Any], b: NDArray[Any], tolerance: float) -> bool:
    if "float" not in str(a.dtype):
        return bool(np.array_equal(a, b))
    a, b = a.astype("float64"), b.astype("float64")
    scale = np.max(np.abs(a), initial=1, where=np.isfinite(a))
    return bool(np.allclose(a, b, rtol=0, atol=tolerance * scale, equal_nan=True))


def build_for_llvm(func: Any) -> Built:
    executable = tvm.compile(func, target="llvm")
    executable.jit()
    return lambda arrays, _: outputs(executable, arrays)


def compare_here(kernel: Path, result: Path, target: str, parent: Connection) -> None:
    """Before each part, tells the parent what the outcome is if this process gets no further."""
    signal.alarm(SECONDS_A_CASE)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    parent.send(Outcome.KERNEL_UNBUILT)
    func = runpy.run_path(str(kernel))["main"]
    reference = tvm.compile(func, target="llvm")
    inputs = [make_inputs(func, sizes) for sizes in SIZES]
    expected = [outputs(reference, arrays) for arrays in inputs]

    parent.send(Outcome.RESULT_UNBUILT)
    scheduled = runpy.run_path(str(result))["main"]
    log = result.with_suffix(".log")
    built = build_for_llvm(scheduled) if target == "llvm" else build_for_opencl(scheduled, log)

    parent.send(Outcome.RESULT_CRASHES)
    tolerance = next(limit for dtype, limit in TOLERANCES if dtype in kernel.read_text())
    is_same = True
    for sizes, arrays, wanted in zip(SIZES, inputs, expected, strict=True):
        try:
            got = built(arrays, sizes)
        except NotRunError:
            parent.send(Outcome.NOT_RUN)
            return
        except (RuntimeError, AssertionError):
            if "assert " in result.read_text():
                continue  # `bound` has fixed a size, as it was asked to
            raise
        is_same &= all(agree(a, b, tolerance) for a, b in zip(wanted, got, strict=True))
    if has_fault(log):
        parent.send(Outcome.RESULT_RACES)
        return
    parent.send(Outcome.SAME if is_same else Outcome.DIFFERENT)
    if is_same:
        return

    # LLVM 22 has turned a total of differences into 0, in a kernel that no step had touched.
    plain = tvm.compile(func, target={"kind": "llvm", "opt-level": 0})
    for arrays, wanted in zip(inputs, expected, strict=True):
        got = outputs(plain, arrays)
        if not all(agree(a, b, tolerance) for a, b in zip(wanted, got, strict=True)):
            parent.send(Outcome.KERNEL_WRONG)


def compare(program: Path, kernel: Path, result: Path, target: str) -> Outcome:
    if target == "opencl" and re.search("float8|float16", kernel.read_text()):
        return Outcome.NOT_RUN  # Oclgrind fails on most
    findings = subprocess.run([program, "check", kernel], capture_output=True, check=False).stderr
    if b"only for one iteration" in findings or b"TVM 0.27" in findings:
        return Outcome.KERNEL_WRONG
    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=compare_here, args=(kernel, result, target, sender))
    child.start()
    child.join()
    outcome = Outcome.KERNEL_UNBUILT
    while receiver.poll():
        outcome = receiver.recv()
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare the soak's cases as TVM builds them.")
    parser.add_argument("program", type=Path, help="the tirsched binary")
    parser.add_argument("folder", type=Path, help="what `soak -o` wrote")
    parser.add_argument("--target", choices=("llvm", "opencl"), default="llvm")
    parser.add_argument("--silent", action="store_true", help="build no case that has a warning")
    parser.add_argument("-v", "--verbose", action="store_true", help="print a line for each case")
    args = parser.parse_args()
    os.environ.setdefault("TVM_NUM_THREADS", "2")
    tvm.compile(tvm.script.from_source(WARM_UP), target="llvm")  # or each child would pay for it

    counts: Counter[tuple[str, str]] = Counter()
    failures = 0
    for recipe in sorted(args.folder.glob("*.yaml"), key=lambda path: int(path.stem)):
        kernel = recipe.with_suffix(".py")
        with tempfile.TemporaryDirectory() as work:
            ending, result = schedule(args.program, kernel, Path(work), args.target)
            outcome = Outcome.NOT_RUN
            is_wanted = ending == "silent" or (ending == "warned" and not args.silent)
            if is_wanted and result != kernel:
                outcome = compare(args.program, kernel, result, args.target)
        counts[ending, outcome.value] += 1
        is_wrong = outcome in (Outcome.DIFFERENT, Outcome.RESULT_CRASHES, Outcome.RESULT_RACES)
        fails = ending == "failed" or (ending == "silent" and is_wrong)
        failures += fails
        if fails or args.verbose:
            in_soak = recipe.read_text().splitlines()[0].removeprefix("# ")
            heading = f"{'FAIL ' if fails else ''}seed {recipe.stem}"
            print(f"{heading}: {ending} ({in_soak} in the soak), {outcome.value}", flush=True)

    print("| Ending | Once built | Cases |\n|---|---|--:|")
    for (ending, text), count in sorted(counts.items()):
        print(f"| {ending} | {text} | {count} |")
    passed = counts["silent", Outcome.SAME.value]
    print(f"tvm: {passed} passed, {failures} failed")
    return int(failures > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main())
