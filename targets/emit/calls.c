/* Mathematics, pointers, and calls of other functions. */
#include "targets/emit/printer.h"

#include "ir/lanes.h"
#include "targets/approximations.h"

static const Expr *call_of(Arena *arena, Builtin builtin, const Expr *x)
{
    return expr_call(arena, x->dtype, builtin, EXPRS(x));
}

/* (x << left) * y, shifted right by q + right and rounded, in 64 bits. */
static const Expr *fixed_point_product(Arena *arena, Exprs args, const Expr *q, const Expr *left,
                                       const Expr *right)
{
    const DType wide = dtype_with_lanes(DT_INT64, args.items[0]->dtype.lanes);
    const Expr *shift = expr_convert(arena, wide, expr_add(arena, q, right));
    const Expr *half =
        expr_op(arena, OP_SHL, expr_constant(arena, wide, 1), expr_op_int(arena, OP_SUB, shift, 1));
    const Expr *x = expr_op(arena, OP_SHL, expr_convert(arena, wide, args.items[0]), left);
    return expr_convert(
        arena, dtype_with_lanes(DT_INT32, wide.lanes),
        expr_op(arena, OP_SHR, expr_add(arena, expr_mul(arena, x, args.items[1]), half), shift));
}

/* A square or a cube, as in norms and GELU, if the base is cheap to repeat; or NULL. */
static const Expr *small_power(Arena *arena, const Expr *call)
{
    enum { LARGEST_BASE = 64 }; /* in nodes */
    const Expr *base = call->args.items[0];
    if (base->holds & HAS_CALL || base->size > LARGEST_BASE)
        return NULL;
    const Expr *square = expr_binary(arena, OP_MUL, base, base);
    return is_power(call, 2)   ? square
           : is_power(call, 3) ? expr_binary(arena, OP_MUL, square, base)
                               : NULL;
}

/* The same value from simpler operations; or NULL. */
static const Expr *in_other_terms(Arena *arena, const Expr *e)
{
    const Expr *const *arg = e->args.items;
    const Expr *one = e->dtype.code >= TYPE_BOOL ? expr_constant(arena, e->dtype, 1) : NULL;
    switch (e->builtin) {
    case BUILTIN_RSQRT:
        return expr_binary(arena, OP_DIV, one, call_of(arena, BUILTIN_SQRT, arg[0]));
    case BUILTIN_SIGMOID:
        return expr_binary(
            arena, OP_DIV, one,
            expr_add(arena, one, call_of(arena, BUILTIN_EXP, expr_negate(arena, arg[0]))));
    case BUILTIN_EXP10:
        return expr_call(arena, e->dtype, BUILTIN_POW,
                         EXPRS(expr_constant(arena, e->dtype, 10), arg[0]));
    case BUILTIN_POW:
        return small_power(arena, e);
    case BUILTIN_ROUND:
        return call_of(arena, BUILTIN_NEARBYINT, arg[0]);
    case BUILTIN_ISNAN:
        return dtype_is_float(arg[0]->dtype) ? expr_binary(arena, OP_NE, arg[0], arg[0])
                                             : expr_constant(arena, e->dtype, 0);
    case BUILTIN_Q_MULTIPLY_SHIFT: {
        const Expr *left = expr_op_int(arena, OP_MAX, arg[3], 0);
        return fixed_point_product(arena, e->args, arg[2], left, expr_sub(arena, left, arg[3]));
    }
    case BUILTIN_Q_MULTIPLY_SHIFT_PER_AXIS:
        return fixed_point_product(
            arena, e->args, arg[4],
            expr_mul(arena, arg[2], expr_convert(arena, arg[2]->dtype, arg[5])), arg[3]);
    case BUILTIN_VECTORLOW:
    case BUILTIN_VECTORCOMBINE:
    case BUILTIN_VECTORHIGH:
        return expr_lanes_from(arena, e->dtype, e->args,
                               e->builtin == BUILTIN_VECTORHIGH ? e->dtype.lanes : 0);
    default:
        return NULL;
    }
}

