# The ring is declared whole by its writer, since the reader's region is what keeps it alive.
tirsched rolling-buffer-behind-a-cache.py --werror --verify -o "$SCRATCH/out.py" -r - <<'END'
steps:
  - make_stages: {}
  - compute_at: {block: S1, loop: S1w.0, preserve_unit_loops: true}
  - rolling_buffer: {block: S1, write_buffer_index: 0}
  - reindex_cache_write: {block: S1, write_buffer_index: 0, storage_scope: global, index_map: "lambda x0, x1: [x1, x0]"}
  - fuse: [P1_global.1, P1_global.2]
END
tirsched check "$SCRATCH/out.py" --werror
grep -o 'explicit_[a-z]*_region' "$SCRATCH/out.py"
