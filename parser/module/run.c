/* Running the Python around a file's kernels, to read each with the values that it would see.
 *
 * The file goes statement by statement. One that fails, or that we cannot parse, makes unknown what
 * it might have changed, and stops nothing else. No schedule is made: TVM's are unknown here. */
#include "ir/equal.h"
#include "parser/lines.h"
#include "parser/module/module.h"
#include "parser/tvmscript/host.h"

enum { COMPARED_REPEATS = 64 };

static bool starts_with_any(Span code, Strings prefixes)
{
    EACH (i, prefixes)
        if (span_starts_with(code, prefixes.items[i]))
            return true;
    return false;
}

#define WORDS(...) LIST_LITERAL(Strings, const char *, __VA_ARGS__)

static bool defines_no_value(const ModuleItem *item)
{
    const Span code = span_skip_blanks(item->span);
    if (item->is_nested || item->holds_nested)
        return false;
    if (item->kind == ITEM_IMPORT)
        return starts_with_any(code, WORDS("import tvm\n", "from tvm.script import ir as I\n",
                                           "from tvm.script import tir as T\n",
                                           "from tvm.script import tirx as T\n",
                                           "from tvm.script import relax as R\n",
                                           "from typing import TypeVar\n", "from __future__ "));
    return item->kind != ITEM_VERBATIM || item->in_class ||
           starts_with_any(code, WORDS("@R.", "metadata = ", "\"", "'"));
}

bool module_is_dump(const Module *module)
{
    EACH (i, module->items)
        if (!defines_no_value(&module->items.items[i]))
            return false;
    return true;
}

typedef struct {
    TvmHost host;
    Module *module;
    Diags *diags;
    PyModule *names;
    Span text;             /* of the statement at hand */
    const Node *statement; /* NULL until it is parsed */
    const Unknown *cause;  /* of its failure */
    bool may_go_on;        /* Python might have, where we failed */
} Run;

static Dialect dialect_of(TvmHost *host, const Source *source)
{
    const Module *module = ((const Run *)host)->module;
    return source == module->source ? module->dialect : source_dialect(host->arena, source);
}

static void run_statement(Py *py, void *context)
{
    Run *run = context;
    py->cx.source = run->text.source;
    run->statement = py_parse(py, run->text);
    py_run(py, run->names, run->text.source, run->statement);
}

static Strings words_in(Arena *arena, Span text)
{
    Strings words = {0};
    while (text.length) {
        const Span word = span_leading_name(text);
        if (word.length)
            PUSH(arena, words, span_copy(arena, word));
        text = span_from(text, word.length ? word.length : 1);
    }
    return words;
}

static void forget_assigned(Py *py, const Run *run)
{
    PyScope *names = &run->names->names;
    const Strings assigned = run->statement ? py_assigned_names(py, run->statement) : (Strings){0};
    EACH (i, assigned)
        py_forget(py, names, assigned.items[i], run->cause);
}

static void forget_effects(Py *py, void *context)
{
    const Run *run = context;
    PyScope *names = py->cx.scope = &run->names->names;
    const Strings words = run->may_go_on ? words_in(py->arena, run->text) : (Strings){0};
    EACH (i, words) {
        const Variable *variable = py_scope_find(names, words.items[i]);
        const Object value = variable ? variable->value : PY_NONE;
        if (variable && !run->statement && value.kind != OBJECT_NAMESPACE && !unknown_of(value))
            py_forget(py, names, words.items[i], run->cause);
        py_escape(py, value, run->cause);
    }
    forget_assigned(py, run);
}

static void forget_everything(Py *py, void *context)
{
    const Run *run = context;
    PyScope *names = &run->names->names;
    EACH (i, names->variables)
        if (names->variables.items[i].value.kind != OBJECT_NAMESPACE &&
            !unknown_of(names->variables.items[i].value))
            py_forget(py, names, names->variables.items[i].name, run->cause);
    forget_assigned(py, run);
}

/* False after adding an error. */
static bool run_text(Run *run, const ModuleItem *first, Span text)
{
    Py *py = &run->host.py;
    run->text = text;
    run->statement = NULL;
    const Doubt before = py->doubt;
    if (py_try(py, run_statement, run) || py_has_exited(py))
        return true;
    Diag diag = py_stop_diag(py, "this");
    const uint32_t code = span_skip_blanks(first->span).offset;
    if (first->is_suspect && py_stop_is(py, PY_NAME_ERROR))
        diag = (Diag){DIAG_BAD_INPUT, "syntax", {text.source, code, 1}, .message = STRAY_STATEMENT};
    else if (!(text.source->text[code] & 0x80)) /* a pasted blank would cut a kernel short */
        diag.kind = DIAG_WARNING;
    if (!run->statement || (first->is_suspect && py_stop_is(py, PY_NAME_ERROR)))
        diag_adopt(run->diags, &diag);
    diag.kind = DIAG_BAD_INPUT;
    Unknown *cause = py_unknown_new(py, "a statement that fails");
    cause->failure = arena_copy(py->arena, &diag, sizeof diag);
    run->cause = cause;
    run->may_go_on = py->stop.kind != STOP_EXCEPTION;
    py->doubt = before;
    py->fuel = int_max(py->fuel, MAX_OPERATIONS / 500);
    if (!py_try(py, forget_effects, run)) {
        py->doubt = before;
        py->fuel = int_max(py->fuel, MAX_OPERATIONS / 500);
        py_try(py, forget_everything, run);
    }
    return !diags_have_error(run->diags);
}

