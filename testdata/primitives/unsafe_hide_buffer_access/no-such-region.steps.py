sch.unsafe_hide_buffer_access("B", "write", [1])