static void put_bit_count(CPrinter *p, const Expr *e)
{
    const Expr *x = e->args.items[0];
    const int bits = x->dtype.bits;
    const Expr *word = expr_convert(p->arena, (DType){TYPE_UINT, x->dtype.bits, 1}, x);
    static const char *const names[][2] = {[LANG_C] = {"__builtin_popcountll", "__builtin_clzll"},
                                           [LANG_CUDA] = {"__popcll", "__clzll"},
                                           [LANG_OPENCL] = {"(int)popcount", "(int)clz"}};
    const char *name = names[p->is_host ? LANG_C : p->language][e->builtin == BUILTIN_CLZ];
    if (p->language == LANG_OPENCL) /* which picks the function by the type */
        word = expr_cast(p->arena, (DType){TYPE_UINT, 64, 1}, word);
    if (e->builtin == BUILTIN_POPCOUNT) {
        PUT(p, "((%s)", c_type(p, e->dtype));
        put_call(p, name, EXPRS(word));
        put(p, ")");
        return;
    }
    put(p, "(");
    put_value(p, word, UNARY);
    put(p, " != 0 ? ");
    put_call(p, name, EXPRS(word));
    PUT(p, " - %d : %d)", 64 - bits, bits);
}

/* A GPU's own functions are the fastest that it has. */
static bool put_device_mathematics(CPrinter *p, const Expr *e)
{
    const Builtin builtin = e->builtin;
    if (p->language == LANG_C || builtin > BUILTIN_FMA || builtin == BUILTIN_POPCOUNT ||
        builtin == BUILTIN_SIGMOID || (p->is_host && builtin == BUILTIN_RSQRT))
        return false;
    Exprs args = e->args;
    UNSHARE(p->arena, args);
    EACH (i, args)
        args.items[i] = expr_convert(p->arena, builtin == BUILTIN_LDEXP && i ? DT_INT32 : e->dtype,
                                     args.items[i]);
    const char *name =
        builtin == BUILTIN_ROUND || builtin == BUILTIN_NEARBYINT ? "rint" : builtins[builtin].name;
    put_call(
        p, text_concat(p->arena, name, p->language == LANG_CUDA && e->dtype.bits == 32 ? "f" : ""),
        args);
    return true;
}

static void put_mathematics(CPrinter *p, const Expr *e, Level level)
{
    Arena *arena = p->arena;
    const char *name = builtins[e->builtin].name;
    const DType dtype = e->dtype;
    const bool counts_bits = e->builtin == BUILTIN_POPCOUNT || e->builtin == BUILTIN_CLZ;
    if (e->builtin <= BUILTIN_FMA && !counts_bits && !dtype_is_float(dtype)) {
        Exprs reals = {0};
        EACH (i, e->args)
            PUSH(arena, reals,
                 expr_convert(arena, dtype_with_lanes(DT_FLOAT64, dtype.lanes), e->args.items[i]));
        put_value(
            p, expr_cast(arena, dtype, expr_call(arena, reals.items[0]->dtype, e->builtin, reals)),
            level);
        return;
    }
    if (e->builtin == BUILTIN_POPCOUNT && dtype.code == TYPE_INT && dtype.lanes > 1) {
        const Expr *x = e->args.items[0],
                   *words = expr_convert(arena, (DType){TYPE_UINT, x->dtype.bits, dtype.lanes}, x);
        put_value(p, expr_cast(arena, dtype, call_of(arena, BUILTIN_POPCOUNT, words)), level);
        return;
    }
    if (put_device_mathematics(p, e))
        return;
    const char *helper = p->language != LANG_C                      ? NULL
                         : dtype.bits == 32 && has_approximation(e) ? use_approximation(p, e)
                                                                    : use_helper(p, name, dtype);
    const Expr *other = helper ? NULL : in_other_terms(arena, e);
    if (other)
        put_value(p, other, level);
    else if (helper || dtype.lanes > 1)
        put_call(p, helper ? helper : use_lane_loop(p, name, e), e->args);
    else if (counts_bits)
        put_bit_count(p, e);
    else
        put_call(p, arena_printf(arena, "__builtin_%s%s", name, dtype.bits == 32 ? "f" : ""),
                 e->args);
}

