"""Runs random programs in CPython and in tirsched, and compares their results.

    python3 tests/python/compare.py build/tirsched --count 100000

tirsched may decline with exit 2. If it answers, it must agree with CPython, and for a program that
reads the environment with every value tried there. Exits with 1 on a difference.
"""

import argparse
import ast
import io
import itertools
import os
import pickle
import re
import signal
import subprocess
import sys
import warnings
from collections import Counter
from multiprocessing import Pool
from types import CodeType
from typing import Any

from expressions import PRELUDE
from programs import Program

KERNEL = """
from tvm.script import tirx as T
@T.prim_func
def shown():
    T.func_attr({"result": result})
    T.evaluate(0)
"""


def result_in_cpython(code: CodeType, environment: tuple[str, str]) -> str | None:
    """None if the program raises."""
    os.environ["U"], os.environ["V"] = environment
    names: dict[str, Any] = {"__name__": "__main__"}
    try:
        exec(code, names)
        return str(names["result"])
    except Exception:
        return None


def results_in_cpython(code: CodeType, values: str) -> set[str | None]:
    """In a child, which is killed if it takes long; then there are none."""
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        signal.setitimer(signal.ITIMER_PROF, 0.5)
        sys.stdout = sys.stderr = io.StringIO()
        results = {result_in_cpython(code, pair) for pair in itertools.product(values, values)}
        with open(writer, "wb") as pipe:
            pickle.dump(results, pipe)
        os._exit(0)
    os.close(writer)
    with open(reader, "rb") as answer:
        data = answer.read()
    return set() if os.waitpid(child, 0)[1] else set(pickle.loads(data))


def judge(tool: str, seed: int) -> tuple[str, str]:
    """The outcome, and what is to be said of it."""
    program = Program(seed)
    text = program.text()
    try:
        code = compile(text, "<program>", "exec")
    except SyntaxError:
        return "left out", ""
    wanted = results_in_cpython(code, "01" if program.has_unknowns else "0")
    if not wanted:
        return "left out", ""
    run = subprocess.run(
        [tool, "script", "--value", "shown"],
        input=text + KERNEL,
        capture_output=True,
        encoding="utf-8",
        check=False,
        timeout=60,
    )
    # What the outside world makes a script raise does not decide what it writes otherwise.
    answers = wanted - {None}
    if run.returncode == 2:
        if len(answers) != 1:
            return "rightly refused", ""
        return "declined", re.sub(r"\(line \d+\)|^\S+ error: ", "", run.stderr.split("\n")[0])
    found = re.search(r'"result": (".*")\}', run.stdout)
    got = ast.literal_eval(found[1]) if found else f"exit {run.returncode}: {run.stderr}"
    if answers == {got}:
        return "same", ""
    return "different", f"seed {seed}:\n  CPython  {wanted}\n  tirsched {got!r}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--show", action="store_true", help="print the first program, and stop")
    parser.add_argument("--reasons", action="store_true", help="list why tirsched declined")
    args = parser.parse_args()
    if args.show:
        print(Program(args.seed).text() + KERNEL)
        return 0
    warnings.simplefilter("ignore", SyntaxWarning)
    exec(PRELUDE, {})  # so that no child has to import its modules
    with Pool() as pool:
        seeds = range(args.seed, args.seed + args.count)
        verdicts = pool.starmap(judge, [(args.tool, seed) for seed in seeds], chunksize=50)
    for outcome, remark in verdicts:
        if outcome == "different":
            print("FAIL", remark)
    if args.reasons:
        reasons = Counter(remark for outcome, remark in verdicts if outcome == "declined")
        for reason, count in reasons.most_common(30):
            print(f"{count:7} {reason}")
    counts = Counter(outcome for outcome, _ in verdicts)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    return 1 if counts["different"] or counts["same"] < args.count // 2 else 0


if __name__ == "__main__":
    sys.exit(main())
