sch.split(sch.get_loops("A")[0], [None, 4 * T.vscale()], disable_predication=True)
