/* LLVM's intrinsics for dot products: the instruction where the compiler has it, or else a loop. */
#include "targets/emit/printer.h"

/* Each lane of the result is a sum of `terms` products, after its old value if that is given. */
static const struct {
    const char *name, *macro, *instruction;
    const char *a, *b; /* the types of the factors */
    int lanes, terms;
    bool accumulates;
} dots[] = {
    {"x86.avx2.pmadd.wd", "__AVX2__", "vpmaddwd %2, %1, %0", "int16_t", "int16_t", 8, 2, false},
    {"x86.avx512.pmaddw.d.512", "__AVX512BW__", "vpmaddwd %2, %1, %0", "int16_t", "int16_t", 16, 2,
     false},
    {"x86.avx512.vpdpbusd.256", "__AVXVNNI__", "%{vex%} vpdpbusd %2, %1, %0", "uint8_t", "int8_t",
     8, 4, true},
    {"x86.avx512.vpdpbusd.512", "__AVX512VNNI__", "vpdpbusd %2, %1, %0", "uint8_t", "int8_t", 16, 4,
     true},
    {"aarch64.neon.sdot", "__ARM_FEATURE_DOTPROD", "sdot %0.4s, %1.16b, %2.16b", "int8_t", "int8_t",
     4, 4, true},
    {"aarch64.neon.udot", "__ARM_FEATURE_DOTPROD", "udot %0.4s, %1.16b, %2.16b", "uint8_t",
     "uint8_t", 4, 4, true},
};

static void add_dot_product(CPrinter *p, const char *name, int row, DType result, Exprs args)
{
    Text text = {.arena = p->arena};
    const char *type = c_type(p, result), *terms = text_numbered(p->arena, "", dots[row].terms);
    const bool accumulates = dots[row].accumulates;
    const char *place = dots[row].lanes == 4 ? "w" : dots[row].lanes == 8 ? "x" : "v";
    text_printf(&text, "\nstatic inline %s %s(%s%s%s a, %s b)\n{\n", type, name,
                accumulates ? type : "", accumulates ? " sum, " : "",
                c_type(p, args.items[accumulates]->dtype), c_type(p, LAST(args)->dtype));
    if (!accumulates)
        text_printf(&text, "    %s sum = {0};\n", type);
    text_printf(&text,
                "#ifdef %s\n"
                "    __asm__(\"%s\" : \"%c%s\"(sum) : \"%s\"(a), \"%s\"(b));\n"
                "#else\n"
                "    %s left[%d][%s];\n"
                "    %s right[%d][%s];\n"
                "    __builtin_memcpy(left, &a, sizeof a);\n"
                "    __builtin_memcpy(right, &b, sizeof b);\n"
                "    for (int i = 0; i < %d; i++)\n"
                "        for (int k = 0; k < %s; k++)\n"
                "            sum[i] = (uint32_t)sum[i] + (uint32_t)(left[i][k] * right[i][k]);\n"
                "#endif\n"
                "    return sum;\n}\n",
                dots[row].macro, dots[row].instruction, accumulates ? '+' : '=', place, place,
                place, dots[row].a, dots[row].lanes, terms, dots[row].b, dots[row].lanes, terms,
                dots[row].lanes, terms);
    add_piece(p, name, text_string(&text));
}

bool put_llvm_dot(CPrinter *p, const Expr *call)
{
    if (p->language != LANG_C || call->builtin != BUILTIN_CALL_LLVM_PURE_INTRIN ||
        !call->args.count || call->args.items[0]->kind != EXPR_STRING)
        return false;
    const Exprs args = SLICE(Exprs, call->args, 1, call->args.count);
    for (int row = 0; row < COUNT_OF(dots); row++) {
        bool fits = same_text(call->args.items[0]->string,
                              text_concat(p->arena, "llvm.", dots[row].name)) &&
                    args.count == 2 + dots[row].accumulates && dtype_is_integer(call->dtype) &&
                    call->dtype.bits == 32 && call->dtype.lanes == dots[row].lanes &&
                    (!dots[row].accumulates || dtype_equal(args.items[0]->dtype, call->dtype));
        EACH (i, args)
            fits &= dtype_is_integer(args.items[i]->dtype) &&
                    args.items[i]->dtype.bits * args.items[i]->dtype.lanes == 32 * dots[row].lanes;
        if (!fits)
            continue;
        Text name = {.arena = p->arena};
        text_printf(&name, "tirsched_dot%d", row);
        EACH (i, args)
            text_printf(&name, "_%s", type_suffix(p->arena, args.items[i]->dtype));
        if (!has_piece(p, text_string(&name)))
            add_dot_product(p, text_string(&name), row, call->dtype, args);
        put_call(p, text_string(&name), args);
        return true;
    }
    return false;
}