static void take(ModuleItem *item, Definition definition)
{
    item->func = definition.func;
    item->failure = definition.failure;
    item->borrowed = definition.borrowed;
}

/* What stands at the margin is read at once; the script then sees only that the name is bound. */
static void read_in_place(Run *run, ModuleItem *item)
{
    Py *py = &run->host.py;
    if (item->kind == ITEM_PRIM_FUNC)
        take(item, tvm_read_item(&run->host, run->module, item, &run->names->names));
    if (item->in_class || !item->name)
        return;
    Unknown *unknown = py_unknown_new(py, item->name);
    unknown->origin = item->span;
    unknown->only_reads = true;
    py_scope_set(py, &run->names->names, item->name, py_unknown(unknown));
}

static bool continues_statement(const ModuleItem *item)
{
    const Span code = span_skip_blanks(item->span);
    return item->is_nested || span_starts_with_word(code, "else") ||
           span_starts_with_word(code, "elif") || span_starts_with_word(code, "except") ||
           span_starts_with_word(code, "finally");
}

static bool is_missing_a_name(const ModuleItem *item)
{
    return item->failure && same_text(item->failure->code, "undefined-name");
}

static bool run_items(Run *run)
{
    ModuleItem *items = run->module->items.items;
    const int count = run->module->items.count;
    for (int i = 0, next; i < count; i = next) {
        next = i + 1;
        if (!items[i].is_nested &&
            (items[i].in_class || items[i].kind == ITEM_PRIM_FUNC || items[i].kind == ITEM_CLASS)) {
            read_in_place(run, &items[i]);
            continue;
        }
        while (next < count && continues_statement(&items[next]))
            next++;
        Span text = items[i].span;
        text.length = items[next - 1].span.offset + items[next - 1].span.length - text.offset;
        if (!run_text(run, &items[i], text))
            return false;
    }
    return true;
}

/* The item whose text holds a place. */
static int item_at(const Module *module, int count, uint32_t offset)
{
    int low = 0;
    for (int high = count - 1; low < high;) {
        const int middle = (low + high + 1) / 2;
        if (module->items.items[middle].span.offset <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static bool is_repeat(Arena *arena, const Module *module, int own_count, const Func *func)
{
    for (int i = module->items.count - 1;
         i >= own_count && i >= module->items.count - COMPARED_REPEATS; i--) {
        const Func *other = module->items.items[i].func;
        if (other->span.offset == func->span.offset && func_equal(arena, other, func))
            return true;
    }
    return false;
}

static void take_definitions(Run *run)
{
    Module *module = run->module;
    Arena *arena = run->host.arena;
    const int count = module->items.count;
    EACH (i, run->host.definitions) {
        const Definition definition = run->host.definitions.items[i];
        ModuleItem *item =
            definition.span.source == module->source
                ? &module->items.items[item_at(module, count, definition.span.offset)]
                : NULL;
        const bool has_text = item && item->kind == ITEM_PRIM_FUNC;
        if (has_text && !item->func && (definition.func || !item->failure)) {
            take(item, definition);
        } else if (item && definition.func &&
                   !(has_text && func_equal(arena, item->func, definition.func)) &&
                   !is_repeat(arena, module, count, definition.func)) {
            item->is_shared = true;
            const Span end = {.source = module->source, .offset = module->tail.offset};
            ModuleItem repeat = {ITEM_PRIM_FUNC,
                                 end,
                                 end,
                                 has_text ? item->name : definition.func->name,
                                 .class_name = item->class_name,
                                 .is_nested = true,
                                 .is_shared = true};
            take(&repeat, definition);
            PUSH(arena, module->items, repeat);
        }
    }
}

/* A kernel that the script never reached can be read all the same if it needs nothing from it. One
 * at the margin may use a constant that stands below it. */
static void read_remaining(Run *run, ModuleItem *item)
{
    const bool is_unreached = !item->func && !item->failure;
    const Definition again = is_unreached || (!item->is_nested && is_missing_a_name(item))
                                 ? tvm_read_item(&run->host, run->module, item, &run->names->names)
                                 : (Definition){0};
    if (again.func && !(is_unreached && again.borrowed.source))
        take(item, again);
    if (item->func || !item->is_nested)
        return;
    Diag *warning = diag_add(
        run->diags, DIAG_WARNING, "kernel-passed-over",
        is_unreached ? item_head(item) : item->failure->span, "the kernel '%s' is passed over: %s",
        item->name,
        is_unreached ? "the file never runs its definition, which needs values from around it; "
                       "`tirsched script --value` can call its factory"
                     : item->failure->message);
    warning->function = item->name;
    item->kind = ITEM_VERBATIM;
}

static void begin(Py *py, void *context)
{
    Run *run = context;
    run->names = py_main_module(py, run->module->source);
}

bool module_run(Arena *arena, Module *module, const PyOptions *options, Diags *diags)
{
    Run run = {.module = module, .diags = diags};
    tvm_host_init(&run.host, arena, arena);
    run.host.keeps_text = true;
    run.host.dialect_of = dialect_of;
    run.host.py.options = options ? *options : (PyOptions){0};
    if (!py_try(&run.host.py, begin, &run) || !run_items(&run))
        return false;
    take_definitions(&run);
    EACH (i, module->items)
        if (module->items.items[i].kind == ITEM_PRIM_FUNC)
            read_remaining(&run, &module->items.items[i]);
    return true;
}
