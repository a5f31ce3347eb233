/* Random steps, as lines of a recipe. Each starts from a random block, and fills in a template:
 *
 *   %b  the block               %c  a block that reads it     %k  nothing, if it has an init
 *   %l  one of its loops        %L  the innermost             %n  the loop after the last named
 *   %C  a loop of a consumer    %P  a loop of a producer      %x  a loop of any other block
 *   %y  the same, as deep as the last named                   %f  a small factor
 *   %r  the index of a read     %R  the buffer of a read      %a  a dimension of its output
 *   %i  a map of its output     %I  a map of its axes         %p  a number for each axis
 *   %o  an order of its output  %O  an order of its axes      %w  a region for its first read
 *   %t  an intrinsic like it    %s  the loop last named       %g  the factor last named
 *   %d  a reader of the last %c %m  a loop around several     %q  a stage for each of those
 *   %Q  an order of those       %0  its outermost loop        %W  a loop of a consumer's window
 *   %z  nothing, if it pads     %(a|b)  one of the texts
 *
 * A few kinds are several steps, of which the last would seldom apply by chance. The last two kinds
 * are the judge's: the default rules of a target, and printing the kernel to go on with what is
 * read back. */
#include "ir/base/text.h"
#include "ir/query.h"
#include "tests/soak/soak.h"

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
    {1, "reorder_block_iter_var: {block: %b, new_order: %O}"},
    {3, "parallel: %l"},
    {3, "vectorize: %l"},
    {1, "unroll: %l"},
    {4, "bind: {loop: %l, thread_axis: %(threadIdx.x|blockIdx.x|threadIdx.y|vthread.x)}"},
    {12, "compute_at: {block: %b, loop: %(%C|%C|%C|%x), preserve_unit_loops: " KEEP
         "%(||, index: -2)}"},
    {12, "reverse_compute_at: {block: %b, loop: %(%P|%P|%P|%x), preserve_unit_loops: " KEEP
         "%(||, index: -2)}"},
    {5, "compute_inline: %b"},
    {5, "reverse_compute_inline: %b"},
    {5, "fuse_reduction_epilogue: %k{reduction_block: %b, epilogue_block: %c}"},
    {3, "cache_read: {block: %b, read_buffer_index: %r, storage_scope: " SCOPE
        "%(|||, consumer_blocks: [%b])}"},
    {3, "cache_write: {block: %b, write_buffer_index: 0, storage_scope: " SCOPE
        "%(|||, consumer_blocks: [%c])}"},
    {3, "cache_inplace: {block: %b, read_buffer_index: %r, storage_scope: " SCOPE "}"},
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
    {2, "set_scope: {block: %b, buffer_index: 0, storage_scope: %(local|shared)}"},
    {1, "storage_align: {block: %b, buffer_index: 0, axis: %a, factor: 8, offset: %f}"},
    {1, "rolling_buffer: {block: %b, write_buffer_index: 0}"},
    {4, "transform_layout: {block: %b, buffer: [write, 0], index_map: %i%(|, pad_value: 0|, "
        "pad_value: 0|, assume_injective_transform: true)}"},
    {3, "transform_block_layout: {block: %b, index_map: %I}"},
    {4, "pad_einsum: {block: %b, padding: %p}"},
    {5, "decompose_padding: %z{block: %b, loop: %l}"},
    {2, "blockize: %(%l|%l|%l|[%b]|[%b, %c])"},
    {4, "tensorize: {block_or_loop: %L, tensor_intrin: %t}"},
    {1, "annotate: {block_or_loop: %(%b|%l), ann_key: note, ann_val: 1}"},
    {1, "annotate: {block_or_loop: %b, ann_key: note, ann_val: 1}\n"
        "- unannotate: {block_or_loop: %b, ann_key: note}"},
    {2, "annotate_buffer_access: {block: %b, buffer_index: 0, buf_type: read, gen_new_ranges: %w}"},
    {1, "unsafe_hide_buffer_access: {block: %b, buf_type: %(read|write), buf_index_array: [0]}"},

    {3, "compute_root: %b"},
    {3, "store_at: {block: %b, loop: %l}"},
    {3, "store_root: %b"},
    {4, "fold_storage: {block: %b, axis: %a, factor: %f, forward: %(true|true|false)}"},
    {1, "reorder_storage: {block: %b, order: %o}"},
    {1, "align_storage: {block: %b, axis: %a, alignment: %f}"},
    {1, "store_in: {block: %b, memory: %(stack|heap|register)}"},
    {3, "bound: {block: %b, axis: %a, %(|min: 0, |min: 1, )extent: %(%f|8|12)}"},
    {3, "align_bounds: {block: %b, axis: %a, modulus: %f, remainder: %(0|1)}"},
    {3, "align_extent: {block: %b, axis: %a, modulus: %f}"},
    {1, "wrap: {buffer: %R%(|, consumers: [%b])}"},
    {2, "clone_in: {block: %b, consumers: [%c]}"},
    {1, "async: %b"},
    {6, "split: {tail: %(round_up|predicate_loads|shift_inwards|auto), loop: %l, "
        "factors: [null, %f]}"},
    {4, "compute_with: {block: %b, loop: %x, align: %(start|end)}"},
    {1, "prefetch: {buffer: %R, loop: %l, strategy: %(clamp|guard)}"},
    {1, "atomic: %k%b"},
    {1, "set_estimate: {block: %b, axis: %a, extent: %f}"},
    {1, "memoize: %b"},
    {1, "allow_race_conditions: %b"},

    {8, "compute_at: {block: %b, loop: %W, preserve_unit_loops: true}\n"
        "- rolling_buffer: {block: %b, write_buffer_index: 0}"},
    {4, "split: {loop: %W, factors: [null, %f], as: [tile, _]}\n"
        "- compute_at: {block: %b, loop: tile, preserve_unit_loops: true}\n"
        "- rolling_buffer: {block: %b, write_buffer_index: 0}"},
    {3, "compute_at: {block: %b, loop: %(%W|%W|%C)}\n- store_root: %b\n"
        "- fold_storage: {block: %b, axis: %a, factor: %f}"},
    {4, "split: {loop: %L, factors: [null, 4], as: [outer, inner]}\n"
        "- tensorize: {block_or_loop: inner, tensor_intrin: %t}"},
    {3, "split: %k{loop: %L, factors: [null, 4], as: [outer, inner]}\n"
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
};
_Static_assert(COUNT_OF(kinds) <= MAX_STEP_KINDS, "a Tally has a row for each kind");

