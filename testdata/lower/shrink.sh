# A temporary lives in the loop around its uses, with room for one iteration; but no cell is lost.
. ./lower.bash
lower blur 'sch.compute_at("D", "B.i")'
lower blur 'sch.compute_at("D", "B.i")' 'sch.storage_align("D", 0, 0, 4, 1)'
lower carried
lower carried_by_rows
