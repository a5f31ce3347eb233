tirsched matmul.py --verify -e 'i, j, k = sch.get_loops("C"); sch.split(i, [None, 4], disable_predication=True)'
