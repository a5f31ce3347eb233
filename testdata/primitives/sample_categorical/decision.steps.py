sch.sample_categorical([2, 4], [0.5, 0.5], decision=2)
