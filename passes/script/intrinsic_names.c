/* What scripts take from tvm.s_tir.tensor_intrin: the constants that name built-in intrinsics, the
 * layouts of their operands, and TensorIntrin.register for intrinsics of their own. */
#include "passes/script/host.h"
#include "targets/intrinsics/intrinsics.h"

#include <ctype.h>

/* A constant is its intrinsic's name in other case, but for these, which apply in turn. */
static const struct {
    const char *from, *to;
} respellings[] = {
    {"_intrin", ""},
    /* Until TVM 0.14, ldmatrix went by its shape, and only B could be transposed. */
    {"ldmatrix_16x16", "ldmatrix_f16"},
    {"ldmatrix_16x32", "ldmatrix_i8"},
    {"ldmatrix_32x16", "ldmatrix_i8"},
    {"ldmatrix", "mma_ldmatrix"},
    {"vnni_dot_16x4", "dot_16x4_vnni"},
    {"avx512_dot_16x4", "dot_16x4_avx512"},
    {"arm_dot_4x4_i8", "dot_4x4_i8i8s32"},
    {"arm_dot_4x4_u8_udot", "dot_4x4_u8u8u32_udot"},
    {"arm_dot_4x4_u8_hdot", "dot_4x4_u8u8i32_hdot"},
    {"amdgpu_", ""},
    {"simdgroup_filled", "simdgroup_fill"},
    {"multi_acc", "multiply_accumulate"},
    {"vrmpy_u8u8i32", "dot_32x4_u8u8i32"},
    {"vrmpy_u8i8i32", "dot_32x4_u8i8i32"},
    {"vdmpy_i16i16i32", "dot_product_32x2_i16i16i32_vdmpy"},
};

static const char *replaced(Arena *arena, const char *text, const char *from, const char *to)
{
    const char *at = strstr(text, from);
    return at ? arena_printf(arena, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from))
              : text;
}

