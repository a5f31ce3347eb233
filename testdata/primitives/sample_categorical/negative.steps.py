sch.sample_categorical([2, 4], [1.5, -0.5])
