/* tensorize: a block that computes what an intrinsic's description does gets its implementation.
 *
 * The two are walked side by side. Each buffer of the description stands for a window of one of the
 * block's, whose corner the first access fixes and all accesses must then agree on. */
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/rewrite/nest.h"
#include "targets/intrinsics/intrinsics.h"

typedef struct {
    Schedule *s;
    Arena *arena;
    Analyzer *an;
    const char *name;
    const Stmt *block;
    const Stmt *place; /* the innermost loop or block under comparison */
    Buffers parameters;
    Regions operands; /* for each parameter; without a buffer until it is met */
    Subst vars;       /* the description's variables, as the block's */
    Subst corner;     /* the variables bound inside the block, at zero */
} Comparison;

static _Noreturn void differ(const Comparison *c, const char *what, const char *ours,
                             const char *theirs)
{
    refuse(c->s, NODES(c->place), "{0} does not match %s: %s is %s, where the description has %s",
           c->name, what, ours, theirs);
}

static _Noreturn void exprs_differ(const Comparison *c, const char *what, const Expr *ours,
                                   const Expr *theirs)
{
    differ(c, what, expr_text(c->arena, ours), expr_text(c->arena, theirs));
}

static void compare_index(Comparison *c, const char *what, const Expr *ours, const Expr *theirs)
{
    if (!can_prove_equal(c->an, ours, expr_subst(c->arena, theirs, &c->vars)))
        exprs_differ(c, what, ours, theirs);
}

static void pair_vars(Comparison *c, const Expr *ours, const Expr *theirs, Range range)
{
    subst_add_retyped(c->arena, &c->vars, theirs, ours);
    subst_add(c->arena, &c->corner, ours, expr_constant(c->arena, ours->dtype, 0));
    analyzer_bind(c->an, ours, range);
}

/* `min` as the block's own regions spell it, if they do. */
static const Expr *as_declared(Comparison *c, const Buffer *buffer, int dimension, const Expr *min)
{
    Regions declared = c->block->block->writes;
    PUSH_ALL(c->arena, declared, c->block->block->reads);
    EACH (i, declared) {
        const Region *region = &declared.items[i];
        if (region->buffer == buffer &&
            can_prove_equal(c->an, region->ranges.items[dimension].min, min))
            return simplify(c->an, region->ranges.items[dimension].min);
    }
    return simplify(c->an, min);
}

/* The index that the description adds to dimension `i` of the window: 0 for a leading one. */
static const Expr *offset_in_window(Comparison *c, const Expr *ours, const Expr *theirs, int i)
{
    const int leading = ours->args.count - theirs->args.count;
    return i < leading ? expr_constant(c->arena, ours->args.items[i]->dtype, 0)
                       : expr_subst(c->arena, theirs->args.items[i - leading], &c->vars);
}

static Region open_window(Comparison *c, const Expr *ours, const Expr *theirs)
{
    Arena *arena = c->arena;
    const Buffer *buffer = ours->buffer, *parameter = theirs->buffer;
    const int leading = buffer->shape.count - parameter->shape.count;
    if (!dtype_equal(buffer->dtype, parameter->dtype))
        differ(c, arena_printf(arena, "the type of %s", buffer->name), DTYPE_NAME(buffer->dtype),
               DTYPE_NAME(parameter->dtype));
    if (!scope_equal(buffer->scope, parameter->scope))
        differ(c, arena_printf(arena, "the scope of %s", buffer->name), buffer->scope.name,
               parameter->scope.name);
    if (leading < 0)
        exprs_differ(c, "an access", ours, theirs);
    Region window = {buffer, {0}};
    EACH (i, ours->args) {
        const Expr *min =
            expr_sub(arena, ours->args.items[i], offset_in_window(c, ours, theirs, i));
        min = as_declared(c, buffer, i, expr_subst(arena, min, &c->corner));
        const int64_t extent = i < leading ? 1 : parameter->shape.items[i - leading]->value;
        PUSH(arena, window.ranges, (Range){min, expr_constant(arena, min->dtype, extent)});
    }
    return window;
}

