sch.skip_zeros("Y")
