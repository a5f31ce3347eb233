/* Halide's notes stand on blocks and loops, which later passes dissolve. This moves each into a
 * T.attr around the statements that it is about. */
#include "passes/lower/passes.h"

#include "ir/analysis/pipeline.h"
#include "passes/validate/validate.h"

typedef struct {
    Rewriter base;
    const Func *func;
    bool is_inside; /* a stage that is marked already */
} Marker;

/* If every block in `s` that stores has the note, the last of them. */
static const Stmt *noted_stage(Arena *arena, const Stmt *s, const char *key)
{
    const Stmts blocks = stmt_blocks(arena, s);
    const Stmt *noted = NULL;
    int stores = 0;
    EACH (i, blocks) {
        const Stmt *block = blocks.items[i];
        if (block->block->body->holds & HAS_BLOCK)
            continue;
        if (!attrs_find(block->annotations, key))
            return NULL;
        noted = block;
        stores += stmt_stores(arena, block).count;
    }
    return noted && stores == stmt_stores(arena, s).count ? noted : NULL;
}

static const Expr *eviction_key(const Marker *m, const Stmt *block)
{
    Arena *arena = m->base.arena;
    const Attr *key = attrs_find(block->annotations, "halide.eviction_key");
    int64_t number;
    if (attr_as_int(key, &number))
        return expr_int(arena, DT_INT64, number);
    const Exprs symbols = attr_as_string(key) ? func_symbols(arena, m->func) : (Exprs){0};
    EACH (i, symbols)
        if (same_text(symbols.items[i]->name, attr_as_string(key)))
            return expr_convert(arena, DT_INT64, symbols.items[i]);
    return expr_string(arena, "");
}

/* How many parts are in stage 0, if the others are all in one later stage; else 0. */
static int early_parts(Arena *arena, const SoftwarePipeline *pipeline)
{
    int early = 0;
    EACH (i, pipeline->parts) {
        const int first = (int)pipeline->first_slots.items[i];
        early += early == i && pipeline->stages.items[first] == 0;
        for (int k = 0; k < pipeline_slot_count(arena, pipeline->parts.items[i]); k++)
            if (pipeline->stages.items[first + k] != (i < early ? 0 : pipeline->last_stage))
                return 0;
    }
    return early < pipeline->parts.count ? early : 0;
}

static const Stmt *mark_pipeline(Rewriter *r, const Stmt *loop)
{
    Arena *arena = r->arena;
    SoftwarePipeline pipeline;
    const int early = loop->loop.body->kind == STMT_SEQ &&
                              software_pipeline_of(arena, loop, &pipeline) == PIPELINE_VALID
                          ? early_parts(arena, &pipeline)
                          : 0;
    if (!early)
        return stmt_map(r, loop);
    const Stmt *producer = stmt_seq(arena, SLICE(Stmts, pipeline.parts, 0, early));
    const Stmt *consumer =
        stmt_seq(arena, SLICE(Stmts, pipeline.parts, early, pipeline.parts.count));
    if (find_stmts(arena, producer, (NodeQuery){.kinds = KIND(STMT_BIND)}).count)
        return stmt_map(r, loop);
    producer = stmt_marked(arena, ATTR_ASYNC, expr_int(arena, DT_INT32, pipeline.last_stage),
                           rewrite_stmt(r, producer));
    return stmt_with_body(arena, loop, stmt_seq(arena, STMTS(producer, rewrite_stmt(r, consumer))));
}

/* The partial results of a reduction carry the note too, but do not need it. The validator
 * names only one of the blocks that race on a buffer. */
static bool has_race(const Marker *m, const Stmt *block)
{
    const Findings findings = validate_alone(m->base.arena, m->func);
    EACH (i, findings) {
        const Finding *finding = &findings.items[i];
        if (starts_with(finding->code, "race") &&
            (finding->blocks[0] == block->id ||
             (finding->buffer && stmt_really_writes(block, finding->buffer))))
            return true;
    }
    return false;
}

static const Stmt *mark_inside(Rewriter *r, const Stmt *s)
{
    if (s->kind == STMT_FOR && is_software_pipeline(s))
        return mark_pipeline(r, s);
    if (s->kind != STMT_BLOCK || !attrs_find(s->annotations, ANNOTATION_ATOMIC) ||
        !has_race((Marker *)r, s))
        return stmt_map(r, s);
    return stmt_with_body(
        r->arena, s,
        stmt_marked(r->arena, ATTR_ATOMIC, expr_int(r->arena, DT_INT32, 1), s->block->body));
}

static const Stmt *mark_stmt(Rewriter *r, const Stmt *s)
{
    Marker *m = (Marker *)r;
    Arena *arena = r->arena;
    if (m->is_inside || s == m->func->body || s->kind == STMT_SEQ)
        return mark_inside(r, s);
    const Stmt *memoized = noted_stage(arena, s, "halide.memoize");
    const bool is_async = noted_stage(arena, s, "halide.async");
    m->is_inside = memoized || is_async;
    s = mark_inside(r, s);
    m->is_inside = false;
    if (memoized)
        s = stmt_marked(arena, ATTR_MEMOIZE, eviction_key(m, memoized), s);
    return is_async ? stmt_marked(arena, ATTR_ASYNC, expr_int(arena, DT_INT32, 0), s) : s;
}

static bool has_note(const Stmt *s)
{
    EACH (i, s->annotations)
        if (starts_with(s->annotations.items[i].key, "halide."))
            return true;
    return is_software_pipeline(s);
}

static bool is_atomic(const Stmt *s)
{
    return attrs_find(s->annotations, ANNOTATION_ATOMIC) != NULL;
}

const Stmt *mark_directives(Lowering *l, const Stmt *body)
{
    Marker marker = {{l->arena, .stmt = mark_stmt}, .func = &l->func};
    return stmt_has(body, is_for_gpu(l) ? is_atomic : has_note, NULL)
               ? mark_stmt(&marker.base, body)
               : body;
}
