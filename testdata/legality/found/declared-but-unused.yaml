# That "copy" declares a read of Scaled does not keep that buffer alive across the loop.
- split: {loop: scale.0, factors: [null, 5], as: [outer, inner]}
- reverse_compute_at: {block: sum, loop: outer}
- reverse_compute_at: {block: sum, loop: inner, preserve_unit_loops: false}
