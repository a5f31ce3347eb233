sch.transform_layout("B", ("write", 0), lambda i: (i * 3 % 10,), assume_injective_transform=True)
