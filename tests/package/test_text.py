"""The installed package on text, which needs no TVM."""

import pickle
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import tirsched

EXAMPLES = Path(__file__).parents[2] / "testdata/examples"
MATMUL = (EXAMPLES / "matmul.py").read_text()
SCATTER = """
@T.prim_func(s_tir=True)
def put(A: T.Buffer((8,), "float32"), X: T.Buffer((8,), "int32"), B: T.Buffer((8,), "float32")):
    for i in range(8):
        with T.sblock("B"):
            vi = T.axis.spatial(8, i)
            B[X[vi]] = A[vi]
"""


def test_text_comes_back_scheduled():
    assert "T.thread_binding" in tirsched.apply(MATMUL, rules="default", target="cuda")


def test_options_take_paths_lists_and_mappings():
    text = tirsched.apply(
        MATMUL,
        recipe=EXAMPLES / "matmul.yaml",
        define={"tile": 4},
        eval=['sch.annotate("C", "a", -1)', 'sch.annotate("C", "b", "é")'],
        target={"kind": "llvm"},
        werror=False,
        seed=None,
    )
    assert "T.vectorized(4)" in text and '"a": -1' in text and '"b":' in text


def test_a_refusal_holds_its_diagnostics():
    with pytest.raises(tirsched.Error, match="reduce axis") as caught:
        tirsched.apply(MATMUL, eval='sch.parallel("C.k")')
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.diagnostics[0].code) == (3, "refused")
    assert error.diagnostics[0].function == "matmul"


def test_a_misspelt_keyword_is_bad_input():
    with pytest.raises(tirsched.Error, match="--rules") as caught:
        tirsched.apply(MATMUL, rulse="default")
    assert caught.value.status == 2


def test_a_warning_points_at_the_caller():
    with pytest.warns(tirsched.ScheduleWarning) as caught:
        tirsched.apply(SCATTER, eval='sch.parallel("B.i")')
    assert caught[0].message.diagnostic.code == "assumes-distinct-indices"
    assert caught[0].filename == __file__
    with pytest.raises(tirsched.Error):
        tirsched.apply(SCATTER, eval='sch.parallel("B.i")', werror=True)


def test_a_report_goes_to_standard_error(capsys):
    tirsched.apply(MATMUL, rules="default", target="llvm", report=True)
    assert "cpu.Matmul" in capsys.readouterr().err


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="bytes"):
        tirsched.apply(MATMUL.encode())


@pytest.mark.parametrize(
    "command",
    [[sys.executable, "-m", "tirsched"], [Path(sysconfig.get_path("scripts"), "tirsched")]],
)
def test_the_program_is_installed(command):
    assert subprocess.check_output([*command, "--version"], text=True).startswith("tirsched ")
    assert subprocess.run([*command, "nothing.py"], capture_output=True).returncode == 2


def test_tvm_is_not_imported():
    code = "import sys, tirsched; sys.exit('tvm' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
