sch.transform_layout("B", ("write", 0), lambda i: (i % 4,), assume_injective_transform=True)
