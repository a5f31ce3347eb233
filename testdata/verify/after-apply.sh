tirsched matmul.py --verify -e 'i, j, k = sch.get_loops("C"); sch.reorder(k, j)' | grep T.grid