typedef struct {
    const Block *block;
    const char *selector;
    Stmts loops; /* around it, within its scope */
} Site;

typedef struct {
    Arena *arena;
    Tape tape;
    LIST_OF(Site) sites;
    const Site *site;
    const Site *consumer; /* last named */
    int depth, factor;    /* of the loop, and the factor, last named */
    Text out;
    bool is_stuck;
} Filler;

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

static void collect_sites(Filler *f, const Stmt *s, Stmts loops)
{
    if (s->kind == STMT_SEQ) {
        EACH (i, s->seq)
            collect_sites(f, s->seq.items[i], loops);
    } else if (s->kind == STMT_FOR) {
        PUSH(f->arena, loops, s);
        collect_sites(f, s->loop.body, loops);
    } else if (s->kind == STMT_IF) {
        collect_sites(f, s->branch.then, loops);
        if (s->branch.otherwise)
            collect_sites(f, s->branch.otherwise, loops);
    } else if (s->kind == STMT_BLOCK) {
        PUSH(f->arena, f->sites, (Site){s->block, s->block->name, loops});
        if (s->block->init)
            collect_sites(f, s->block->init, (Stmts){0});
        collect_sites(f, s->block->body, (Stmts){0});
    }
}

/* Blocks of one name are NAME#1, NAME#2... */
static void number_namesakes(Filler *f)
{
    EACH (i, f->sites) {
        Site *site = &f->sites.items[i];
        int number = 0, count = 0;
        EACH (j, f->sites) {
            count += same_text(f->sites.items[j].block->name, site->block->name);
            number = j == i ? count : number;
        }
        if (count > 1)
            site->selector = arena_printf(f->arena, "%s#%d", site->block->name, number);
    }
}

