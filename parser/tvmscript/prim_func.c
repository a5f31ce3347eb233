/* PrimFuncs as Python sees them: defining one, and making others from it. One that cannot be read
 * is unknown, and so stops only what needs it. */
#include "ir/copy.h"
#include "ir/equal.h"
#include "parser/lines.h"
#include "parser/tvmscript/reader.h"

Object tvm_kernel(Py *py, Kernel kernel)
{
    return (Object){OBJECT_KERNEL, .data = arena_copy(py->arena, &kernel, sizeof kernel)};
}

typedef struct {
    Reader reader;
    const Node *def;
    Span text; /* to parse, for its comments or for want of `def`; or nothing */
    PyScope *closure;
    const FuncFlags *flags;
    const Func *func;
} Reading;

static void run_reading(Py *py, void *context)
{
    Reading *reading = context;
    Reader *r = &reading->reader;
    if (reading->text.source) {
        Diags diags = {.arena = py->arena};
        const Node *suite = parse_kernel(py->arena, reading->text, &diags, &r->comments);
        if (!suite)
            py_fail_diag(py, diags.list.items[0]);
        reading->def = reading->def ? reading->def : suite->items.items[0];
    }
    if (reading->def->kind != NODE_DEF)
        py_fail(py, "invalid-ir", "a PrimFunc must be written with 'def'");
    reading->func = lower_func(r, reading->def, reading->closure, reading->flags);
}

static Definition read_definition(Py *py, Reading *reading)
{
    const Node *at = py->at;
    Definition definition = {0};
    if (!py_try(py, run_reading, reading)) {
        const Diag diag = reader_diag(py);
        definition.failure = arena_copy(py->arena, &diag, sizeof diag);
    }
    py->at = at;
    definition.span =
        reading->def ? node_span(reading->reader.source, reading->def) : reading->text;
    definition.func = reading->func;
    definition.borrowed = reading->reader.borrowed;
    return definition;
}

Definition tvm_read_item(TvmHost *host, const Module *module, const ModuleItem *item,
                         PyScope *closure)
{
    Reading reading = {reader_new(host, item->span.length), .text = item->span, .closure = closure};
    Reader *r = &reading.reader;
    r->source = module->source;
    r->module = module;
    r->dialect = module->dialect;
    r->in_class = item->in_class;
    r->class_name = item->class_name;
    host->py.fuel += 2 * (int64_t)item->span.length;
    return read_definition(&host->py, &reading);
}

/* From the line of its first decorator to the last of the comments that are indented under it. */
static Span whole_lines(const Source *source, const Node *def)
{
    uint32_t start = def->a->items.count ? def->a->items.items[0]->offset : def->offset;
    while (start > 0 && source->text[start - 1] != '\n')
        start--;
    const int margin = line_at(source, start).indent;
    uint32_t end = def->end + (uint32_t)strcspn(source->text + def->end, "\n");
    for (uint32_t at = end + 1; at < source->length;) {
        const Line line = line_at(source, at);
        if (line.kind == LINE_CODE || (line.kind == LINE_COMMENT && line.indent <= margin))
            break;
        at = line.end;
        end = line.kind == LINE_COMMENT ? at - 1 : end;
    }
    return (Span){source, start, end - start};
}

Object define_kernel(Reader *outer, const PyFunction *function, FuncFlags flags,
                     const PyClass *class)
{
    TvmHost *host = outer->host;
    const Node *def = function->def;
    if (outer->def)
        read_fail(outer, def, "a PrimFunc cannot be defined within another");
    Reading reading = {reader_new(host, def->end - def->offset), def, .closure = function->closure,
                       .flags = &flags};
    Reader *r = &reading.reader;
    r->source = function->source;
    r->dialect = host->dialect_of ? host->dialect_of(host, function->source) : DIALECT_0_27;
    r->class = class;
    r->in_class = class != NULL;
    r->class_name = class ? class->name : NULL;
    if (host->keeps_text && def->kind == NODE_DEF)
        reading.text = whole_lines(function->source, def);
    const Definition definition = read_definition(r->py, &reading);
    py_spend(r->py, 1);
    PUSH(r->scratch, host->definitions, definition);
    if (definition.func)
        return tvm_kernel(r->py, (Kernel){definition.func, .definition = definition.span});
    Unknown *unknown = py_unknown_new(r->py, "a kernel that cannot be read");
    unknown->failure = definition.failure;
    return py_unknown(unknown);
}

