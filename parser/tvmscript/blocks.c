/* Blocks. The calls of a block's header may stand anywhere in it, and collect in its OpenBlock;
 * what the header leaves out is inferred once the body is known. */
#include "ir/analysis/regions.h"
#include "parser/tvmscript/form.h"

/* Which regions to infer though they were declared: 1 for reads, 2 for writes. */
static const char detect_access_key[] = "tirx.script_parsing_detect_access";

static OpenBlock *header(Reader *r, const Call *call)
{
    require_function(r, call);
    if (r->block == &r->root)
        read_fail(r, call->node, "T.%s must stand inside a block", call->name);
    r->wrote_header = true;
    return r->block;
}

static void check_dialect(Reader *r, const Call *call)
{
    const bool is_classic_spelling = call->name[0] == 'b';
    if (is_classic_spelling && !r->is_classic)
        read_fail(r, call->node->kind == NODE_CALL ? call->node->a : call->node,
                  "T.%s is the classic spelling, but this file is in a newer one; write T.s%s",
                  call->name, call->name);
}

static Object read_block(Reader *r, const Call *call)
{
    require_function(r, call);
    check_dialect(r, call);
    if (is_given(call->arg[1]) && as_int(r, call->arg[1]))
        read_fail(r, call->arg[1].node, "a block without bindings is not supported");
    const char *name = is_given(call->arg[0]) ? as_string(r, call->arg[0]) : "";
    return frame_object(r, call, (Frame){FRAME_BLOCK, .block_name = name});
}

static Object read_init(Reader *r, const Call *call)
{
    header(r, call);
    return frame_object(r, call, (Frame){.kind = FRAME_INIT});
}

static Range read_domain(Reader *r, Object domain)
{
    if (domain.kind != OBJECT_TUPLE)
        return range_from_zero(r->arena, as_index(r, domain));
    domain.items = as_list(r, domain);
    if (domain.items.count != 2)
        read_fail(r, domain.node, "a domain is an extent, or a pair of a start and an end");
    const Expr *start = as_index(r, domain.items.items[0]);
    const Expr *stop = as_index(r, domain.items.items[1]);
    if (expr_is_op(stop, OP_ADD) && stop->a == start)
        return (Range){start, stop->b};
    const Expr *extent = extent_between(r, start, stop);
    return (Range){start, extent->kind == EXPR_INT ? extent : expr_sub(r->arena, stop, start)};
}

static Object add_axis(Reader *r, const Call *call, const char *name, Axis axis)
{
    OpenBlock *block = header(r, call);
    const DType dtype = dtype_common(axis.domain.min->dtype, axis.domain.extent->dtype);
    axis.domain.extent = expr_convert(r->arena, dtype, axis.domain.extent);
    axis.var = expr_var(r->arena, name, dtype);
    PUSH(r->arena, block->fields.axes, axis);
    return alias_object(call->node, axis.var);
}

static Object read_axis(Reader *r, const Call *call)
{
    Range domain = read_domain(r, call->arg[0]);
    if (is_given(call->arg[2])) {
        const DType dtype = as_dtype(r, call->arg[2]);
        if (!dtype_is_index(dtype))
            read_fail(r, call->arg[2].node, "an axis must have a signed integer type");
        domain.extent =
            expr_convert(r->arena, dtype_common(dtype, domain.extent->dtype), domain.extent);
    }
    const Axis axis = {NULL, (AxisKind)call->variant, domain, as_index(r, call->arg[1])};
    return add_axis(r, call, target_name(r, call->target, "v"), axis);
}

static const Loop *enclosing_loop(Reader *r, Object var)
{
    for (int i = r->frames.count - 1; i >= 0 && var.kind == OBJECT_EXPR; i--) {
        const Stmt *s = &r->frames.items[i].frame->stmt;
        if ((s->kind == STMT_FOR || s->kind == STMT_LAUNCH) && s->loop.var == var.expr)
            return &s->loop;
    }
    read_fail(r, var.node,
              "axis.remap takes only the variables of enclosing loops; "
              "use T.axis.spatial or T.axis.reduce with an extent");
}

static Object read_remap(Reader *r, const Call *call)
{
    const char *kinds = as_string(r, call->arg[0]);
    const Objects vars = as_list(r, call->arg[1]);
    if (kinds[strspn(kinds, "SR")])
        read_fail(r, call->arg[0].node, "the kinds of axes are S (spatial) and R (reduce)");
    if (strlen(kinds) != (size_t)vars.count)
        read_fail(r, call->node, "axis.remap needs one kind for each loop, not %zu for %d",
                  strlen(kinds), vars.count);
    Objects axes = {0};
    EACH (i, vars) {
        const Loop *loop = enclosing_loop(r, vars.items[i]);
        const Axis axis = {NULL,
                           kinds[i] == 'S' ? AXIS_SPATIAL : AXIS_REDUCE,
                           {loop->min, loop->extent},
                           loop->var};
        const Object var =
            add_axis(r, call, target_item_name(r, call->target, i, vars.count, "v"), axis);
        PUSH(r->scratch, axes, var);
    }
    return axes.count == 1 ? axes.items[0]
                           : (Object){OBJECT_TUPLE, true, call->node, .items = axes};
}