static void compare_access(Comparison *c, const Expr *ours, const Expr *theirs)
{
    const int parameter = buffers_find(c->parameters, theirs->buffer);
    if (parameter < 0)
        refuse(c->s, NODES(c->place), "the description of %s uses %s, which is not a parameter",
               c->name, theirs->buffer->name);
    Region *window = &c->operands.items[parameter];
    if (!window->buffer)
        *window = open_window(c, ours, theirs);
    if (window->buffer != ours->buffer)
        exprs_differ(c, "an access", ours, theirs);
    EACH (i, ours->args) {
        const Expr *index =
            expr_add(c->arena, window->ranges.items[i].min, offset_in_window(c, ours, theirs, i));
        if (!can_prove_equal(c->an, ours->args.items[i], index))
            exprs_differ(c, "an access", ours, theirs);
    }
}

static bool same_operation(const Expr *ours, const Expr *theirs)
{
    if (ours->kind != theirs->kind || !dtype_equal(ours->dtype, theirs->dtype))
        return false;
    switch (ours->kind) {
    case EXPR_BINARY:
        return ours->op == theirs->op;
    case EXPR_CALL:
        return ours->builtin == theirs->builtin && ours->builtin != BUILTIN_FUNCTION &&
               ours->args.count == theirs->args.count;
    case EXPR_NOT:
    case EXPR_BIT_NOT:
    case EXPR_CAST:
    case EXPR_SELECT:
    case EXPR_RAMP:
    case EXPR_BROADCAST:
        return true;
    default:
        return false;
    }
}

static void compare_exprs(Comparison *c, const Expr *ours, const Expr *theirs)
{
    if (ours->kind == EXPR_LOAD && theirs->kind == EXPR_LOAD) {
        compare_access(c, ours, theirs);
    } else if (!(theirs->holds & HAS_LOAD) && dtype_is_index(ours->dtype) &&
               dtype_is_index(theirs->dtype)) {
        compare_index(c, "an expression", ours, theirs);
    } else if (!same_operation(ours, theirs)) {
        if (ours != expr_subst(c->arena, theirs, &c->vars))
            exprs_differ(c, "an expression", ours, theirs);
    } else if (ours->kind == EXPR_CALL) {
        EACH (i, ours->args)
            compare_exprs(c, ours->args.items[i], theirs->args.items[i]);
    } else {
        const Expr *const pairs[][2] = {
            {ours->a, theirs->a}, {ours->b, theirs->b}, {ours->c, theirs->c}};
        for (int i = 0; i < COUNT_OF(pairs) && pairs[i][0]; i++)
            compare_exprs(c, pairs[i][0], pairs[i][1]);
    }
}

static void compare_stmts(Comparison *c, const Stmt *ours, const Stmt *theirs);

static void compare_loops(Comparison *c, const Loop *ours, const Loop *theirs)
{
    static const char *const kinds[] = {"serial", "parallel", "vectorized", "unrolled",
                                        "bound to a thread"};
    const Expr *one = expr_constant(c->arena, ours->var->dtype, 1);
    compare_index(c, "its start", ours->min, theirs->min);
    compare_index(c, "its extent", ours->extent, theirs->extent);
    compare_index(c, "its step", ours->step ? ours->step : one, theirs->step ? theirs->step : one);
    if (ours->kind != theirs->kind)
        differ(c, "its kind", kinds[ours->kind], kinds[theirs->kind]);
    if (ours->kind == LOOP_THREAD && !same_text(ours->thread, theirs->thread))
        differ(c, "its thread", ours->thread, theirs->thread);
    pair_vars(c, ours->var, theirs->var, (Range){ours->min, ours->extent});
    compare_stmts(c, ours->body, theirs->body);
}

static void compare_counts(Comparison *c, const char *what, int ours, int theirs)
{
    if (ours != theirs)
        differ(c, what, arena_printf(c->arena, "%d", ours), arena_printf(c->arena, "%d", theirs));
}

