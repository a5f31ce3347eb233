place = sch.sample_compute_location("B", decision=0)
sch.compute_at("B", place)
