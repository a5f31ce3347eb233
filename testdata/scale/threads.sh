# Output, traces, messages and the exit code are the same bytes for every -j.
../../tests/bench/generate kernels 60 >"$SCRATCH/module.py"
cd "$SCRATCH"

# same_for_all_jobs LABEL ARGUMENTS...
same_for_all_jobs() {
    local -r label=$1
    local jobs status
    shift
    for jobs in 1 2 7 ''; do
        rm -f trace.*
        status=0
        tirsched "$@" ${jobs:+-j "$jobs"} >output 2>messages || status=$?
        echo "exit $status" | cat - output messages >"all$jobs"
        find . -name 'trace.*' -exec cat {} + >>"all$jobs"
        cmp all1 "all$jobs"
    done
    echo "$label: exit $status, $(grep -c '^    def ' output) functions," \
        "$(grep -c ': warning: ' messages) warnings"
    grep ': error: ' messages || true
}

cat >warns.yaml <<'END'
functions:
  "matmul*": {steps: [{parallel: product.k, optional: true}], mark: false}
rules: [default]
END
cat >fails.yaml <<'END'
functions:
  "matmul*": {steps: [{parallel: product.k, optional: true}]}
  softmax32: {steps: [{parallel: peak.k}]}
  transpose34: {steps: [{compute_inline: transpose}]}
END

tirsched module.py --rules default -t cuda -j 7 --time 2>&1 >/dev/null | tail -n 1
same_for_all_jobs "GPU rules" module.py -r warns.yaml -t cuda --report --trace trace.py
same_for_all_jobs "CPU rules" module.py --rules default -t llvm --trace trace.json
same_for_all_jobs "two refusals" module.py -r fails.yaml --trace trace.py
same_for_all_jobs "fmt" fmt module.py
sed 's/X\[vb, vc, vy + vdy/Z[vb, vc, vy + vdy/' module.py >broken.py
same_for_all_jobs "fmt with twelve errors" fmt broken.py