static const char *intrinsic_of_constant(Arena *arena, const char *constant)
{
    char *lowered = arena_strdup(arena, constant);
    for (char *c = lowered; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const char *name = lowered;
    for (int i = 0; i < COUNT_OF(respellings); i++)
        name = replaced(arena, name, respellings[i].from, respellings[i].to);
    if (starts_with(name, "wmma_load"))
        name = strstr(name, "_dyn") ? replaced(arena, name, "_dyn", "_shared_dyn")
                                    : text_concat(arena, name, "_shared");
    const Strings names = intrinsic_names(arena, NULL),
                  endings = LIST_LITERAL(Strings, const char *, "", "_", "_b", "_vrmpy");
    EACH (i, endings)
        if (strings_find(names, text_concat(arena, name, endings.items[i])) >= 0)
            return text_concat(arena, name, endings.items[i]);
    return NULL;
}

/* Where the lanes of a warp hold the elements of a tile, by NVIDIA's description of mma. */
static const struct {
    const char *name, *python;
} functions[] = {
    {"shared_16x16_to_ldmatrix_32x8_layout",
     "lambda i, j: (4 * (i % 8) + j % 8 // 2, 4 * (j // 8) + i // 8 * 2 + j % 2)"},
    {"shared_16x32_to_ldmatrix_32x16_layout",
     "lambda i, j: (4 * (i % 8) + j % 16 // 4, 8 * (j // 16) + i // 8 * 4 + j % 4)"},
    {"shared_32x16_to_ldmatrix_32x16_layout",
     "lambda i, j: (i % 16 // 4 + 4 * (j % 8), 8 * (j // 8) + i // 16 * 4 + i % 4)"},
    {"ldmatrix_32x8_to_shared_16x16_layout",
     "lambda thread_id, local_id: (8 * (local_id % 4 // 2) + thread_id // 4, 8 * (local_id // 4) + "
     "thread_id % 4 * 2 + local_id % 2)"},
};

static Object function_of_text(Py *py, const char *python)
{
    const PyContext outer = py->cx;
    const Source *source = source_of_text(py->arena, python);
    PyModule *module = py_module_new(py, "tensor_intrin");
    module->is_library = true;
    py->cx.scope = &module->names;
    py->cx.source = source;
    const Object function =
        py_function_new(py, py_parse(py, source_span(source))->items.items[0]->a);
    py->cx = outer;
    return function;
}

static const char *short_type(Py *py, Object dtype)
{
    const char *name = py_as_string(py, dtype);
    return starts_with(name, "float") ? replaced(py->arena, name, "float", "f")
                                      : replaced(py->arena, name, "int", "s");
}

/* get_wmma_intrin_group(load_scope, store_scope, in_dtype, out_dtype, trans_b) */
static Object wmma_group(Py *py, const Call *call)
{
    Arena *arena = py->arena;
    const char *load = replaced(arena, py_as_string(py, call->arg[0]), ".", "_"),
               *store = replaced(arena, py_as_string(py, call->arg[1]), ".", "_");
    const char *in = short_type(py, call->arg[2]), *out = short_type(py, call->arg[3]),
               *transposed = py_truth(py, call->arg[4]) ? "_trans" : "";
    const char *const entries[] = {
        "init",    arena_printf(arena, "wmma_fill_16x16x16_%s", out),
        "load_a",  arena_printf(arena, "wmma_load_16x16x16_%s_a_%s", in, load),
        "load_b",  arena_printf(arena, "wmma_load_16x16x16_%s_b%s_%s", in, transposed, load),
        "compute", arena_printf(arena, "wmma_sync_16x16x16_%s%s%s%s", in, in, out, transposed),
        "store",   arena_printf(arena, "wmma_store_16x16x16_%s_%s", out, store)};
    const Object group = py_dict(py, OBJECT_DICT);
    for (int i = 0; i < COUNT_OF(entries); i += 2)
        py_dict_set(py, group.dict, py_string(entries[i]), py_string(entries[i + 1]));
    return group;
}

bool find_in_tensor_intrin(Py *py, const char *name, Object *value)
{
    static const Native group = {"get_wmma_intrin_group", wmma_group,
                                 "load_scope store_scope in_dtype out_dtype trans_b", 0};
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (same_text(functions[i].name, name))
            return *value = function_of_text(py, functions[i].python), true;
    if (same_text(name, group.name))
        return *value = py_native(&group), true;
    const char *intrinsic = strstr(name, "_INTRIN") ? intrinsic_of_constant(py->arena, name) : NULL;
    if (intrinsic)
        *value = py_string(intrinsic);
    return intrinsic;
}

/* A pair that we cannot use is a fault only of the step that names it. */
Object register_intrinsic(Py *py, const Call *call)
{
    ScriptHost *host = script_host_of(py);
    const char *name = py_as_string(py, call->arg[0]);
    const Unknown *unknown = unknown_of(unknown_of(call->arg[1]) ? call->arg[1] : call->arg[2]);
    for (int i = 1; !unknown && i <= 2; i++)
        if (call->arg[i].kind != OBJECT_KERNEL)
            py_raise_expected(py, call->arg[i], "a PrimFunc");
    if (!unknown && py->doubt.serial &&
        strings_find(intrinsic_names(py->arena, host->intrinsics), name) >= 0)
        unknown = py->doubt.cause;
    Diags diags = {.arena = py->arena};
    const Intrinsics *more =
        unknown ? NULL
                : intrinsics_add(py->arena, host->intrinsics, name,
                                 (Intrinsic){((const Kernel *)call->arg[1].data)->func,
                                             ((const Kernel *)call->arg[2].data)->func},
                                 &diags);
    if (!unknown && !more) {
        Unknown *fault = py_unknown_new(py, name);
        fault->failure = &diags.list.items[0];
        unknown = fault;
    }
    host->intrinsics = more ? more : host->intrinsics;
    map_put_text(py->arena, &host->unknown_intrinsics, name, unknown);
    return PY_NONE;
}