static void compare_blocks(Comparison *c, const Block *ours, const Block *theirs)
{
    static const char *const kinds[] = {"spatial", "reduce", "scan", "opaque"};
    compare_counts(c, "the number of axes", ours->axes.count, theirs->axes.count);
    compare_counts(c, "the number of its own buffers", ours->allocs.count + ours->matches.count,
                   theirs->allocs.count + theirs->matches.count);
    if (ours->predicate != theirs->predicate)
        compare_exprs(c, ours->predicate, theirs->predicate);
    EACH (i, ours->axes) {
        const Axis *a = &ours->axes.items[i], *b = &theirs->axes.items[i];
        const char *what = arena_printf(c->arena, "the axis %s", a->var->name);
        if (a->kind != b->kind)
            differ(c, what, kinds[a->kind], kinds[b->kind]);
        compare_index(c, what, a->value, b->value);
        compare_index(c, "the start of an axis", a->domain.min, b->domain.min);
        pair_vars(c, a->var, b->var, a->domain);
    }
    compare_stmts(c, ours->init, theirs->init);
    compare_stmts(c, ours->body, theirs->body);
}

static const char *stmt_noun(const Stmt *s)
{
    static const char *const nouns[] = {
        [STMT_SEQ] = "a sequence", [STMT_FOR] = "a loop", [STMT_BLOCK] = "a block",
        [STMT_STORE] = "a store",  [STMT_IF] = "an `if`", [STMT_BIND] = "a binding"};
    if (!s)
        return "nothing";
    return (int)s->kind < COUNT_OF(nouns) && nouns[s->kind] ? nouns[s->kind]
                                                            : "an opaque statement";
}

static void compare_stmts(Comparison *c, const Stmt *ours, const Stmt *theirs)
{
    if (!ours && !theirs)
        return;
    if (!ours || !theirs || ours->kind != theirs->kind)
        differ(c, "what it holds", stmt_noun(ours), stmt_noun(theirs));
    const Stmt *around = c->place;
    c->place = ours->id ? ours : around;
    switch (ours->kind) {
    case STMT_SEQ: {
        const Stmts parts = stmt_parts(c->s->arena, ours);
        compare_counts(c, "the number of statements", parts.count, theirs->seq.count);
        EACH (i, parts)
            compare_stmts(c, parts.items[i], theirs->seq.items[i]);
        break;
    }
    case STMT_FOR:
        compare_loops(c, &ours->loop, &theirs->loop);
        break;
    case STMT_BLOCK:
        compare_blocks(c, ours->block, theirs->block);
        break;
    case STMT_STORE:
        compare_access(c, expr_load(c->arena, ours->store.buffer, ours->store.indices),
                       expr_load(c->arena, theirs->store.buffer, theirs->store.indices));
        compare_exprs(c, ours->store.value, theirs->store.value);
        break;
    case STMT_IF:
        compare_exprs(c, ours->branch.condition, theirs->branch.condition);
        compare_stmts(c, ours->branch.then, theirs->branch.then);
        compare_stmts(c, ours->branch.otherwise, theirs->branch.otherwise);
        break;
    case STMT_BIND:
        compare_exprs(c, ours->bind.value, theirs->bind.value);
        subst_add_retyped(c->arena, &c->vars, theirs->bind.var, ours->bind.var);
        break;
    default:
        refuse(c->s, NODES(c->place),
               "the description of %s may hold only loops, blocks, "
               "conditions, bindings and stores",
               c->name);
    }
    c->place = around;
}

static bool windows_are_apart(Analyzer *an, Region a, Region b)
{
    Arena *arena = analyzer_arena(an);
    EACH (i, a.ranges) {
        const Range x = a.ranges.items[i], y = b.ranges.items[i];
        if (can_prove(an, expr_le(arena, expr_add(arena, x.min, x.extent), y.min)) ||
            can_prove(an, expr_le(arena, expr_add(arena, y.min, y.extent), x.min)))
            return true;
    }
    return false;
}

