/* Which of a buffer's many accesses can touch the cells of one. An unrolled body has thousands that
 * lie apart, and no proof should look at each pair of them.
 *
 * Each access gets a box of constant bounds, whatever its guards. The boxes stand in a binary tree
 * in source order, where a node has the hull of those below it. */
#include "passes/validate/program.h"

#include "ir/query.h"

/* A box has two sides for each index: its bounds, and those of its remainder by a stride. The
 * second tells A[i * 64 + 1] from A[i * 64 + 2]. */
struct Overlaps {
    int sides, leaves;
    int64_t *strides; /* 0 where there is none */
    Bounds *boxes;    /* node n has the children 2n and 2n + 1 */
};

static Bounds *box_at(const struct Overlaps *tree, int node)
{
    return tree->boxes + (size_t)node * (size_t)tree->sides;
}

static void find_box(Arena *arena, const struct Overlaps *tree, const Access *access, Bounds *box)
{
    Arena *scratch = arena_scratch(arena);
    const ArenaMark mark = arena_mark(scratch, 0);
    Analyzer *an = analyzer_new(scratch);
    analyzer_bind_domain(an, access->domain);
    for (int i = 0; !access->stmt && i < access->guards.count; i++)
        analyzer_assume(an, access->guards.items[i]);
    for (int d = 0; 2 * d < tree->sides; d++, box += 2) {
        const Expr *index = access->indices.items[d];
        const bool has_rest = tree->strides[d] && dtype_is_index(index->dtype) &&
                              dtype_holds(index->dtype, tree->strides[d]);
        box[0] = const_bounds(an, index);
        box[1] = has_rest ? const_bounds(an, simplify(an, expr_op_int(scratch, OP_FLOORMOD, index,
                                                                      tree->strides[d])))
                          : (Bounds){-BOUND_INFINITY, BOUND_INFINITY};
    }
    arena_release(scratch, &mark);
}

/* The least factor in the first index that exceeds its distance from the last. */
static int64_t choose_stride(Arena *arena, const Expr *first, const Expr *last)
{
    if (!dtype_is_index(first->dtype) || !dtype_is_index(last->dtype))
        return 0;
    const Expr *distance = simplify(analyzer_new(arena), expr_sub(arena, last, first));
    const Exprs operations = find_subexprs(arena, first, (NodeQuery){.kinds = KIND(EXPR_BINARY)});
    const int64_t least =
        distance->kind == EXPR_INT ? int_max(distance->value, -(distance->value + 1)) : 1;
    int64_t stride = 0;
    EACH (i, operations) {
        const Expr *e = operations.items[i], *factor = e->b->kind == EXPR_INT ? e->b : e->a;
        if (e->op == OP_MUL && factor->kind == EXPR_INT && factor->value > least &&
            (!stride || factor->value < stride))
            stride = factor->value;
    }
    return stride;
}

static const struct Overlaps *tree_of(Arena *arena, Usage *usage)
{
    if (usage->overlaps)
        return usage->overlaps;
    struct Overlaps *tree = usage->overlaps = NEW(arena, struct Overlaps);
    tree->sides = 2 * usage->cell.count;
    for (tree->leaves = 1; tree->leaves < usage->all.count;)
        tree->leaves *= 2;
    tree->strides = NEW_ARRAY(arena, int64_t, usage->cell.count);
    EACH (d, usage->cell)
        tree->strides[d] = choose_stride(arena, usage->all.items[0]->indices.items[d],
                                         LAST(usage->all)->indices.items[d]);
    tree->boxes = NEW_ARRAY(arena, Bounds, (size_t)tree->sides * 2 * (size_t)tree->leaves);
    for (int i = 0; i < tree->leaves; i++)
        find_box(arena, tree, usage->all.items[int_min(i, usage->all.count - 1)],
                 box_at(tree, tree->leaves + i));
    for (int node = tree->leaves - 1; node > 0; node--)
        for (int k = 0; k < tree->sides; k++) {
            const Bounds a = box_at(tree, 2 * node)[k], b = box_at(tree, 2 * node + 1)[k];
            box_at(tree, node)[k] = (Bounds){int_min(a.min, b.min), int_max(a.max, b.max)};
        }
    return tree;
}

