# An `if` around just the block is as good as its T.where.
tirsched under-if.py --verify -e 'sch.rfactor(sch.get_loops("sum")[1], factor_axis=0)'
tirsched under-if.py --verify -e 'sch.blockize(sch.get_loops("sum")[2])'