static bool awaits_module(const PyFunction *function)
{
    const Node *decorators = function->owner ? function->owner->def->a : NULL;
    for (int i = 0; decorators && i < decorators->items.count; i++)
        if (same_text(node_last_name(decorators->items.items[i]), "ir_module"))
            return true;
    return false;
}

static Object apply_decorator(Reader *r, Decorator decorator, Objects functions)
{
    if (functions.count > 1 || (functions.count && functions.items[0].kind != OBJECT_FUNCTION))
        fail_expected(r, functions.items[0], "one function");
    decorator.function = functions.count ? functions.items[0].function : NULL;
    if (!decorator.function || awaits_module(decorator.function))
        return (Object){OBJECT_DECORATOR,
                        .data = arena_copy(r->scratch, &decorator, sizeof decorator)};
    const Object kernel = define_kernel(r, decorator.function, decorator.flags, NULL);
    r->host->last_defined = r->py->doubt.serial ? py_unknown(r->py->doubt.cause) : kernel;
    return kernel;
}

Object decorate_kernel(Reader *r, const Args *args)
{
    return apply_decorator(r, (Decorator){.flags = read_flags(r, args->keywords)},
                           args->positional);
}

static Object decorator_call(Py *py, Object decorator, const Args *args)
{
    return apply_decorator(reader_of(py), *(const Decorator *)decorator.data, args->positional);
}

const ForeignType decorator_type = {"a decorator", .call = decorator_call};

static const char *symbol_of(const Func *func)
{
    const char *symbol = attr_as_string(attrs_find(func->attrs, "global_symbol"));
    return symbol || func->is_private ? symbol : func->name;
}

const Func *func_as_member(Arena *arena, const Func *func, const char *name)
{
    const char *symbol = symbol_of(func);
    Func member = *func;
    member.name = name ? name : symbol ? symbol : "main";
    member.is_private = !symbol;
    member.attrs = attrs_without(arena, func->attrs, "global_symbol");
    if (symbol && !same_text(symbol, member.name))
        member.attrs = attrs_with(arena, member.attrs, "global_symbol",
                                  attr_new(arena, (Attr){ATTR_STRING, .string = symbol}));
    return func_new(arena, member);
}

static Object changed(Py *py, Object kernel, Func fields)
{
    return tvm_kernel(py, (Kernel){func_new(reader_of(py)->arena, fields),
                                   .history = ((const Kernel *)kernel.data)->history});
}

static const Func *func_of(Object kernel)
{
    return ((const Kernel *)kernel.data)->func;
}

/* `tir.` is the classic spelling of `tirx.`. */
static const char *attr_key(Reader *r, Object key)
{
    const char *text = as_string(r, key);
    return starts_with(text, "tir.") ? text_concat(r->arena, "tirx", text + strlen("tir")) : text;
}

static Object with_attr(Py *py, const Call *call)
{
    Reader *r = reader_of(py);
    Func func = *func_of(call->arg[0]);
    const Objects pairs =
        call->count > 2 ? (Objects){(Object *)&call->arg[1], 2, 0} : as_pairs(r, call->arg[1]);
    for (int i = 0; i < pairs.count; i += 2)
        func.attrs = attrs_with(r->arena, func.attrs, attr_key(r, pairs.items[i]),
                                as_attr(r, pairs.items[i + 1]));
    return changed(py, call->arg[0], func);
}

static Object without_attr(Py *py, const Call *call)
{
    Reader *r = reader_of(py);
    Func func = *func_of(call->arg[0]);
    func.attrs = attrs_without(r->arena, func.attrs, attr_key(r, call->arg[1]));
    func.is_private |= same_text(attr_key(r, call->arg[1]), "global_symbol");
    return changed(py, call->arg[0], func);
}

static void match_size(Reader *r, Subst *sizes, const Expr *old, const Expr *new, const Node *node)
{
    const Expr *known = old->kind == EXPR_VAR ? subst_find(sizes, old) : old;
    if (!known)
        subst_add(r->arena, sizes, old, expr_convert(r->arena, old->dtype, new));
    else if (known != expr_convert(r->arena, known->dtype, new))
        read_fail(r, node, "the sizes of this buffer do not fit the parameter's");
}

static void match_buffer(Reader *r, Subst *sizes, const Buffer *old, Object object)
{
    const Buffer *new = as_buffer(r, object);
    if (new->shape.count != old->shape.count || new->strides.count != old->strides.count)
        read_fail(r, object.node,
                  "this buffer has another rank than the parameter, or other strides");
    EACH (i, old->shape)
        match_size(r, sizes, old->shape.items[i], new->shape.items[i], object.node);
    EACH (i, old->strides)
        match_size(r, sizes, old->strides.items[i], new->strides.items[i], object.node);
    match_size(r, sizes, buffer_offset(r, old), buffer_offset(r, new), object.node);
}