/* An access may be a copy of a real one, or stand for the caller's read of some cells. */
static const Bounds *box_of(Program *p, Usage *usage, const Access *access)
{
    const struct Overlaps *tree = tree_of(p->arena, usage);
    if (access->stmt)
        return box_at(tree, tree->leaves + first_from(usage->all, access->order));
    Bounds *box = NEW_ARRAY(p->arena, Bounds, tree->sides);
    find_box(p->arena, tree, access, box);
    return box;
}

typedef struct {
    Arena *arena;
    const Usage *usage;
    const Bounds *box;
    bool only_writes;
    AccessRefs found;
} Query;

static void search(Query *q, int node)
{
    const struct Overlaps *tree = q->usage->overlaps;
    const Bounds *box = box_at(tree, node);
    for (int k = 0; k < tree->sides; k++)
        if (box[k].max < q->box[k].min || q->box[k].max < box[k].min)
            return;
    const int leaf = node - tree->leaves;
    if (leaf < 0) {
        search(q, 2 * node);
        search(q, 2 * node + 1);
    } else if (leaf < q->usage->all.count &&
               (q->usage->all.items[leaf]->is_write || !q->only_writes)) {
        PUSH(q->arena, q->found, q->usage->all.items[leaf]);
    }
}

/* The list that is given stands for itself if most of it is found, which saves keeping a copy. */
static AccessRefs among(Program *p, AccessRefs list, const Access *access)
{
    if (list.count < MANY_ACCESSES)
        return list;
    Usage *usage = usage_of(p, access->buffer);
    const struct Overlaps *tree = tree_of(p->arena, usage);
    const Bounds *box = box_of(p, usage, access);
    bool holds_all = true;
    for (int k = 0; k < tree->sides; k++)
        holds_all &= box[k].min <= box_at(tree, 1)[k].min && box[k].max >= box_at(tree, 1)[k].max;
    if (holds_all)
        return list;
    Arena *scratch = arena_scratch(p->arena);
    const ArenaMark mark = arena_mark(scratch, 0);
    Query q = {scratch, usage, box, .only_writes = list.count < usage->all.count};
    search(&q, 1);
    if (q.found.count < list.count / 2) {
        list = q.found;
        UNSHARE(p->arena, list);
    }
    arena_release(scratch, &mark);
    return list;
}

AccessRefs accesses_near(Program *p, const Access *access)
{
    return among(p, usage_of(p, access->buffer)->all, access);
}

AccessRefs writes_near(Program *p, const Access *access)
{
    return among(p, usage_of(p, access->buffer)->writes, access);
}

/* The remainders are conditions. */
Cells cells_near(Program *p, const Access *access, Exprs cell)
{
    Arena *arena = p->arena;
    const struct Overlaps *tree = tree_of(arena, usage_of(p, access->buffer));
    const Bounds *box = box_of(p, usage_of(p, access->buffer), access);
    Cells cells = all_cells(arena, access->buffer, cell);
    for (int d = 0; d < cell.count; d++, box += 2) {
        const Expr *size = access->buffer->shape.items[d];
        const int64_t first = int_max(box[0].min, 0),
                      last = size->kind == EXPR_INT ? int_min(box[0].max, size->value - 1)
                                                    : box[0].max;
        if (first <= last && last < INT32_MAX)
            cells.domain.items[d].range = (Range){expr_int(arena, size->dtype, first),
                                                  expr_int(arena, size->dtype, last - first + 1)};
        if (box[1].min < 0 || box[1].max - box[1].min >= tree->strides[d] - 1)
            continue;
        const Expr *rest = expr_op_int(arena, OP_FLOORMOD, cell.items[d], tree->strides[d]);
        PUSH(arena, cells.conditions, expr_op_int(arena, OP_GE, rest, box[1].min));
        PUSH(arena, cells.conditions, expr_op_int(arena, OP_LE, rest, box[1].max));
    }
    return cells;
}

Cells all_cells(Arena *arena, const Buffer *buffer, Exprs cell)
{
    Cells cells = {{0}, {0}};
    EACH (d, cell)
        PUSH(arena, cells.domain,
             (VarRange){cell.items[d], range_from_zero(arena, buffer->shape.items[d])});
    return cells;
}
