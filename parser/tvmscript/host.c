/* The names under which a script finds TVMScript's objects. */
#include "parser/tvmscript/reader.h"

TvmHost *tvm_host_of(const Py *py)
{
    return reader_of(py)->host;
}

Object expr_value(const Expr *e)
{
    return expr_object(NULL, e);
}

const Expr *tvm_expr(Py *py, Object object)
{
    return as_expr(reader_of(py), object);
}

static Object make_type_var(Py *py, const Call *call)
{
    return (Object){OBJECT_TYPE_VAR, .string = py_as_string(py, call->arg[0])};
}

static Object make_dtype(Py *py, const Call *call)
{
    return type_object(NULL, as_type(reader_of(py), call->arg[0]));
}

/* The text is run as a module of its own, and gives what it defined last. */
static Object from_source(Py *py, const Call *call)
{
    TvmHost *host = tvm_host_of(py);
    const char *text = py_as_string(py, call->arg[0]);
    const Source source = {
        arena_printf(py->arena, "<text of %s>", span_place(py->arena, py_here(py), NULL)), text,
        .length = strlen(text)};
    const Source *kept = arena_copy(py->arena, &source, sizeof source);
    PyModule *module = py_module_new(py, "<text>");
    const Objects names =
        call->arg[1].kind == OBJECT_NONE ? (Objects){0} : as_pairs(reader_of(py), call->arg[1]);
    for (int i = 0; i < names.count; i += 2)
        py_scope_set(py, &module->names, py_as_string(py, names.items[i]), names.items[i + 1]);
    const int before = host->definitions.count;
    py_run(py, module, kept, py_parse(py, source_span(kept)));
    if (host->definitions.count == before)
        py_not_followed(py, "a text that holds no PrimFunc");
    return host->last_defined;
}

static const Native functions[] = {
    {"ir_module", decorate_module, "| mod =", 0},

    {"structural_equal", call_structural_equal, "lhs rhs | map_free_vars", 0},
    {"DataType", make_dtype, "type", 0},
    {"from_source", from_source, "program | extra_vars =", 0},
    {0},
};

static Object in_namespace(Py *py, const char *name)
{
    const Object whole = {OBJECT_NAMESPACE, .string = ""};
    return *name ? py_attribute(py, whole, name) : whole;
}

/* TVM offers most things under several paths, so the last name decides. */
static bool find_in_tvm(Py *py, const char *path, Object *value)
{
    static const char packages[] =
        " tvm tvm_ffi tvm.script tvm.script.ir tvm.script.parser tvm.script.relax tvm.ir "
        "tvm.ir.module tvm.tir tvm.tirx tvm.s_tir "
        "tvm.te tvm.runtime tvm.target tvm.testing ";
    static const char namespaces[] = " tvm.script.tir tvm.script.tirx tvm.script.s_tir "
                                     "tvm.script.parser.tir tvm.script.parser.tirx ";
    static const char builders[] =
        " tvm.tir tvm.tirx tvm.tir.expr tvm.tirx.expr tvm.tir.op tvm.tirx.op ";
    static const Native type_var = {"TypeVar", make_type_var, "name * =", 0};
    TvmHost *host = tvm_host_of(py);
    if (host->outside && host->outside(host, path, value))
        return true;
    if (same_text(path, "typing.TypeVar"))
        return *value = py_native(&type_var), true;
    const char *dot = strrchr(path, '.'), *name = dot ? dot + 1 : path;
    const size_t owner = dot ? (size_t)(dot - path) : 0;
    if (!lists_prefix(" tvm tvm_ffi ", path, strcspn(path, ".")))
        return false;
    const bool is_builder = lists_prefix(builders, path, owner),
               is_sugar = lists_prefix(" tvm.runtime tvm.script.ir tvm.ir ", path, owner);
    const bool is_te_var = lists_word(" tvm.te.var tvm.te.size_var ", path);
    DType dtype;
    if (lists_word(namespaces, path))
        *value = in_namespace(py, "");
    else if (native_find(functions, name))
        *value = py_native(native_find(functions, name));
    else if (same_text(name, "IRModule"))
        *value = (Object){.kind = OBJECT_IR_MODULE};
    else if (same_text(name, "AXIS_SEPARATOR"))
        *value = py_string("axis_separator");
    else if (is_te_var ||
             (is_builder && (namespace_has(name) || dtype_of_constructor(name, &dtype))) ||
             ((is_builder || is_sugar) &&
              lists_word(" const convert meta_var PrimFunc PrimExpr ", name)))
        *value = in_namespace(py, is_te_var ? "Var" : name);
    else
        return lists_word(packages, path);

    return true;
}

bool tvm_find_usual(Py *py, const char *name, Object *value)
{
    static const struct {
        const char *name, *path;
    } usual[] = {{"T", "tvm.script.tirx"},
                 {"I", "tvm.script.ir"},
                 {"R", "tvm.script.relax"},
                 {"tvm", "tvm"},
                 {"tir", "tvm.tir"},
                 {"tirx", "tvm.tirx"},
                 {"s_tir", "tvm.s_tir"},
                 {"math", "math"},
                 {"TypeVar", "typing.TypeVar"},
                 {"IndexMap", "tvm.tirx.IndexMap"},
                 {"Schedule", "tvm.s_tir.Schedule"}};
    for (int i = 0; i < COUNT_OF(usual); i++)
        if (same_text(usual[i].name, name))
            return *value = same_text(name, "math") ? py_import(py, name)
                                                    : py_outside(py, usual[i].path),
                   true;
    return py_find_builtin(py, name, value);
}

static Object resolve_in_root(Py *py, PyScope *root, const Node *name)
{
    (void)root;
    TvmHost *host = tvm_host_of(py);
    Object value;
    if (!(host->unbound && host->unbound(host, name, false, &value)) &&
        !tvm_find_usual(py, name->text, &value) &&
        !(host->unbound && host->unbound(host, name, true, &value)))
        py_raise_undefined(py, name, (Strings){0});
    return value;
}

static Object read_literal(Py *py, const Node *node)
{
    return expr_value(expr_int(reader_of(py)->arena, DT_INT64, (int64_t)node->integer));
}

void tvm_host_init(TvmHost *host, Arena *arena, Arena *scratch)
{
    *host = (TvmHost){.arena = arena, .last_defined.kind = OBJECT_UNBOUND};
    Py *py = &host->py;
    py_init(py, scratch);
    py->foreign[0] = tvmscript_types;
    py->outside = find_in_tvm;
    py->literal = read_literal;
    py->cx.scope = py->root = py_scope_new(py, NAMES_OF_MODULE, NULL);
    py->root->resolve = resolve_in_root;
    Reader *reader = py->cx.host = NEW(scratch, Reader);
    *reader = reader_new(host, 0);
}
