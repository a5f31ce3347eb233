/* What only a kernel can do: copy vectors, wait, shuffle and update atomically. */
#include "targets/emit/printer.h"

#include "ir/subst.h"

static void put_lanes(CPrinter *p, const char *qualifier, const Buffer *buffer, const Expr *ramp)
{
    if (p->language == LANG_CUDA)
        PUT(p, "*(%sLanes<%s, %d> *)", qualifier, c_type(p, buffer->dtype), ramp->dtype.lanes);
    put_address(p, buffer, ramp->a);
}

void put_copy(CPrinter *p, const Stmt *store)
{
    const Expr *to = store->store.indices.items[0], *load = store->store.value;
    start_line(p);
    if (p->language == LANG_CUDA) {
        put_lanes(p, "", store->store.buffer, to);
        put(p, " = ");
        put_lanes(p, "const ", load->buffer, load->args.items[0]);
        put(p, ";\n");
        return;
    }
    PUT(p, "vstore%d(vload%d(0, ", to->dtype.lanes, to->dtype.lanes);
    put_lanes(p, "", load->buffer, load->args.items[0]);
    put(p, "), 0, ");
    put_lanes(p, "", store->store.buffer, to);
    put(p, ");\n");
}

void put_atomic_update(CPrinter *p, const Stmt *body)
{
    const Stmts stores = stmt_stores(p->arena, body);
    const BufferUses uses = buffer_uses_in(p->arena, body);
    int common = 0;
    EACH (i, stores) {
        const Stmt *store = stores.items[i];
        const Buffer *buffer = store->store.buffer;
        if (buffer->scope.kind == SCOPE_LOCAL)
            continue;
        if (++common > 1 || store->store.value->dtype.lanes > 1 ||
            (map_get(&uses.read, buffer) && !expr_uses_buffer(store->store.value, buffer)))
            c_refuse(p, "a GPU can update only one cell atomically, and only in one statement");
    }
    p->is_atomic = true;
    put_statement(p, body);
    p->is_atomic = false;
}

static void put_exchange_loop(CPrinter *p, const Expr *cell, const Expr *value)
{
    Arena *arena = p->arena;
    const int outer = p->live.count;
    const bool is_long = cell->dtype.bits == 64, is_cuda = p->language == LANG_CUDA;
    const DType word = {TYPE_UINT, cell->dtype.bits, 1};
    const Expr *old = expr_var(arena, "old", word);
    const char *type = is_cuda && is_long ? "unsigned long long" : c_type(p, word);
    const char *seen = declare_name(p, NULL, "seen")->text,
               *expected = declare_name(p, old, "old")->text;
    if (is_long && !is_cuda && !has_piece(p, "atom_cmpxchg"))
        add_piece(p, "atom_cmpxchg",
                  "\n#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
    put_line(p, "for (%s %s = 0, %s = 1; %s != %s;) {", type, seen, expected, seen, expected);
    put_line(p, "    %s = %s;", expected, seen);
    start_line(p);
    PUT(p, "    %s = %s((%s%s *)", seen,
        is_cuda   ? "atomicCAS"
        : is_long ? "atom_cmpxchg"
                  : "atomic_cmpxchg",
        pointer_space(p, cell), type);
    put_address(p, cell->buffer, cell->args.items[0]);
    PUT(p, ", %s, ", expected);
    value = expr_replace(arena, value, EXPRS(cell),
                         EXPRS(expr_call(arena, cell->dtype, BUILTIN_REINTERPRET, EXPRS(old))));
    put_value(p, expr_call(arena, word, BUILTIN_REINTERPRET, EXPRS(value)), ANY);
    put(p, ");\n");
    put_line(p, "}");
    release_names(p, outer);
}

bool put_atomic_store(CPrinter *p, const Stmt *store)
{
    const Expr *cell = expr_load(p->arena, store->store.buffer, store->store.indices),
               *value = store->store.value;
    const DType dtype = cell->dtype;
    if (cell->buffer->scope.kind == SCOPE_LOCAL || !expr_uses_buffer(value, cell->buffer))
        return false;
    const bool is_cuda = p->language == LANG_CUDA;
    if (expr_is_op(value, OP_ADD) && value->a == cell &&
        (dtype_is_float(dtype) ? is_cuda : dtype.bits == 32)) {
        start_line(p);
        put(p, is_cuda ? "atomicAdd(" : "atomic_add(");
        put_address(p, cell->buffer, cell->args.items[0]);
        put(p, ", ");
        put_value(p, value->b, ANY);
        put(p, ");\n");
    } else if (dtype.bits >= 32) {
        put_exchange_loop(p, cell, value);
    } else {
        c_refuse(p, "%s has no such atomic update of %s", language_name(p->language),
                 DTYPE_NAME(dtype));
    }
    return true;
}

static void put_barrier(CPrinter *p, const Expr *call)
{
    const Expr *scope = call->args.count ? call->args.items[0] : call;
    if (scope->kind == EXPR_STRING && same_text(scope->string, "global"))
        c_refuse(p, "thread blocks cannot wait for each other within a kernel");
    put(p, p->language == LANG_CUDA ? "__syncthreads()"
           : p->orders_global       ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"
                                    : "barrier(CLK_LOCAL_MEM_FENCE)");
}

/* Four bytes in memory are loaded as one word. */
static void put_dot_product(CPrinter *p, const Expr *call)
{
    put(p, "__dp4a(");
    EACH (i, call->args) {
        const Expr *operand = call->args.items[i];
        put(p, i ? ", " : "");
        if (operand->dtype.lanes == 1) {
            put_value(p, operand, ANY);
            continue;
        }
        PUT(p, "tirsched_word<%s>(", c_type(p, call->dtype));
        put_lanes(p, "const ", operand->buffer, operand->args.items[0]);
        put(p, ")");
    }
    put(p, ")");
}

bool put_device_call(CPrinter *p, const Expr *call)
{
    static const struct {
        const char *name;
        int arity; /* TVM's shuffles also take the size of a warp */
    } of_cuda[] = {
        [BUILTIN_WARP_SHUFFLE] = {"__shfl_sync", 4},
        [BUILTIN_WARP_SHUFFLE_UP] = {"__shfl_up_sync", 4},
        [BUILTIN_WARP_SHUFFLE_DOWN] = {"__shfl_down_sync", 4},
        [BUILTIN_WARP_SHUFFLE_XOR] = {"__shfl_xor_sync", 4},
        [BUILTIN_WARP_ACTIVEMASK] = {"__activemask", 0},
        [BUILTIN_CUDA_ATOMIC_ADD] = {"atomicAdd", 2},
        [BUILTIN_CUDA_ATOMIC_CAS] = {"atomicCAS", 3},
    };
    const Builtin builtin = call->builtin;
    const bool is_cuda = p->language == LANG_CUDA;
    if (builtin == BUILTIN_STORAGE_SYNC)
        put_barrier(p, call);
    else if (is_cuda && is_fragment_call(call))
        put_fragment_call(p, call);
    else if (is_cuda && builtin == BUILTIN_DP4A)
        put_dot_product(p, call);
    else if (is_cuda && (int)builtin < COUNT_OF(of_cuda) && of_cuda[builtin].name)
        put_call(p, of_cuda[builtin].name, SLICE(Exprs, call->args, 0, of_cuda[builtin].arity));
    else
        return false;
    return true;
}
