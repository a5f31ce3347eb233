# Directives and their notes work in trace lines as they do in a recipe.
steps() { tirsched "$@" --trace - -o /dev/null | grep 'sch\.' | grep -v 'sch\.get_'; }
steps concurrency/input.py -e 'sch.atomic("C"); sch.vectorize(sch.get_loops("C")[-1])'
steps compute_with/equal.py -e 'sch.compute_with("C", sch.get_loops("D")[0])'
steps tails/input.py -e 'sch.split(sch.get_loops("P")[0], [None, 4], tail="round_up")'

# A trace carries no target, so its replay does not ask for LLVM.
steps prefetch/input.py -t cuda -e 'sch.prefetch("A", sch.get_loops("C")[0])'
