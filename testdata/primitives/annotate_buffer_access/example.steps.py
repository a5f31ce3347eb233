sch.annotate_buffer_access("B", 0, "read", lambda i: ((i, i + 2),))