static void put_reinterpretation(CPrinter *p, const Expr *e)
{
    const DType to = e->dtype, from = e->args.items[0]->dtype;
    if (to.bits * to.lanes != from.bits * from.lanes || to.code == TYPE_BOOL ||
        from.code == TYPE_BOOL) {
        c_refuse(p, "%s cannot be reinterpreted as %s", DTYPE_NAME(from), DTYPE_NAME(to));
    } else if (to.lanes > 1 && from.lanes > 1) {
        PUT(p, "(%s)", c_type(p, to));
        put_value(p, e->args.items[0], UNARY);
    } else if (to.code == TYPE_HANDLE || from.code == TYPE_HANDLE) {
        PUT(p, "(%s)(uintptr_t)", c_type(p, to));
        put_value(p, e->args.items[0], UNARY);
    } else {
        put_call(p, use_reinterpretation(p, to, from), e->args);
    }
}

static void put_offset_pointer(CPrinter *p, const char *type, const Expr *pointer,
                               const Expr *offset)
{
    PUT(p, "%s((%s%s *)", p->language == LANG_C ? "(void *)" : "", pointer_space(p, pointer), type);
    put_value(p, pointer, UNARY);
    put(p, " + ");
    put_converted(p, offset, PRODUCT);
    put(p, ")");
}

/* It is declared under a name of ours, so that its types need not be those of any header. */
static void put_external(CPrinter *p, const Expr *e)
{
    Arena *arena = p->arena;
    const Expr *callee = e->args.count ? e->args.items[0] : e;
    if (callee->kind != EXPR_STRING || !*callee->string || !is_c_identifier(callee->string)) {
        c_refuse(p, "the name of an external function must be an identifier of C");
        return;
    }
    const Exprs args = SLICE(Exprs, e->args, 1, e->args.count);
    /* A kernel calls only what its compiler knows, whose types need not be the IR's. */
    if (p->kernel) {
        const bool is_number =
            e->dtype.lanes == 1 && (dtype_is_integer(e->dtype) || dtype_is_float(e->dtype));
        if (is_number)
            PUT(p, "((%s)", c_type(p, e->dtype));
        put_call(p, callee->string, args);
        put(p, is_number ? ")" : "");
        return;
    }
    Text params = {.arena = arena};
    EACH (i, args)
        text_printf(&params, "%s%s", i ? ", " : "",
                    args.items[i]->kind == EXPR_STRING ? "const char *"
                                                       : c_type(p, args.items[i]->dtype));
    const char *types = arena_printf(arena, "%s (%s)", c_type(p, e->dtype),
                                     args.count ? text_string(&params) : "void");
    const char *name =
        arena_printf(arena, "tirsched_%s_%04x", callee->string, text_hash(types) & 0xffff);
    if (!has_piece(p, name))
        add_piece(p, name,
                  arena_printf(arena,
                               "\nextern %s %s%s\n#ifdef __APPLE__\n    __asm__(\"_%s\");\n#else\n "
                               "   __asm__(\"%s\");\n#endif\n",
                               c_type(p, e->dtype), name, strchr(types, '('), callee->string,
                               callee->string));
    put_call(p, name, args);
}

static const char *misfit(Arena *arena, const Expr *call, const Func *callee)
{
    if (!callee)
        return "is not a PrimFunc of this file";
    if (callee->params.count != call->args.count)
        return arena_printf(arena, "takes %d arguments, its symbolic sizes included, but gets %d",
                            callee->params.count, call->args.count);
    EACH (i, call->args) {
        const Param param = callee->params.items[i];
        if ((param.buffer || param.var->dtype.code == TYPE_HANDLE) !=
            (call->args.items[i]->dtype.code == TYPE_HANDLE))
            return arena_printf(arena, "takes another kind of value as argument %d", i + 1);
    }
    return call->dtype.code != TYPE_VOID && callee->result.code == TYPE_VOID ? "returns nothing"
                                                                             : NULL;
}

