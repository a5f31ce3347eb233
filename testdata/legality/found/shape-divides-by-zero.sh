# The shape of a temporary is computed even where its loops are empty.
tirsched shape-divides-by-zero.py -e 'sch.fuse(*sch.get_loops("B")); sch.make_stages()' 2>&1 | grep -E 'error|warning'