static bool feeds(const Block *producer, const Block *consumer)
{
    EACH (i, producer->writes)
        if (regions_find(consumer->reads, producer->writes.items[i].buffer) >= 0)
            return true;
    return false;
}

typedef enum { ANY_OTHER, CONSUMER, PRODUCER } Relation;

static const Site *related_site(Filler *f, const Site *site, Relation relation)
{
    const int first = draw(&f->tape, f->sites.count);
    EACH (i, f->sites) {
        const Site *other = &f->sites.items[(first + i) % f->sites.count];
        if (other != site &&
            (relation == ANY_OTHER || (relation == CONSUMER ? feeds(site->block, other->block)
                                                            : feeds(other->block, site->block))))
            return other;
    }
    f->is_stuck = true;
    return f->site;
}

/* A number in [0, count), if there is one. */
static int pick(Filler *f, int count)
{
    f->is_stuck |= count <= 0;
    return count > 0 ? draw(&f->tape, count) : 0;
}

static void put_loop(Filler *f, const Site *site, int depth)
{
    f->depth = depth < 0 ? pick(f, site->loops.count) : depth;
    f->is_stuck |= f->depth >= site->loops.count;
    text_printf(&f->out, "\"%s.%d\"", site->selector, f->depth);
}

static int part_count(const Filler *f, int depth)
{
    return stmt_parts(f->arena, f->site->loops.items[depth]->loop.body).count;
}

static void put_shared_loop(Filler *f)
{
    int depth = 0;
    while (depth < f->site->loops.count && part_count(f, depth) < 2)
        depth++;
    put_loop(f, f->site, depth);
}

/* Stages mostly rise, and the order is mostly that of the text. */
static void put_pipeline(Filler *f, bool is_stages)
{
    const int count = f->is_stuck ? 0 : part_count(f, f->depth);
    const bool is_odd = one_in(&f->tape, 4);
    text_add_char(&f->out, '[');
    for (int i = 0, stage = 0; i < count; i++) {
        stage = is_odd ? draw(&f->tape, 3) : stage + (i > 0 && !one_in(&f->tape, 3));
        text_printf(&f->out, "%s%d", i ? ", " : "", is_stages ? stage : (i + is_odd) % count);
    }
    text_add_char(&f->out, ']');
}

static void put_order(Filler *f, int count, const char *prefix)
{
    const int rotation = pick(f, count);
    const bool is_reversed = one_in(&f->tape, 2);
    for (int i = 0; i < count; i++)
        text_printf(&f->out, "%s%s%d", i ? ", " : "", prefix,
                    ((is_reversed ? count - 1 - i : i) + rotation) % count);
}

/* Permutes, tiles, shifts, skews or fuses; the last form is not injective. */
static void put_index_map(Filler *f, int count)
{
    const int form = draw(&f->tape, 8), dim = pick(f, count), factor = 2 + draw(&f->tape, 3);
    text_add(&f->out, "\"lambda ");
    for (int i = 0; i < count; i++)
        text_printf(&f->out, "%sx%d", i ? ", " : "", i);
    text_add(&f->out, ": [");
    if (form <= 1)
        put_order(f, count, "x");
    for (int i = 0; i < count && form > 1; i++) {
        if (i != dim)
            text_printf(&f->out, "x%d, ", i);
        else if (form <= 3 || form == 7)
            text_printf(&f->out, "x%d // %d, ", i, factor);
        else if (form == 4)
            text_printf(&f->out, "(x%d + 1) %% %d, (x%d + 1) // %d, ", i, factor, i, factor);
        else
            text_printf(&f->out, "x%d * %d + x%d, ", i, form == 5 ? 1 : 2 * factor,
                        (i + 1) % count);
    }
    if (form == 2 || form == 3)
        text_printf(&f->out, "x%d %% %d", dim, factor);
    text_add(&f->out, "]\"");
}