static void put_function_call(CPrinter *p, const Expr *e)
{
    const Emitted *callee = map_get_text(p->unit->callees, e->callee);
    const char *problem = p->kernel ? "cannot be called by a GPU's thread"
                                    : misfit(p->arena, e, callee ? callee->lowered : NULL);
    if (problem) {
        c_refuse(p, "the function '%s' %s", e->callee, problem);
        return;
    }
    const int outer = p->live.count;
    const DType result = callee->lowered->result;
    const char *status = declare_name(p, NULL, "failure")->text;
    const char *value = result.code == TYPE_VOID ? NULL : declare_name(p, NULL, "value")->text;
    put(p, "({ ");
    if (value)
        PUT(p, "%s %s; ", c_type(p, result), value);
    PUT(p, "const int %s = %s(%s", status, callee->symbol,
        p->is_host ? use_name(p, &p->queue) : "");
    EACH (i, e->args) {
        const Buffer *param = callee->lowered->params.items[i].buffer;
        put(p, i || p->is_host ? ", " : "");
        if (e->args.items[i]->dtype.code == TYPE_HANDLE)
            PUT(p, "(%s *)", param && p->language == LANG_CUDA ? c_type(p, param->dtype) : "void");
        put_converted(p, e->args.items[i], UNARY);
    }
    if (value)
        PUT(p, "%s&%s", e->args.count || p->is_host ? ", " : "", value);
    PUT(p, "); if (%s) ", status);
    put_failure(p, status);
    PUT(p, " %s%s})", value ? value : "", value ? "; " : "");
    release_names(p, outer);
}

void put_builtin(CPrinter *p, const Expr *call, Level level)
{
    const Expr *const *arg = call->args.items;
    const Builtin builtin = call->builtin;
    if ((builtin >= BUILTIN_EXP && builtin <= BUILTIN_Q_MULTIPLY_SHIFT_PER_AXIS)) {
        put_mathematics(p, call, level);
    } else if (builtin >= BUILTIN_VECTORLOW && builtin <= BUILTIN_VECTORCOMBINE) {
        put_value(p, in_other_terms(p->arena, call), level);
    } else if (builtin == BUILTIN_REINTERPRET) {
        put_reinterpretation(p, call);
    } else if (builtin == BUILTIN_ADDRESS_OF && arg[0]->kind == EXPR_LOAD) {
        put_address(p, arg[0]->buffer, arg[0]->args.items[0]);
    } else if (builtin == BUILTIN_ACCESS_PTR) {
        put_offset_pointer(p, c_type(p, arg[0]->dtype), arg[1], arg[2]);
    } else if (builtin == BUILTIN_PTR_BYTE_OFFSET || builtin == BUILTIN_HANDLE_ADD_BYTE_OFFSET) {
        put_offset_pointer(p, "char", arg[0], arg[1]);
    } else if (builtin == BUILTIN_ISNULLPTR) {
        put(p, "(!(uintptr_t)");
        put_value(p, arg[0], UNARY);
        put(p, ")");
    } else if (expr_is_prefetch(call) && call->args.count > 1) {
        put_call(p, "__builtin_prefetch", EXPRS(arg[1]));
    } else if (builtin == BUILTIN_CALL_EXTERN || builtin == BUILTIN_CALL_PURE_EXTERN) {
        put_external(p, call);
    } else if (builtin == BUILTIN_FUNCTION) {
        put_function_call(p, call);
    } else if (builtin >= BUILTIN_CALL_PACKED && builtin <= BUILTIN_FREE_WORKSPACE) {
        c_refuse(p, "T.%s needs TVM's runtime, which emitted code does without",
                 builtins[builtin].name);
    } else if (p->kernel ? !put_device_call(p, call) : !put_llvm_dot(p, call)) {
        const bool is_named = call->args.count && arg[0]->kind == EXPR_STRING;
        c_refuse(p, "%s has no T.%s%s%s", language_name(p->unit->emitted->language),
                 builtin == BUILTIN_DEVICE ? call->callee : builtins[builtin].name,
                 is_named ? " of " : "", is_named ? arg[0]->string : "");
    }
}
