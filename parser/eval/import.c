/* Modules: the script itself with its -D values, its siblings, our own versions of a few of
 * Python's (library/), and all the others, which are unknown. */
#include "parser/eval/internal.h"

static const struct {
    const char *name, *text;
} library[] = {
#include "parser/eval/library.inc"
};

PyModule *py_module_new(Py *py, const char *name)
{
    PyModule *module = NEW(py->arena, PyModule);
    *module = (PyModule){{heap_new(py), .parent = py->root, .module = module}, .name = name};
    py_scope_set(py, &module->names, "__name__", py_string(name));
    return module;
}

static Object module_object(PyModule *module)
{
    return (Object){OBJECT_MODULE, .module = module};
}

const Node *py_parse(Py *py, Span text)
{
    Diags diags = {.arena = py->arena};
    const Node *suite = parse_statements(py->arena, text, &diags);
    if (!suite)
        py_fail_diag(py, diags.list.items[0]);
    return suite;
}

static PyModule *load_library(Py *py, const char *name)
{
    const char *key = text_concat(py->arena, "library ", name);
    PyModule *module = map_get_text(&py->modules, key);
    for (int i = 0; !module && i < COUNT_OF(library); i++) {
        if (!same_text(library[i].name, name))
            continue;
        const Py outer = *py;
        py->doubt = py->exit_doubt = (Doubt){0};
        py->pending = 0;
        py->cx.is_strict = false;
        py->cx.guards = 0;
        module = py_module_new(py, name);
        module->is_library = true;
        module->names.parent = NULL;
        map_put_text(py->arena, &py->modules, key, module);
        const Source *source = arena_copy(
            py->arena, &(Source){name, library[i].text, .length = strlen(library[i].text)},
            sizeof *source);
        py_run(py, module, source, py_parse(py, source_span(source)));
        py->doubt = outer.doubt;
        py->exit_doubt = outer.exit_doubt;
        py->pending = outer.pending;
        py->cx = outer.cx;
        py->at = outer.at;
    }
    return module;
}

bool find_in_library(Py *py, const char *name, Object *value)
{
    static const char own[] =
        " all any bin classmethod divmod enumerate exit filter getattr hasattr hex map oct pow "
        "property quit reversed sorted staticmethod sum zip ";
    static const char others[] =
        " __builtins__ __debug__ __doc__ __file__ __import__ __package__ __path__ __spec__ "
        " ascii breakpoint bytearray bytes compile complex dir display "
        "frozenset get_ipython hash help id input memoryview open "
        "BufferError ConnectionError DeprecationWarning FloatingPointError FutureWarning "
        "FileExistsError PermissionError RuntimeWarning UnicodeDecodeError UnicodeError "
        "BlockingIOError BrokenPipeError ImportWarning IndentationError IsADirectoryError "
        "NotADirectoryError "
        "PendingDeprecationWarning ResourceWarning SyntaxWarning SystemError UnicodeEncodeError "
        "UserWarning Warning ";
    const Variable *variable =
        lists_word(own, name) ? py_scope_find(&load_library(py, "builtins")->names, name) : NULL;
    if (variable)
        *value = variable->value;
    else if (lists_word(others, name))
        *value = py_unknown(named_unknown(py, name));
    return variable || lists_word(others, name);
}

static const char *folder_of(Py *py, const char *path)
{
    const char *slash = strrchr(path, '/');
    return arena_strndup(py->arena, path, slash ? (size_t)(slash + 1 - path) : 0);
}

static const Source *load_file(Py *py, const char *folder, const char *name, const char *ending)
{
    const char *path = arena_printf(py->arena, "%s%s%s", folder, name, ending);
    return py->options.load ? py->options.load(py->options.context, path, py_here(py)) : NULL;
}

/* `name` is the whole dotted name, and `folder` where its last part is sought. */
static PyModule *load_sibling(Py *py, const char *folder, const char *name)
{
    const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    const Source *package = load_file(py, folder, last, "/__init__.py"),
                 *source = package ? package : load_file(py, folder, last, ".py");
    if (!source && !load_file(py, folder, last, "/"))
        return NULL;
    PyModule *module = py_module_new(py, name);
    module->folder = package || !source ? arena_printf(py->arena, "%s%s/", folder, last) : NULL;
    module->is_namespace = !source;
    map_put_text(py->arena, &py->modules, name, module);
    const Node *at = py->at;
    if (source)
        py_run(py, module, source, py_parse(py, source_span(source)));
    py->at = at;
    return module;
}

static bool find_submodule(Py *py, PyModule *package, const char *last, Object *value)
{
    const char *name = arena_printf(py->arena, "%s.%s", package->name, last);
    PyModule *module = map_get_text(&py->modules, name);
    if (!module && package->folder && (module = load_sibling(py, package->folder, name)))
        py_scope_set(py, &package->names, last, module_object(module));
    *value = module_object(module);
    return module;
}

static Object import_top(Py *py, const char *name)
{
    Object value = py_unknown(named_unknown(py, name));
    PyModule *module = map_get_text(&py->modules, name);
    if (!module && py->outside && py->outside(py, name, &value))
        return py_outside(py, name);
    if (!module && py->main && !lists_word(" builtins itertools math sys time ", name))
        module = load_sibling(py, py->main->folder, name);
    PyModule *own = !module || module->is_namespace ? load_library(py, name) : NULL;
    return own ? module_object(own) : module ? module_object(module) : py_outside(py, name);
}

