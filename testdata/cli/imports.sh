. ./try.bash
cat >classic.py <<'END'
import tvm
from tvm.script import tir as T

@tvm.script.ir_module
class Kernels:
  @T.prim_func
  def fill(a: T.handle):
    n = T.int64()
    A = T.match_buffer(a, (n,))
    for i in range(n):
      A[i] = 0.0

print(Kernels)
END
tirsched fmt classic.py --dialect 0.27
