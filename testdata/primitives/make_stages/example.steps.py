sch.make_stages()
