sch.winograd("Y", tile=2)
