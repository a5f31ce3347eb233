# The rows of bench; the figures themselves are not compared.
set +e
cp ../examples/{matmul,model}.py ../examples/matmul.yaml "$SCRATCH"
cd "$SCRATCH" || exit
mask() { sed -E 's/([:,] ?)[0-9][0-9.e+-]*/\1#/g'; }
tirsched bench matmul.py -r matmul.yaml --sweep tile=8,0 --threads 1 --format csv 2>&1 | grep -v '^ ' | mask
tirsched bench model.py -f 'trans*' -f 'fused*' --threads 1 --format json | mask
echo '== outputs are compared first'
sed 's/+= A/-= A/' matmul.py >wrong.py
tirsched bench matmul.py wrong.py 2>&1 | sed 's/ is .*//'
echo "[exit ${PIPESTATUS[0]}]"
echo '== a hopeless variant is stopped'
printf '@T.prim_func(s_tir=True)\ndef f(A: T.Buffer((1,), "int32")):\n    A[0] = 1\n' >quick.py
{ cat quick.py && echo '    T.call_extern("int32", "pause")'; } >stuck.py
tirsched bench quick.py stuck.py --timeout 0.5 | sed -n '1p; $p' | sed -E 's/< [0-9.]+/< #/; s/ +/ /g'
echo '== mistakes'
tirsched bench matmul.py -r matmul.yaml --sweep tiles=8 2>&1
tirsched bench ../*/nothing.py 2>&1
tirsched bench matmul.py --format dot 2>&1 || true