/* An implementation may touch its operands in any order. */
static void require_separate_outputs(const Comparison *c, const Func *desc)
{
    const Stmts stores = stmt_stores(c->arena, desc->body);
    EACH (i, stores) {
        const int written = buffers_find(c->parameters, stores.items[i]->store.buffer);
        const Region output = c->operands.items[written];
        EACH (j, c->operands)
            if (j != written && c->operands.items[j].buffer == output.buffer &&
                !windows_are_apart(c->an, output, c->operands.items[j]))
                refuse_unsafe(c->s, NODES(c->block),
                              "{0} would give %s overlapping parts of %s as "
                              "input and as output",
                              c->name, output.buffer->name);
    }
}

/* A vector that is longer than a row of its operand runs on into the next. */
static void require_contiguous_rows(const Comparison *c, const Func *impl)
{
    const Exprs loads = stmt_loads(c->arena, impl->body);
    EACH (i, loads)
        EACH (j, impl->params) {
            const Expr *load = loads.items[i];
            const Buffer *buffer = c->operands.items[j].buffer;
            if (load->buffer != impl->params.items[j].buffer || load->args.count < 2)
                continue;
            const int64_t width = LAST(load->buffer->shape)->value;
            if (LAST(load->args)->dtype.lanes > width &&
                (!expr_is_int(LAST(buffer->shape), width) || buffer->strides.count))
                refuse_unsafe(c->s, NODES(c->block),
                              "%s reads several rows of %s as one vector, so they must be %d wide "
                              "and follow each other; transform its layout first",
                              c->name, buffer->name, (int)width);
        }
}

/* The validator takes an intrinsic for its description, which these do not keep to. */
static bool names_saturating_instruction(const Expr *e)
{
    return e->kind == EXPR_STRING &&
           (strstr(e->string, "pmaddubs") || strstr(e->string, "vpdpbusds") ||
            strstr(e->string, "vpdpwssds"));
}

Value prim_tensorize(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    Intrinsic intrinsic;
    if (!intrinsic_find(arena, s->intrinsics, arg[1].string, &intrinsic))
        refuse(s, NO_NODES, "there is no tensor intrinsic '%s'%s", arg[1].string,
               text_suggestion(arena, arg[1].string, intrinsic_names(arena, s->intrinsics)));
    const Stmt *block =
        sch_stmt(s, arg[0].kind == V_LOOP ? DO(s, blockize, arg[0], arg[2]) : arg[0]);
    if (block->block->matches.count || block->block->allocs.count)
        refuse(s, NODES(block), "{0} has buffers of its own, so it is not plain loops");

    Comparison c = {s, arena, sch_analyzer(s), arg[1].string, block, block, .parameters = {0}};
    EACH (i, intrinsic.desc->params) {
        PUSH(arena, c.parameters, intrinsic.desc->params.items[i].buffer);
        PUSH(arena, c.operands, (Region){0});
    }
    compare_stmts(&c, block->block->body, intrinsic.desc->body->block->body);
    EACH (i, c.operands)
        if (!c.operands.items[i].buffer)
            refuse(s, NO_NODES, "the description of %s never uses its parameter %s", c.name,
                   c.parameters.items[i]->name);
    require_separate_outputs(&c, intrinsic.desc);
    require_contiguous_rows(&c, intrinsic.impl);
    if (stmt_has(intrinsic.impl->body, NULL, names_saturating_instruction))
        sch_warn(s, "assumes-no-saturation", NODES(block),
                 "assuming that the partial sums of {0} are small: the instruction of %s saturates "
                 "where its description does not",
                 c.name);

    if (strings_find(s->state.intrinsics, c.name) < 0)
        PUSH(s->lasting, s->state.intrinsics, arena_strdup(s->lasting, c.name));
    sch_replace(s, block, intrinsic_apply(arena, intrinsic.impl, c.operands, block));
    return NONE;
}