static Object read_where(Reader *r, const Call *call)
{
    Block *block = &header(r, call)->fields;
    if (block->predicate)
        read_fail(r, call->node, "the block already has a T.where; join the two with 'and'");
    block->predicate = as_condition(r, call->arg[0]);
    return no_result(call);
}

static Object read_regions(Reader *r, const Call *call)
{
    OpenBlock *block = header(r, call);
    const bool is_write = call->variant;
    bool *is_declared = is_write ? &block->has_writes : &block->has_reads;
    Regions *regions = is_write ? &block->fields.writes : &block->fields.reads;
    if (*is_declared)
        read_fail(r, call->node, "the block already has a T.%s", call->name);
    *is_declared = true;
    const Objects items = call->rest.count == 1 && call->rest.items[0].kind == OBJECT_TUPLE
                              ? as_list(r, call->rest.items[0])
                              : call->rest;
    *regions = (Regions){NEW_ARRAY(r->arena, Region, items.count), items.count, 0};
    EACH (i, items)
        regions->items[i] = as_region(r, items.items[i]);
    return no_result(call);
}

static Object read_block_attr(Reader *r, const Call *call)
{
    check_dialect(r, call);
    OpenBlock *block = header(r, call);
    block->annotations = as_attrs(r, call->arg[0], block->annotations);
    return no_result(call);
}

const Form block_forms[] = {
    {"sblock", read_block, "| name no_realize", 0},
    {"reads", read_regions, "*", false},
    {"writes", read_regions, "*", true},
    {"axis.remap", read_remap, "kinds bindings | dtype", 0},
    {"axis.spatial", read_axis, "dom binding | dtype", AXIS_SPATIAL},
    {"axis.reduce", read_axis, "dom binding | dtype", AXIS_REDUCE},
    {"axis.S", read_axis, "dom binding | dtype", AXIS_SPATIAL},
    {"axis.R", read_axis, "dom binding | dtype", AXIS_REDUCE},
    {"axis.scan", read_axis, "dom binding | dtype", AXIS_SCAN},
    {"axis.opaque", read_axis, "dom binding | dtype", AXIS_OPAQUE},
    {"init", read_init, "", 0},
    {"where", read_where, "predicate", 0},
    {"sblock_attr", read_block_attr, "attrs", 0},
    {"block", read_block, "| name no_realize", 0},
    {"block_attr", read_block_attr, "attrs", 0},
    {0},
};

void lower_init(Reader *r, const Node *with, const Comments *comments)
{
    OpenBlock *block = r->block;
    if (block->fields.init)
        read_fail(r, with->a, "the block already has a T.init");
    if (r->depth != block->depth)
        read_fail(r, with->a, "T.init must stand directly in its block");
    comments_return(r, comments);
    block->fields.init = lower_body(r, with->c);
}

static const Stmt *close_block(Reader *r, const Node *with, const OpenBlock *block)
{
    const Comments comments = {.inside = block->comments};
    Block fields = block->fields;
    fields.predicate = fields.predicate ? fields.predicate : expr_bool(r->arena, true);
    return stmt_new(
        r->arena,
        (Stmt){STMT_BLOCK,
               .offset = r->py->cx.source == r->source ? with->offset : r->statement_offset,
               .annotations = block->annotations,
               .comments =
                   block->comments.count ? arena_copy(r->arena, &comments, sizeof comments) : NULL,
               .block = arena_copy(r->arena, &fields, sizeof fields)});
}

static const Stmt *with_inferred_regions(Reader *r, const Stmt *s, bool reads, bool writes)
{
    Block fields = *s->block;
    Regions inferred_reads = {0}, inferred_writes = {0};
    block_infer_regions(r->arena, s->block, &inferred_reads, &inferred_writes);
    fields.reads = reads ? inferred_reads : fields.reads;
    fields.writes = writes ? inferred_writes : fields.writes;
    return stmt_with_block(r->arena, s, fields);
}

const Stmt *lower_block(Reader *r, const Node *with, const char *name)
{
    OpenBlock block = {.outer = r->block, .fields = {.name = name}, .depth = r->depth + 1};
    r->block = &block;
    r->has_blocks = true;
    block.fields.body = lower_body(r, with->c);
    r->block = block.outer;

    int64_t detect = 0;
    if (attr_as_int(attrs_find(block.annotations, detect_access_key), &detect))
        block.annotations = attrs_without(r->arena, block.annotations, detect_access_key);
    const Stmt *s = close_block(r, with, &block);
    if (r->block == &r->root)
        r->outer_block = s->block;
    const bool reads = !block.has_reads || (detect & 1), writes = !block.has_writes || (detect & 2);
    return reads || writes ? with_inferred_regions(r, s, reads, writes) : s;
}

/* A lone block without axes is the root already, and the root's regions are never inferred. */
const Stmt *add_root_block(Reader *r, const Stmt *body)
{
    const Buffers allocs = r->root.fields.allocs;
    if (!allocs.count && body->kind == STMT_BLOCK && !body->block->axes.count)
        return stmt_with_block(r->arena, body, *r->outer_block);
    if (!allocs.count && !r->has_blocks)
        return body;
    return stmt_block(r->arena, (Block){.name = "root", .allocs = allocs, .body = body});
}