/* The declared cell as it is, or wider, or narrower, along one dimension. */
static void put_region(Filler *f)
{
    const Block *block = f->site->block;
    const int rank = block->reads.count ? block->reads.items[0].ranges.count : 0;
    const int dim = pick(f, rank), before = draw(&f->tape, 2), after = draw(&f->tape, 3);
    f->is_stuck |= rank > block->axes.count;
    text_add(&f->out, "\"lambda ");
    EACH (i, block->axes)
        text_printf(&f->out, "%sx%d", i ? ", " : "", i);
    text_add(&f->out, ": [");
    for (int i = 0; i < rank; i++)
        text_printf(&f->out, "(x%d - %d, x%d + %d), ", i, i == dim ? before : 0, i,
                    1 + (i == dim ? after : 0));
    text_add(&f->out, "]\"");
}

/* One of intrinsics.c that has the outline of the block's store; it need not match in full. */
static void put_intrinsic(Filler *f)
{
    const Stmt *store = f->site->block->body;
    const Expr *value = store->kind == STMT_STORE ? store->store.value : NULL;
    const char *name = NULL;
    if (value && value->kind == EXPR_LOAD)
        name = "copy";
    else if (value && expr_is_op(value, OP_ADD) && !value->b->mentions)
        name = "increment";
    else if (value && expr_is_op(value, OP_ADD) && has_reduce_axis(f->site->block) &&
             value->b->kind == EXPR_LOAD)
        name = "sum";
    f->is_stuck |= !name;
    if (name)
        text_printf(&f->out, "%s_%s", name, DTYPE_NAME(value->dtype));
}

/* The loop of a consumer along which it reads several cells of the block's output. */
static void put_window_loop(Filler *f)
{
    const Site *consumer = related_site(f, f->site, CONSUMER);
    const Regions reads = consumer->block->reads;
    EACH (i, reads)
        EACH (dim, reads.items[i].ranges) {
            const Range range = reads.items[i].ranges.items[dim];
            if (regions_find(f->site->block->writes, reads.items[i].buffer) >= 0 &&
                range.extent->kind == EXPR_INT &&
                (range.extent->value > 1 || expr_is_op(range.min, OP_ADD))) {
                put_loop(f, consumer, dim);
                return;
            }
        }
    f->is_stuck = true;
}

static void put_field(Filler *f, char letter)
{
    const Block *block = f->site->block;
    const int rank = block->writes.count ? block->writes.items[0].ranges.count : 0;
    switch (letter) {
    case 'b':
        text_printf(&f->out, "\"%s\"", f->site->selector);
        break;
    case 'c':
    case 'd':
        f->consumer = related_site(f, letter == 'c' ? f->site : f->consumer, CONSUMER);
        text_printf(&f->out, "\"%s\"", f->consumer->selector);
        break;
    case '0':
        put_loop(f, f->site, 0);
        break;
    case 'm':
        put_shared_loop(f);
        break;
    case 'q':
    case 'Q':
        put_pipeline(f, letter == 'q');
        break;
    case 'g':
        text_add_int(&f->out, f->factor);
        break;
    case 'l':
    case 'n':
        put_loop(f, f->site, letter == 'l' ? -1 : f->depth + 1);
        break;
    case 's':
        put_loop(f, f->site, f->depth);
        break;
    case 'L':
        put_loop(f, f->site, f->site->loops.count - 1);
        break;
    case 'k':
        f->is_stuck |= !block->init;
        break;
    case 'C':
    case 'P':
        put_loop(f, related_site(f, f->site, letter == 'C' ? CONSUMER : PRODUCER), -1);
        break;
    case 'x':
    case 'y':
        put_loop(f, related_site(f, f->site, ANY_OTHER), letter == 'x' ? -1 : f->depth);
        break;
    case 'r':
    case 'a':
        text_add_int(&f->out, pick(f, letter == 'r' ? block->reads.count : rank));
        break;
    case 'R': {
        const int read = pick(f, block->reads.count);
        text_printf(&f->out, "\"%s\"", f->is_stuck ? "" : block->reads.items[read].buffer->name);
        break;
    }
    case 'i':
    case 'I':
        put_index_map(f, letter == 'i' ? rank : block->axes.count);
        break;
    case 'o':
    case 'O':
        text_add_char(&f->out, '[');
        put_order(f, letter == 'o' ? rank : block->axes.count, "");
        text_add_char(&f->out, ']');
        break;
    case 'w':
        put_region(f);
        break;
    case 't':
        put_intrinsic(f);
        break;
    case 'W':
        put_window_loop(f);
        break;
    case 'z':
        f->is_stuck |= block->body->kind != STMT_STORE ||
                       !expr_is_call(block->body->store.value, BUILTIN_IF_THEN_ELSE);
        break;
    case 'p':
        text_add_char(&f->out, '[');
        EACH (i, block->axes)
            text_printf(&f->out, "%s%d", i ? ", " : "", 1 + draw(&f->tape, 4));
        text_add_char(&f->out, ']');
        break;
    default:
        f->factor = (const int[]){2, 3, 4, 2, 1, 5}[draw(&f->tape, 6)];
        text_add_int(&f->out, f->factor);
    }
}

