# A float sum of plain loops is not regrouped, by rfactor or by a new order of its terms.
steps='sch.make_stages(); i, j, k = sch.get_loops("total"); a, b = sch.split(k, [4, 4])'
tirsched input.py -e "$steps; sch.rfactor(b, 0)" 2>&1 | grep error:
tirsched input.py -e "$steps; sch.reorder(b, a)" 2>&1 | grep -Eo '(error|warning): reorder'
tirsched input.py -e "$steps; sch.reorder(a, i)" --werror --verify | grep 'for '
