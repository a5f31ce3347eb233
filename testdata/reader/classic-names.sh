tirsched fmt classic-names.py
tirsched fmt classic-names.py --dialect 0.27
echo '== An import of tirx outweighs an old key'
printf 'from tvm.script import tirx as T\n@T.prim_func\ndef f():\n    T.func_attr({"tir.noalias": True})\n    x = 1\n' |
    tirsched fmt