Object py_import(Py *py, const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot)
        return import_top(py, name);
    const Object package = py_import(py, arena_strndup(py->arena, name, (size_t)(dot - name)));
    Object module;
    if (package.kind != OBJECT_MODULE || package.module->is_library)
        return py_attribute(py, package, dot + 1);
    if (find_submodule(py, package.module, dot + 1, &module))
        return module;
    if (!package.module->is_namespace)
        py_raise(py, PY_MODULE_NOT_FOUND_ERROR, "there is no module '%s'", name);
    return py_outside(py, name);
}

/* `from ..a import b`. Where the script is itself part of a package, that is unknown. */
static Object import_relative(Py *py, const char *name)
{
    const PyModule *module = py->cx.scope->module;
    char *base = arena_printf(py->arena, "%s%s", module->name, module->folder ? ".__init__" : "");
    for (; *name == '.'; name++) {
        char *dot = module == py->main ? NULL : strrchr(base, '.');
        if (!dot)
            return py_outside(
                py, arena_printf(py->arena, "the package's module %s", name + strspn(name, ".")));
        *dot = '\0';
    }
    return py_import(py, *name ? arena_printf(py->arena, "%s.%s", base, name) : base);
}

static Object import_member(Py *py, Object from, const char *name)
{
    Object value;
    PyModule *module = from.kind == OBJECT_MODULE ? from.module : NULL;
    if (!module || module->is_library || module->wildcard || py_scope_find(&module->names, name))
        return py_attribute(py, from, name);
    if (find_submodule(py, module, name, &value))
        return value;
    if (!module->is_namespace)
        py_raise(py, PY_IMPORT_ERROR, "the module %s has no '%s'", module->name, name);
    return py_attribute(py, from, name);
}

/* From an unknown module, it is trusted to replace no name that the script has. */
static void import_all(Py *py, Object from)
{
    PyModule *into = py->cx.scope->module;
    if (from.kind != OBJECT_MODULE) {
        into->wildcard =
            unknown_of(from) ? unknown_of(from) : py_unknown_new(py, "what `import *` gives");
        return;
    }
    const PyScope *names = &from.module->names;
    const Variable *listed = py_scope_find(names, "__all__");
    if (listed && !is_sequence(listed->value))
        py_fail(py, "unsupported", "the __all__ of %s is not a list that tirsched knows",
                from.module->name);
    EACH (i, names->variables) {
        const Variable variable = names->variables.items[i];
        if (variable.value.kind != OBJECT_UNBOUND &&
            (listed ? py_contains(py, listed->value, py_string(variable.name))
                    : *variable.name != '_'))
            store_name(py, variable.name, variable.value);
    }
    if (from.module->is_library || from.module->wildcard)
        into->wildcard =
            from.module->wildcard ? from.module->wildcard : named_unknown(py, from.module->name);
}

void run_import(Py *py, const Node *node)
{
    if (node->text && same_text(node->text, "__future__"))
        return;
    const Object from = !node->text          ? PY_NONE
                        : *node->text == '.' ? import_relative(py, node->text)
                                             : py_import(py, node->text);
    if (!node->items.count)
        import_all(py, from);
    EACH (i, node->items) {
        const Node *path = node->items.items[i]->a, *alias = node->items.items[i]->b;
        py->at = path;
        const Object value =
            node->text ? import_member(py, from, path->text) : py_import(py, path->text);
        const char *top = arena_strndup(py->arena, path->text, strcspn(path->text, "."));
        store_name(py, alias ? alias->text : top,
                   alias || node->text ? value : import_top(py, top));
    }
}

typedef struct {
    const Node *literal; /* or NULL for plain text */
    const char *text;
    bool is_used;
} Override;

/* The words of YAML count too, since -D also serves recipes. */
static bool is_literal(Node *node)
{
    if (node->kind == NODE_NAME) {
        const int word =
            strings_find(LIST_LITERAL(Strings, const char *, "false", "true", "null"), node->text);
        *node = (Node){word == 2 ? NODE_NONE : NODE_BOOL, .integer = word == 1};
        return word >= 0;
    }
    const NodeKind kind = node->kind;
    bool fits = kind <= NODE_NONE || kind == NODE_TUPLE || kind == NODE_LIST || kind == NODE_DICT ||
                kind == NODE_PAIR || kind == NODE_UNARY || kind == NODE_BINARY;
    EACH (i, node->items)
        fits = fits && is_literal((Node *)node->items.items[i]);
    return fits && (!node->a || is_literal((Node *)node->a)) &&
           (!node->b || is_literal((Node *)node->b));
}

PyModule *py_main_module(Py *py, const Source *source)
{
    py->main = py_module_new(py, "__main__");
    py->main->folder = folder_of(py, source->name);
    EACH (i, py->options.defines) {
        const char *define = py->options.defines.items[i], *text = strchr(define, '=') + 1;
        Node *node = (Node *)parse_expression(
            py->arena, source_span(source_of_text(py->arena, text)), &(Diags){.arena = py->arena});
        const Override override = {node && is_literal(node) ? node : NULL, text, false};
        map_put_text(py->arena, &py->overrides,
                     arena_strndup(py->arena, define, (size_t)(text - 1 - define)),
                     arena_copy(py->arena, &override, sizeof override));
    }
    return py->main;
}

bool py_find_override(Py *py, const char *name, Object *value)
{
    Override *override = map_get_text(&py->overrides, name);
    if (!override)
        return false;
    const PyContext outer = py->cx;
    const Node *at = py->at;
    py->cx.caller = py_here(py);
    *value = override->literal ? py_eval(py, override->literal) : py_string(override->text);
    py->cx = outer;
    py->at = at;
    if (!override->is_used && py->options.used)
        map_put_text(py->options.arena, py->options.used, arena_strdup(py->options.arena, name),
                     "");
    override->is_used = true;
    return true;
}
