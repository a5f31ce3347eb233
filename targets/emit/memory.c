/* Loads and stores, of scalars and of vectors, and atomic updates. */
#include "targets/emit/printer.h"

#include "ir/subst.h"

static bool is_variable(CPrinter *p, const Buffer *buffer)
{
    return name_of(p, buffer) && name_of(p, buffer)->is_variable;
}

static void put_cell(CPrinter *p, const char *name, const Buffer *buffer, const Expr *index)
{
    if (p->kernel && is_fragment(buffer->scope))
        c_refuse(p, "only matrix instructions can reach the elements of %s", buffer->name);
    put(p, name);
    if (is_variable(p, buffer))
        return;
    put(p, "[");
    put_converted(p, index, ANY);
    put(p, "]");
}

void put_address(CPrinter *p, const Buffer *buffer, const Expr *index)
{
    const bool is_start = !index || expr_is_int(index, 0);
    if (p->is_host && (buffer->data || (!is_start && p->language == LANG_C)))
        c_refuse(p, "the host cannot take an address within %s, which is on the device",
                 buffer->name);
    put(p, is_start && !is_variable(p, buffer) ? "" : "&");
    if (is_start)
        put(p, use_name(p, buffer));
    else
        put_cell(p, use_name(p, buffer), buffer, index);
}

/* The lanes of a vector of indices, as an array. */
static void put_offsets(CPrinter *p, const Expr *index)
{
    if (lists_lanes(index)) {
        put_lane_list(p, "const int64_t[]", index);
        return;
    }
    const DType wide = dtype_with_lanes(DT_INT64, index->dtype.lanes);
    PUT(p, "(union { %s vector; int64_t lanes[%d]; }){", c_type(p, wide), wide.lanes);
    put_value(p, expr_convert(p->arena, wide, index), ANY);
    put(p, "}.lanes");
}

/* All but the value to store, and the closing bracket. */
static void open_vector_access(CPrinter *p, const Buffer *buffer, const Expr *index, bool is_store)
{
    const DType dtype = dtype_with_lanes(buffer->dtype, index->dtype.lanes);
    if (index->kind != EXPR_RAMP) {
        PUT(p, "%s(", use_helper(p, is_store ? "scatter" : "gather", dtype));
        put_address(p, buffer, NULL);
        put(p, ", ");
        put_offsets(p, index);
        return;
    }
    const char *whole = expr_is_int(index->b, 1) ? use_helper(p, is_store ? "store" : "load", dtype)
                        : expr_is_int(index->b, 2) && !is_store ? use_helper(p, "load_even", dtype)
                                                                : NULL;
    PUT(p, "%s(",
        whole ? whole : use_helper(p, is_store ? "store_strided" : "load_strided", dtype));
    put_address(p, buffer, index->a);
    if (!whole) {
        put(p, ", ");
        put_converted(p, index->b, ANY);
    }
}

bool is_row_of_booleans(const Buffer *buffer, const Expr *index)
{
    return buffer->dtype.code == TYPE_BOOL && index->kind == EXPR_RAMP &&
           expr_is_int(index->b, 1) && __builtin_popcount(index->dtype.lanes) == 1;
}

void put_load(CPrinter *p, const Expr *load)
{
    const Expr *index = load->args.items[0];
    if (p->is_host) {
        put_fetch(p, load);
        return;
    }
    if (index->dtype.lanes == 1) {
        put_cell(p, use_name(p, load->buffer), load->buffer, index);
        return;
    }
    if (is_row_of_booleans(load->buffer, index)) {
        put_mask(p, load, mask_type(load->dtype), POSTFIX);
        return;
    }
    open_vector_access(p, load->buffer, index, false);
    put(p, ")");
}

/* As `+=`, where that means the same. */
static bool is_increment(const Expr *cell, const Expr *value)
{
    return expr_is_op(value, OP_ADD) && value->a == cell && value->dtype.bits >= 32;
}

void put_store(CPrinter *p, const Stmt *store)
{
    const Buffer *buffer = store->store.buffer;
    const Expr *index = store->store.indices.items[0], *value = store->store.value;
    Name *name = name_of(p, buffer);
    name->is_written = true;
    name->is_used |= !name->is_on_stack; /* compilers warn of one that is only set */
    if (p->is_host)
        c_refuse(p, "this must run on the host, which cannot store to the device's memory");
    if (p->kernel && index->dtype.lanes > 1) {
        put_copy(p, store);
        return;
    }
    if (p->is_atomic && put_atomic_store(p, store))
        return;
    start_line(p);
    if (is_row_of_booleans(buffer, index)) {
        const DType bytes = {TYPE_INT, 8, index->dtype.lanes};
        PUT(p, "%s((int8_t *)", use_helper(p, "store", bytes));
        put_address(p, buffer, index->a);
        put(p, ", 1 & ");
        put_mask(p, value, bytes, UNARY);
        put(p, ");\n");
        return;
    }
    if (index->dtype.lanes > 1) {
        open_vector_access(p, buffer, index, true);
        put(p, ", ");
        put_value(p, value, ANY);
        put(p, ");\n");
        return;
    }
    const bool adds = is_increment(expr_load(p->arena, buffer, store->store.indices), value);
    put_cell(p, name->text, buffer, index);
    put(p, adds ? " += " : " = ");
    put_converted(p, adds ? value->b : value, ANY);
    put(p, ";\n");
}

static void put_exchange_loop(CPrinter *p, const Expr *cell, const Expr *value)
{
    const int outer = p->live.count;
    const char *type = c_type(p, cell->dtype);
    const Expr *old = expr_var(p->arena, "old", cell->dtype);
    const char *pointer = declare_name(p, NULL, "cell")->text,
               *seen = declare_name(p, old, "old")->text;
    const char *updated = declare_name(p, NULL, "updated")->text;
    put_line(p, "{");
    p->indent++;
    start_line(p);
    PUT(p, "%s *%s = ", type, pointer);
    put_address(p, cell->buffer, cell->args.items[0]);
    PUT(p, ", %s, %s;\n", seen, updated);
    put_line(p, "__atomic_load(%s, &%s, __ATOMIC_RELAXED);", pointer, seen);
    put_line(p, "do");
    start_line(p);
    PUT(p, "    %s = ", updated);
    put_value(p, expr_replace(p->arena, value, EXPRS(cell), EXPRS(old)), ANY);
    put(p, ";\n");
    put_line(p,
             "while (!__atomic_compare_exchange(%s, &%s, &%s, true, __ATOMIC_RELAXED, "
             "__ATOMIC_RELAXED));",
             pointer, seen, updated);
    p->indent--;
    put_line(p, "}");
    release_names(p, outer);
}

/* An update of several cells takes a lock. */
void put_atomic(CPrinter *p, const Stmt *body)
{
    const Expr *cell = body->kind == STMT_STORE
                           ? expr_load(p->arena, body->store.buffer, body->store.indices)
                           : NULL;
    if (!p->parallel_depth) {
        put_statement(p, body);
    } else if (!cell || cell->dtype.lanes > 1) {
        put_line(p, "OMP(critical)");
        start_line(p);
        put_braced(p, body);
        put(p, "\n");
    } else if (dtype_is_integer(cell->dtype) && is_increment(cell, body->store.value)) {
        start_line(p);
        put(p, "__atomic_fetch_add(");
        put_address(p, cell->buffer, cell->args.items[0]);
        put(p, ", ");
        put_converted(p, body->store.value->b, ANY);
        put(p, ", __ATOMIC_RELAXED);\n");
    } else {
        put_exchange_loop(p, cell, body->store.value);
    }
}
