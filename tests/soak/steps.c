/* The kinds of random step, as templates of lines of a recipe, and how likely each is.
 *
 * A few kinds are several steps, of which the last would seldom apply by chance. Two kinds are the
 * judge's: the default rules of a target, and printing the kernel to go on with what is read back.
 * Those of weight 0 are drawn only for code that runs on a GPU. */
#include "ir/base/text.h"
#include "tests/soak/template.h"

#define SCOPE "%(global|local|shared)"
#define KEEP "%(false|false|true)"

static const struct {
    int weight;
    const char *template;
} kinds[] = {
    {10, "split: {loop: %l, factors: %([null, %f]|[%f, null]|[null, %f, %f])%(|||, "
         "preserve_unit_iters: false)}"},
    {6, "fuse: %([%l, %n]|[%l, %n]|[%l, %n, %n]|{loops: [%l, %n], preserve_unit_iters: false})"},
    {6, "reorder: %([%L, %l]|[%l, %l]|[%l, %l, %l])"},
    {3, "merge: [%l, %y]"},
    {1, "loop_partition: {loop: %l, factors: %([%f, null]|[%f, %f, null])}"},
    {1, "add_unit_loop: %(%b|%l)"},
    {2, "add_blocks: {}"},
    {2, "widen_indices: {}"},
    {6, "make_stages: {}"},
    {1, "reorder_block_iter_var: {block: %b, new_order: %O}"},
    {3, "parallel: %l"},
    {3, "vectorize: %l"},
    {1, "unroll: %l"},
    {4, "bind: {loop: %l, thread_axis: %(threadIdx.x|blockIdx.x|threadIdx.y|vthread.x)}"},
    {12, "compute_at: {block: %b, loop: %(%C|%C|%C|%x), preserve_unit_loops: " KEEP
         "%(||, index: -2)}"},
    {12, "reverse_compute_at: {block: %b, loop: %(%P|%P|%P|%x), preserve_unit_loops: " KEEP
         "%(||, index: -2)}"},
    {5, "compute_inline: %T%b"},
    {5, "reverse_compute_inline: %b"},
    {8, "fuse_reduction_epilogue: %k{reduction_block: %b, epilogue_block: %c}"},
    {3, "cache_read: {block: %b, read_buffer_index: %r, storage_scope: " SCOPE
        "%(|||, consumer_blocks: [%b])}"},
    {3, "cache_write: {block: %b, write_buffer_index: 0, storage_scope: " SCOPE
        "%(|||, consumer_blocks: [%c])}"},
    {3, "cache_inplace: {block: %b, read_buffer_index: %u, storage_scope: " SCOPE "}"},
    {2, "cache_index: {block: %b, storage_scope: %(global|global|local), cse_thresh: %(0|0|2)}"},
    {2, "reindex: {block: %b, buffer: %([read, %r]|[write, 0])}"},
    {2, "reindex_cache_read: {block: %b, read_buffer_index: %r, storage_scope: " SCOPE
        ", index_map: %I}"},
    {2, "reindex_cache_write: {block: %b, write_buffer_index: 0, storage_scope: " SCOPE
        ", index_map: %I}"},
    {2, "read_at: {loop: %l, block: %b, read_buffer_index: %r, storage_scope: " SCOPE "}"},
    {2, "write_at: {loop: %l, block: %b, write_buffer_index: 0, storage_scope: " SCOPE "}"},
    {6, "decompose_reduction: %k{block: %b, loop: %l}"},
    {8, "rfactor: %k{loop: %(%l|%L|%L), factor_axis: %(0|-1|1)}"},
    {2, "set_scope: %T{block: %b, buffer_index: 0, storage_scope: %(local|shared)}"},
    {1, "storage_align: %T{block: %b, buffer_index: 0, axis: %a, factor: 8, offset: %f}"},
    {1, "rolling_buffer: %T{block: %b, write_buffer_index: 0}"},
    {4, "transform_layout: {block: %b, buffer: [write, 0], index_map: %i%(|, pad_value: 0|, "
        "pad_value: 0|, assume_injective_transform: true)}"},
    {3, "transform_block_layout: {block: %b, index_map: %I}"},
    {4, "pad_einsum: {block: %b, padding: %p}"},
    {5, "decompose_padding: %z{block: %b, loop: %l}"},
    {2, "blockize: %(%l|%l|%l|[%b]|[%b, %c])"},
    {4, "tensorize: {block_or_loop: %4, tensor_intrin: %t}"},
    {1, "annotate: {block_or_loop: %(%b|%l), ann_key: note, ann_val: 1}"},
    {1, "annotate: {block_or_loop: %b, ann_key: note, ann_val: 1}\n"
        "- unannotate: {block_or_loop: %b, ann_key: note}"},
    {2, "annotate_buffer_access: {block: %b, buffer_index: 0, buf_type: read, gen_new_ranges: %w}"},
    {1, "unsafe_hide_buffer_access: {block: %b, buf_type: %(read|write), buf_index_array: [0]}"},

    {3, "compute_root: %b"},
    {3, "store_at: %T{block: %b, loop: %(%m|%m|%m|%l)}"},
    {3, "store_root: %T%b"},
    {4, "fold_storage: %T{block: %b, axis: %a, factor: %f, forward: %(true|true|false)}"},
    {1, "reorder_storage: %T{block: %b, order: %o}"},
    {1, "align_storage: %T{block: %b, axis: %a, alignment: %f}"},
    {1, "store_in: %T{block: %b, memory: %(stack|heap|register)}"},
    {3, "bound: {block: %b, axis: %a, %(|min: 0, |min: 1, )extent: %(%f|8|12)}"},
    {3, "align_bounds: %T{block: %b, axis: %a, modulus: %f, remainder: %(0|1)}"},
    {3, "align_extent: %T{block: %b, axis: %a, modulus: %f}"},
    {1, "wrap: {buffer: %R%(|, consumers: [%b])}"},
    {2, "clone_in: {block: %b, consumers: [%c]}"},
    {1, "async: %b"},
    {6, "split: {tail: %(round_up|predicate_loads|shift_inwards|auto), loop: %l, "
        "factors: [null, %f]}"},
    {4, "compute_with: {block: %b, loop: %x, align: %(start|end)}"},
    {1, "prefetch: {buffer: %R, loop: %l, strategy: %(clamp|guard)}"},
    {1, "atomic: %k%b"},
    {1, "set_estimate: {block: %b, axis: %a, extent: %f}"},
    {1, "memoize: %T%b"},
    {1, "allow_race_conditions: %b"},

    {8, "compute_at: {block: %b, loop: %W, preserve_unit_loops: true}\n"
        "- rolling_buffer: {block: %b, write_buffer_index: 0}"},
    {4, "split: {loop: %W, factors: [null, %f], as: [tile, _]}\n"
        "- compute_at: {block: %b, loop: tile, preserve_unit_loops: true}\n"
        "- rolling_buffer: {block: %b, write_buffer_index: 0}"},
    {3, "compute_at: {block: %b, loop: %(%W|%W|%C)}\n- store_root: %b\n"
        "- fold_storage: {block: %b, axis: %a, factor: %f}"},
    {4, "split: {loop: %4, factors: [null, 4], as: [outer, inner]}\n"
        "- tensorize: {block_or_loop: inner, tensor_intrin: %t}"},
    {8, "split: %k{loop: %4, factors: [null, 4], as: [outer, inner]}\n"
        "- decompose_reduction: {block: %b, loop: outer}\n"
        "- tensorize: {block_or_loop: inner, tensor_intrin: %t}"},
    {3, "annotate: {block_or_loop: %m, ann_key: software_pipeline_stage, ann_val: %q}\n"
        "- annotate: {block_or_loop: %s, ann_key: software_pipeline_order, ann_val: %Q}"},
    {4, "split: {loop: %l, factors: [null, %f], as: [tile, _]}\n"
        "- reverse_compute_at: {block: %c, loop: tile}"},
    {4, "fuse: {loops: [%l, %n], as: flat}\n"
        "- split: {loop: flat, factors: [null, %(%f|6|7)], as: [tile, _]}\n"
        "- reverse_compute_at: {block: %c, loop: tile}"},
    {4, "reverse_compute_at: {block: %c, loop: %l, preserve_unit_loops: " KEEP "}\n"
        "- reverse_compute_at: {block: %d, loop: %s, preserve_unit_loops: " KEEP "}"},
    {3, "split: {loop: %C, factors: [null, %f], as: [tile, _]}\n"
        "- compute_at: {block: %b, loop: tile}"},
    {3, "split: {loop: %0, factors: [null, %f], as: [group, lane]}\n"
        "- bind: {loop: group, thread_axis: blockIdx.x}\n"
        "- bind: {loop: lane, thread_axis: threadIdx.x}"},
    {5, "split: {loop: %0, factors: [null, %f], as: [group, lane]}\n"
        "- bind: {loop: group, thread_axis: blockIdx.x}\n"
        "- bind: {loop: lane, thread_axis: threadIdx.x}\n"
        "- cache_read: {block: %b, read_buffer_index: %r, storage_scope: "
        "%(shared|shared|shared|local), "
        "as: fetch}\n"
        "- compute_at: {block: fetch, loop: %(group|lane), preserve_unit_loops: true}\n"
        "- split: {loop: fetch.-1, factors: [null, %(%g|%g|%g|%f)], as: [_, helper]}\n"
        "- bind: {loop: helper, thread_axis: threadIdx.%(x|x|x|x|y)}"},
    {1, "sample_perfect_tile: {loop: %l, n: 2, as: [tiles, size]}\n"
        "- split: {loop: %s, factors: [tiles, size]}"},
    {1, "sample_compute_location: {block: %b, as: place}\n- compute_at: {block: %b, loop: place}"},

    {2, "rules: %(llvm|llvm -mcpu=znver4|cuda|cuda|metal)"},
    {2, "reload:"},

    {0, "rules: %(cuda|opencl|metal|nvidia/nvidia-a100)"},
    {0, "split: %k{loop: %L, factors: [null, %(%f|%f|8|32|64)], as: [_, part]}\n"
        "- bind: {loop: part, thread_axis: threadIdx.%(x|x|y)}"},
    {0, "split: %k{loop: %L, factors: [null, %(%f|4|16|32|64)], as: [_, part]}\n"
        "- split: {loop: %0, factors: [null, %f], as: [group, row]}\n"
        "- bind: {loop: group, thread_axis: blockIdx.x}\n"
        "- bind: {loop: row, thread_axis: threadIdx.%(y|z|x)}\n"
        "- bind: {loop: part, thread_axis: threadIdx.%(x|x|y)}"},
    {0,
     "split: {loop: %0, factors: [null, 2, %f], as: [group, virtual, lane]}\n"
     "- bind: {loop: group, thread_axis: blockIdx.x}\n"
     "- bind: {loop: virtual, thread_axis: vthread.x}\n"
     "- bind: {loop: lane, thread_axis: threadIdx.x}\n"
     "- cache_read: {block: %b, read_buffer_index: %r, storage_scope: shared, as: fetch}\n"
     "- compute_at: {block: fetch, loop: lane, preserve_unit_loops: true}\n"
     "- split: {loop: fetch.-1, factors: [null, %(%g|%g|%f), %(1|2|4)], as: [_, helper, lanes]}\n"
     "- bind: {loop: helper, thread_axis: threadIdx.x}\n"
     "- vectorize: lanes"},
};
_Static_assert(COUNT_OF(kinds) <= MAX_STEP_KINDS, "a Tally has a row for each kind");

