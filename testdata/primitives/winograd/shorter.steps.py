sch.winograd("Y")
