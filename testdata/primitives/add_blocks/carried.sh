# A loop that carries a value gets an opaque axis.
tirsched input.py -e 'sch.parallel(sch.get_loops(sch.add_blocks()[1])[0])' 2>&1 | grep error:
tirsched input.py -e 'sch.add_blocks(); sch.add_blocks()' 2>&1 | grep error:
