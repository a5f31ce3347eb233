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

/* All but the value to store, and the closing bracket. Booleans move as bytes. */
static void open_vector_access(CPrinter *p, const Buffer *buffer, const Expr *index, bool is_store)
{
    const DType own = dtype_with_lanes(buffer->dtype, index->dtype.lanes);
    const bool is_bool = own.code == TYPE_BOOL;
    const DType dtype = is_bool ? mask_type(own) : own;
    const char *cast = !is_bool ? "" : is_store ? "(int8_t *)" : "(const int8_t *)";
    if (index->kind != EXPR_RAMP) {
        PUT(p, "%s(%s", use_helper(p, is_store ? "scatter" : "gather", dtype), cast);
        put_address(p, buffer, NULL);
        put(p, ", ");
        put_offsets(p, index);
        return;
    }
    const char *whole = expr_is_int(index->b, 1) ? use_helper(p, is_store ? "store" : "load", dtype)
                        : expr_is_int(index->b, 2) && !is_store ? use_helper(p, "load_even", dtype)
                                                                : NULL;
    PUT(p, "%s(%s",
        whole ? whole : use_helper(p, is_store ? "store_strided" : "load_strided", dtype), cast);
    put_address(p, buffer, index->a);
    if (!whole) {
        put(p, ", ");
        put_converted(p, index->b, ANY);
    }
}

void put_load(CPrinter *p, const Expr *load, Level level)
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
    const bool is_mask = load->dtype.code == TYPE_BOOL;
    open_if(p, is_mask && level > UNARY);
    put(p, is_mask ? "-" : "");
    open_vector_access(p, load->buffer, index, false);
    put(p, ")");
    close_if(p, is_mask && level > UNARY);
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
    if (index->dtype.lanes > 1) {
        open_vector_access(p, buffer, index, true);
        const bool is_mask = value->dtype.code == TYPE_BOOL;
        put(p, is_mask ? ", -" : ", ");
        put_value(p, value, is_mask ? POSTFIX : ANY);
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