int step_kind_count(void)
{
    return COUNT_OF(kinds);
}

const char *step_kind_name(Arena *arena, int kind)
{
    const char *template = kinds[kind].template;
    if (starts_with(template, "split: {tail"))
        return "split with a tail";
    if (strstr(template, "software_pipeline"))
        return "annotate a pipeline";
    Text name = {.arena = arena};
    for (const char *step = template; step; step = strstr(step, "\n- ")) {
        step += name.length ? strlen("\n- ") : 0;
        text_printf(&name, "%s%.*s", name.length ? " + " : "", (int)strcspn(step, ":"), step);
    }
    return text_string(&name);
}

/* Some steps apply only after another, so they are made likely there, and on the same block. */
static bool is_sequel(RandomStep previous, int kind)
{
    static const char *const sequels[][2] = {
        {"compute_at", "store_"},
        {"compute_at", "rolling_buffer"},
        {"compute_at", "compute_root"},
        {"compute_at", "bound"},
        {"compute_at", "align_bounds"},
        {"compute_at", "align_extent"},
        {"compute_at", "async"},
        {"compute_at", "annotate: {block_or_loop: %m"},
        {"reverse_compute_at", "annotate: {block_or_loop: %m"},
        {"store_root", "fold_storage"},
        {"store_at", "fold_storage"},
        {"fold_storage", "cache_"},
        {"fold_storage", "reverse_compute"},
        {"loop_partition", "cache_"},
        {"loop_partition", "fuse:"},
        {"cache_write", "reverse_compute_at"},
        {"make_stages", "rules"},
        {"add_blocks", "parallel"},
        {"atomic", "parallel"},
        {"atomic", "vectorize"},

        {"rfactor", "bind"},
        {"bind", "cache_"},
        {"cache_read", "bind"},
        {"split", "reorder:"},
        {"decompose_reduction", "split: {loop: %4"},
    };
    for (int i = 0; previous.text && i < COUNT_OF(sequels); i++)
        if (starts_with(previous.text, sequels[i][0]) &&
            starts_with(kinds[kind].template, sequels[i][1]))
            return true;
    return false;
}

static int weight_of(int kind, bool favours_threads)
{
    enum { FOR_THREADS = 30 };
    const int weight = kinds[kind].weight;
    if (!favours_threads)
        return weight;
    return !weight ? FOR_THREADS : strstr(kinds[kind].template, "bind:") ? weight * 6 : weight;
}

static int draw_kind(Tape *tape, RandomStep previous, bool favours_threads)
{
    int weights[COUNT_OF(kinds)], total = 0, kind = 0;
    for (int i = 0; i < COUNT_OF(kinds); i++)
        total += weights[i] = weight_of(i, favours_threads) * (is_sequel(previous, i) ? 10 : 1);
    for (int left = draw(tape, total); left >= weights[kind]; kind++)
        left -= weights[kind];
    return kind;
}

RandomStep random_step(Arena *arena, const Func *func, Tape tape, RandomStep previous,
                       bool favours_threads)
{
    const int kind = draw_kind(&tape, previous, favours_threads);
    RandomStep step = fill_template(arena, func, tape, kinds[kind].template,
                                    is_sequel(previous, kind) ? previous.block : NULL);
    step.kind = kind;
    return step;
}