static Object specialize(Py *py, const Call *call)
{
    Reader *r = reader_of(py);
    const Kernel *kernel = call->arg[0].data;
    const Objects pairs = as_pairs(r, call->arg[1]);
    Func func = *kernel->func;
    Subst sizes = {0};
    for (int i = 0; i < pairs.count; i += 2) {
        const Object key = py_known(py, pairs.items[i]);
        int at = func.params.count - 1;
        while (at >= 0 && key.data != func.params.items[at].var &&
               key.data != func.params.items[at].buffer)
            at--;
        if (at < 0 || !is_foreign(key))
            fail_expected(r, key, "a parameter of the function");
        if (key.kind == OBJECT_BUFFER) {
            match_buffer(r, &sizes, key.buffer, pairs.items[i + 1]);
        } else {
            match_size(r, &sizes, key.expr, as_number(r, pairs.items[i + 1]), key.node);
            REMOVE(r->arena, func.params, at);
        }
    }
    if (kernel->history && r->host->settle)
        r->host->settle(r->host, kernel);
    return tvm_kernel(py, (Kernel){.func = func_copy(r->arena, &func, &sizes)});
}

Object tvm_show(Py *py, const Call *call)
{
    (void)py, (void)call;
    return PY_NONE;
}

static const Native kernel_methods[] = {
    {"with_attr", with_attr, "self attr_key_or_dict | attr_value", 0},
    {"with_attrs", with_attr, "self attr_map", 0},
    {"without_attr", without_attr, "self attr_key", 0},
    {"specialize", specialize, "self param_map", 0},
    {"show", tvm_show, "* =", false},
    {0},
};

static Object kernel_attribute(Py *py, Object kernel, const char *name)
{
    const Native *method = native_find(kernel_methods, name);
    if (method)
        return py_bind(py, py_native(method), kernel);
    const Params params = func_of(kernel)->params;
    const Object buffers = py_dict(py, OBJECT_DICT);
    Objects list = {0};
    EACH (i, params) {
        PUSH(py->arena, list,
             params.items[i].var ? expr_value(params.items[i].var)
                                 : (Object){OBJECT_BUFFER, .buffer = params.items[i].buffer});
        if (params.items[i].buffer)
            py_dict_set(py, buffers.dict, LAST(list), LAST(list));
    }
    if (same_text(name, "params") || same_text(name, "buffer_map"))
        return *name == 'p' ? py_tuple(list) : buffers;
    return tvm_unknown_member(py, "a PrimFunc", name);
}

Object tvm_unknown_member(Py *py, const char *owner, const char *name)
{
    Unknown *unknown = py_unknown_new(py, arena_printf(py->arena, "'%s' of %s", name, owner));
    unknown->only_reads = true;
    return py_unknown(unknown);
}

const ForeignType kernel_type = {"a PrimFunc", .attribute = kernel_attribute};

static bool kernels_equal(Py *py, Object a, Object b)
{
    if (py_known(py, a).kind != OBJECT_KERNEL || py_known(py, b).kind != OBJECT_KERNEL)
        py_not_followed(py, "the structural equality of these objects");
    Arena *arena = reader_of(py)->arena;
    return func_equal(arena, func_as_member(arena, func_of(a), "main"),
                      func_as_member(arena, func_of(b), "main"));
}

Object call_structural_equal(Py *py, const Call *call)
{
    const Object a = call->arg[0], b = call->arg[1];
    if (a.kind == OBJECT_EXPR && b.kind == OBJECT_EXPR && call->count < 3)
        return py_bool(a.expr == b.expr);
    if (a.kind != OBJECT_IR_MODULE || b.kind != OBJECT_IR_MODULE || !a.data || !b.data)
        return py_bool(kernels_equal(py, a, b));
    PyDict *first = py_known(py, ((const IrModule *)a.data)->functions).dict,
           *second = py_known(py, ((const IrModule *)b.data)->functions).dict;
    bool is_equal = first->pairs.count == second->pairs.count;
    for (int i = 0; is_equal && i < first->pairs.count; i += 2) {
        const Object *partner = py_dict_find(py, second, first->pairs.items[i]);
        is_equal = partner && kernels_equal(py, first->pairs.items[i + 1], *partner);
    }
    return py_bool(is_equal);
}
