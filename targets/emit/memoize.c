/* A memoized stage is looked up by all that it reads, the contents of buffers too. So a hit can
 * never give a stale result. */
#include "targets/emit/printer.h"

typedef struct {
    Exprs scalars;
    Buffers inputs, outputs;
    bool is_cacheable;
} Stage;

static const Name *outer_name(CPrinter *p, const void *key)
{
    const Name *name = name_of(p, key);
    return name && name->is_live ? name : NULL;
}

static void add_once(Arena *arena, Buffers *list, const Buffer *buffer)
{
    if (buffers_find(*list, buffer) < 0)
        PUSH(arena, *list, buffer);
}

/* An output is put back whole, so what it held before counts unless it is new. Other threads must
 * have no part in it. */
static void add_output(CPrinter *p, Stage *stage, const Buffer *buffer)
{
    const Name *name = outer_name(p, buffer);
    if (!name)
        return;
    add_once(p->arena, &stage->outputs, buffer);
    if (name->is_used || name->is_written || name->loop_depth != p->loop_depth || buffer->data)
        add_once(p->arena, &stage->inputs, buffer);
    stage->is_cacheable &= name->loop_depth >= p->parallel_depth;
}

static Stage stage_of(CPrinter *p, const Stmt *body)
{
    const Func *func = p->unit->emitted->lowered;
    Stage stage = {.is_cacheable = !(body->holds & HAS_JUMP)};
    const Stmts stores = stmt_stores(p->arena, body);
    EACH (i, stores)
        add_output(p, &stage, stores.items[i]->store.buffer);
    const Exprs nodes = find_exprs(p->arena, body, (NodeQuery){.kinds = ANY_KIND});
    EACH (i, nodes) {
        const Expr *e = nodes.items[i];
        const Expr *cell = expr_is_call(e, BUILTIN_ADDRESS_OF) ? e->args.items[0] : e;
        if ((e->kind == EXPR_DATA || cell != e) && !func_has_param(func, cell->buffer))
            add_output(p, &stage, cell->buffer);
        else if ((e->kind == EXPR_LOAD || e->kind == EXPR_DATA) && outer_name(p, e->buffer) &&
                 buffers_find(stage.outputs, e->buffer) < 0)
            add_once(p->arena, &stage.inputs, e->buffer);
        else if (e->kind == EXPR_VAR && outer_name(p, e) && exprs_find(stage.scalars, e) < 0)
            PUSH(p->arena, stage.scalars, e);
    }
    EACH (i, stage.scalars)
        stage.is_cacheable &= stage.scalars.items[i]->dtype.code != TYPE_HANDLE;
    return stage;
}

static void put_buffers(CPrinter *p, Buffers buffers)
{
    EACH (i, buffers) {
        start_line(p);
        put(p, "    {(void *)");
        put_address(p, buffers.items[i], NULL);
        put(p, ", ");
        put_byte_count(p, buffers.items[i]);
        put(p, "},\n");
    }
}

const char *cache_name(CPrinter *p)
{
    return text_concat(p->arena, "tirsched_cache_of_", p->unit->emitted->symbol);
}

void put_memoized(CPrinter *p, const Stmt *s)
{
    const Stage stage = stage_of(p, s->attr.body);
    if (!stage.is_cacheable || !stage.outputs.count) {
        const Func *func = p->unit->emitted->lowered;
        diag_add(p->unit->diags, DIAG_WARNING, "note-only", stmt_span(func, s),
                 "nothing is cached: this stage shares its output among threads, jumps, or reads "
                 "through a pointer")
            ->function = func->name;
        put_statement(p, s->attr.body);
        return;
    }
    use_runtime(p, RUNTIME_MEMOS);
    const char *parts = declare_name(p, NULL, "parts")->text,
               *memo = declare_name(p, NULL, "memo")->text;
    const int keys = stage.scalars.count + stage.inputs.count;
    put_line(p, "const Bytes %s[] = {", parts);
    EACH (i, stage.scalars) {
        const char *type = c_type(p, stage.scalars.items[i]->dtype);
        put_line(p, "    {(%s[]){%s}, sizeof(%s)},", type, use_name(p, stage.scalars.items[i]),
                 type);
    }
    put_buffers(p, stage.inputs);
    put_buffers(p, stage.outputs);
    put_line(p, "};");
    put_line(p, "void *%s FREED = NULL;", memo);
    const char *args = arena_printf(p->arena, "&%s, &%s, %s, %d, %d", cache_name(p), memo, parts,
                                    keys, keys + stage.outputs.count);
    start_line(p);
    PUT(p, "if (!tirsched_recall(%s, %d, ", args, p->memoized++);
    if (s->attr.value->kind == EXPR_STRING) {
        put(p, "NULL");
    } else {
        put(p, "&(int64_t){");
        put_converted(p, s->attr.value, ANY);
        put(p, "}");
    }
    put(p, ")) ");
    put_braced(p, s->attr.body);
    put(p, "\n");
    put_line(p, "tirsched_remember(%s);", args);
}
