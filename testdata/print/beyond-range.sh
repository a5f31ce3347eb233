# The least float64 is minus infinity as a float32, and not the least float32.
printf '%s\n' '@T.prim_func(s_tir=True)' 'def f(y: T.Buffer((1,), "float32")):' '    y[0] = T.min_value("float64")' |
    tirsched fmt | tirsched fmt | tail -n 1
