sch.sample_categorical([2, 4, 6], [0.5, 0.5])
