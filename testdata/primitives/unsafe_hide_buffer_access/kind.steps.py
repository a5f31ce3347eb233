sch.unsafe_hide_buffer_access("B", "load", [0])