/* Fills in the text up to its end, or to the end of the choice that it is; choices do not nest. */
static void fill(Filler *f, const char *text, bool is_choice)
{
    for (; *text && !(is_choice && strchr("|)", *text)); text++) {
        if (*text != '%') {
            text_add_char(&f->out, *text);
        } else if (*++text != '(') {
            put_field(f, *text);
        } else {
            const char *choice = text, *end = strchr(text, ')');
            int count = 1;
            for (; text < end; text++)
                count += *text == '|';
            for (int skipped = draw(&f->tape, count); skipped > 0; skipped--)
                choice = strchr(choice + 1, '|');
            fill(f, choice + 1, true);
        }
    }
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
        {"atomic", "parallel"},
        {"atomic", "vectorize"},

        {"rfactor", "bind"},
        {"bind", "cache_"},
        {"cache_read", "bind"},
        {"split", "reorder:"},
    };
    for (int i = 0; previous.text && i < COUNT_OF(sequels); i++)
        if (starts_with(previous.text, sequels[i][0]) &&
            starts_with(kinds[kind].template, sequels[i][1]))
            return true;
    return false;
}

static int draw_kind(Tape *tape, RandomStep previous)
{
    int weights[COUNT_OF(kinds)], total = 0, kind = 0;
    for (int i = 0; i < COUNT_OF(kinds); i++)
        total += weights[i] = kinds[i].weight * (is_sequel(previous, i) ? 10 : 1);
    for (int left = draw(tape, total); left >= weights[kind]; kind++)
        left -= weights[kind];
    return kind;
}

RandomStep random_step(Arena *arena, const Func *func, Tape tape, RandomStep previous)
{
    Filler f = {.arena = arena, .tape = tape, .out = {.arena = arena}};
    const int kind = draw_kind(&f.tape, previous);
    collect_sites(&f, stmt_body(func->body), (Stmts){0});
    number_namesakes(&f);
    int first = pick(&f, f.sites.count);
    EACH (i, f.sites)
        if (is_sequel(previous, kind) && same_text(f.sites.items[i].selector, previous.block))
            first = i;
    /* Not every block has what the step needs. */
    tape = f.tape;
    EACH (i, f.sites) {
        f.site = &f.sites.items[(first + i) % f.sites.count];
        f.tape = tape;
        f.out.length = 0;
        f.is_stuck = false;
        fill(&f, kinds[kind].template, false);
        if (!f.is_stuck)
            return (RandomStep){text_string(&f.out), kind, f.site->selector};
    }
    return (RandomStep){.kind = kind};
}
