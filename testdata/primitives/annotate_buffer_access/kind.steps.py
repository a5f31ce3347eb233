sch.annotate_buffer_access("B", 0, "load", lambda i: (i,))
