read_text() {
    printf '%b' "$1" | tirsched fmt - 2>&1 || echo "exit $?"
}
head='@T.prim_func(s_tir=True)\ndef f(A: T.Buffer((8,), "float32")):\n'

echo '== A statement that lost its indentation'
read_text "$head"'    A[0] = 1\nA[1] = 2\n'
echo '== A decorator without a function'
read_text '@T.prim_func(s_tir=True)\n'
echo '== One name twice'
read_text "$head"'    A[0] = 1\n'"$head"'    A[0] = 2\n'
echo '== An open string in what is only copied'
read_text 'metadata = load("""{\n'"$head"'    A[0] = 1\n'
echo '== A decorator within a docstring starts nothing'
read_text "$head"'    """\n@T.prim_func\n    """\n    A[0] = 1\n'
echo '== Calls between functions'
read_text '@I.ir_module\nclass Module:
    @T.prim_func(s_tir=True)
    def f(A: T.Buffer((8,), "float32")):
        cls = Module
        A[0] = cls.twice(A[1]) + 1
    @T.prim_func(private=True, s_tir=True)
    def twice(x: T.float32) -> T.float32:
        return x * 2\n'
