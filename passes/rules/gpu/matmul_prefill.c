/* A batched matmul on Adreno, for a symbolic number of rows and weights whose columns are
 * contiguous. A first kernel regroups the input so that the rows of a thread lie side by side; the
 * second then needs no shared memory, and decodes each weight once for all of those rows. */
#include "passes/rules/gpu/matmul.h"

#include "ir/fold.h"

enum { THREADS_X = 32, THREADS_Y = 4, THREAD_ROWS = 16 };

static void require_prefill(Schedule *s, Value block, const Value *loops)
{
    const Stmt *node = sch_stmt(s, block);
    const Ranges weights = LAST(node->block->reads).ranges;
    EACH (i, node->block->axes)
        if (node->block->axes.items[i].kind == AXIS_REDUCE &&
            node->block->axes.items[i].var == LAST(weights).min)
            refuse(s, NODES(node), "the reduce axis of {0} is innermost in its weights");
    if (loop_size(s, loops[ROLE_ROW]) != SYMBOLIC || loop_size(s, loops[ROLE_BATCH]) == SYMBOLIC ||
        loop_size(s, loops[ROLE_COLUMN]) == SYMBOLIC)
        refuse(s, NODES(node), "{0} needs symbolic rows, with a static batch and static columns");
}

/* Inlines all but the product, the last block and the decoder of the weights, which it returns. */
static Value inline_around(Schedule *s, const Contraction *c)
{
    Value decoder = ABSENT;
    for (int i = 0; i < c->blocks.count - 1; i++) {
        const Value block = c->blocks.items[i];
        if (!is_present(decoder) && is_decoder(block_of(s, block)))
            decoder = block;
        else if (block.id != c->block.id)
            DO(s, compute_inline, block);
    }
    return decoder;
}

static Value first_of(Schedule *s, InstrId query, Value block)
{
    const Values found = sch_do(s, query, VALUES(block)).list;
    if (found.count == 0)
        refuse(s, NODES(sch_stmt(s, block)), "the rows of {0} need no padding");
    return found.items[0];
}

static void regroup_input(Schedule *s, Value copy)
{
    Arena *arena = s->arena;
    const Expr *batch = expr_var(arena, "batch", DT_INT64), *row = expr_var(arena, "row", DT_INT64),
               *term = expr_var(arena, "term", DT_INT64);
    DO(s, transform_layout, copy, LIST(STR("write"), INT(0)),
       index_map_value(s, EXPRS(batch, row, term),
                       EXPRS(batch, expr_op_int(arena, OP_FLOORDIV, row, THREAD_ROWS), term,
                             expr_op_int(arena, OP_FLOORMOD, row, THREAD_ROWS))));

    const Value *loops = loops_exactly(s, copy, 3);
    const Value *x = SPLIT(s, loops[2], NONE, INT(THREADS_X));
    const Value *y = SPLIT(s, loops[1], NONE, INT(THREADS_Y), INT(THREAD_ROWS));
    REORDER(s, y[0], x[0], y[1], x[1], y[2]);
    bind_loop(s, loops[0], BLOCK_Z);
    bind_loop(s, y[0], BLOCK_Y);
    bind_loop(s, x[0], BLOCK_X);
    bind_loop(s, y[1], THREAD_Y);
    bind_loop(s, x[1], THREAD_X);
    DO(s, vectorize, y[2]);
}

static void load_in_vectors(Schedule *s, Value block, int operand, Value loop)
{
    vectorize_innermost(s, cache_read_at(s, block, operand, SCOPE_LOCAL, loop));
}

static void schedule_product(Schedule *s, Value block, Value decoder, Value output)
{
    const Value *loops = loops_exactly(s, block, ROLE_COUNT);
    const int64_t lanes = lanes_dividing(loop_size(s, loops[ROLE_COLUMN]) / THREADS_X, 1);
    const Value rows = FUSE(s, loops[ROLE_BATCH], loops[ROLE_ROW]);
    const Value *x = SPLIT(s, loops[ROLE_COLUMN], NONE, INT(THREADS_X), INT(lanes));
    const Value *y = SPLIT(s, rows, NONE, INT(THREADS_Y), INT(THREAD_ROWS));
    const Value *k = SPLIT(s, loops[ROLE_TERM], NONE, INT(SCALE_WORDS), INT(WORD_TERMS));
    const Value scale = k[0], word = k[1], term = k[2];
    REORDER(s, x[0], y[0], x[1], y[1], scale, word, term, y[2], x[2]);
    move_to_scope(s, block, SCOPE_LOCAL);
    if (is_present(decoder)) {
        DO(s, compute_at, decoder, term);
        move_to_scope(s, decoder, SCOPE_LOCAL);
    }
    bind_loop(s, y[0], BLOCK_Y);
    bind_loop(s, x[0], BLOCK_X);
    bind_loop(s, y[1], THREAD_Y);
    bind_loop(s, x[1], THREAD_X);
    DO(s, vectorize, x[2]);

    load_in_vectors(s, block, 0, term);
    DO(s, unroll, y[2]);
    DO(s, unroll, term);
    if (is_present(decoder)) {
        load_in_vectors(s, decoder, 0, word);
        load_in_vectors(s, decoder, 1, scale);
        vectorize_innermost(s, decoder);
    }

    DO(s, reverse_compute_at, output, y[1]);
    const Value *tile = loops_from(s, output, -2).items;
    DO(s, vectorize, tile[1]);
    DO(s, unroll, tile[0]);
    DO(s, decompose_reduction, block, scale);
}

void matmul_for_prefill(Schedule *s, const RuleRun *run, const Contraction *c)
{
    (void)run;
    const Value block = c->block;
    require_prefill(s, block, loops_exactly(s, block, ROLE_COUNT));
    const Value decoder = inline_around(s, c);

    const Value copy = DO(s, reindex, block, LIST(STR("read"), INT(0)));
    DO(s, pad_einsum, block, LIST(INT(1), INT(THREAD_ROWS), INT(1), INT(1)));
    DO(s, compute_inline, copy);
    const Value input = first_of(s, I_get_producers, block);
    Value output = first_of(s, I_get_consumers, block);
    if (LAST(c->blocks).id != block.id) {
        DO(s, compute_inline, output);
        output = LAST(c->blocks);
    }

    regroup_input(s, input);
    schedule_product(s, block, decoder, output);
}
