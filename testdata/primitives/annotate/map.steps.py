sch.annotate("B", "cost", {"flops": 1.5, "sizes": [1, 2]})
