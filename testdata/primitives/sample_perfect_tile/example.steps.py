i, = sch.get_loops("B")
tiles = sch.sample_perfect_tile(i, 2, decision=[3, 4])
sch.split(i, tiles)
