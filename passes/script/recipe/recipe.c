/* The top level of a recipe. Its files are loaded first, each after those that it includes, so that
 * a later file's `params` and `define` override an earlier one's everywhere. Then all are read in
 * that order. */
#include "passes/script/recipe/recipe.h"

typedef struct {
    const Source *source;
    const Doc *root; /* NULL for a trace */
} File;

typedef struct {
    RecipeReader *reader;
    LIST_OF(File) files;
    Map seen;     /* by tidied path */
    Strings open; /* the chain of includes */
} Loader;

/* Without `.` and `dir/..`, to recognise a file under another spelling. */
static const char *tidy_path(Arena *arena, const char *path)
{
    Strings parts = {0};
    for (const char *at = path; *at; at += strspn(at, "/")) {
        const char *part = arena_strndup(arena, at, strcspn(at, "/"));
        at += strlen(part);
        if (same_text(part, "..") && parts.count && LAST(parts)[0] && !same_text(LAST(parts), ".."))
            TRUNCATE(parts, parts.count - 1);
        else if (!same_text(part, "."))
            PUSH(arena, parts, part);
    }
    Text tidy = {.arena = arena};
    EACH (i, parts)
        text_printf(&tidy, "%s%s", i ? "/" : "", parts.items[i]);
    return text_string(&tidy);
}

static const char *path_beside(Arena *arena, const char *file, const char *path)
{
    const char *slash = strrchr(file, '/');
    if (path[0] == '/' || !slash)
        return same_text(path, "-") ? "./-" : path;
    return text_concat(arena, arena_strndup(arena, file, (size_t)(slash + 1 - file)), path);
}

static void load_file(Loader *loader, const Source *source);

static void load_include(Loader *loader, const Source *from, const Doc *mention)
{
    RecipeReader *r = loader->reader;
    const char *path = path_beside(r->arena, from->name, expect_text(r, mention, "an include"));
    const char *tidy = tidy_path(r->arena, path);
    const int first = strings_find(loader->open, tidy);
    Text cycle = {.arena = r->arena};
    for (int i = first; first >= 0 && i < loader->open.count; i++)
        text_printf(&cycle, "%s -> ", loader->open.items[i]);
    if (first >= 0)
        recipe_fail(r, "cycle", mention->span, "the includes form a cycle: %s%s",
                    text_string(&cycle), tidy);
    if (loader->open.count >= MAX_DOCUMENT_DEPTH)
        recipe_fail(r, "limit", mention->span, "includes are nested more than %d deep, the limit",
                    MAX_DOCUMENT_DEPTH);
    if (map_get_text(&loader->seen, tidy))
        return;
    const Source *source = r->input->load(r->input->context, path, mention->span);
    if (!source)
        recipe_abandon(r);
    load_file(loader, source);
}

static void declare_params(RecipeReader *r, const Doc *root)
{
    const Docs params = expect_map(r, doc_find(root, "params"), "'params'")->items;
    for (int i = 0; i < params.count; i += 2) {
        Parameter *override = map_get_text(&r->overrides.parameters, params.items[i]->text);
        if (override)
            override->is_used = true;
        param_set(r->arena, &r->params, params.items[i]->text, params.items[i + 1]);
    }
}

static void declare_lists(RecipeReader *r, const Doc *root)
{
    const Docs defines = expect_map(r, doc_find(root, "define"), "'define'")->items;
    for (int i = 0; i < defines.count; i += 2) {
        const Doc *body = defines.items[i + 1];
        if (body->kind != DOC_LIST)
            body = expect_keys(r, body, "a definition", KEYS("params", "steps"));
        map_put_text(r->arena, &r->defines, defines.items[i]->text, body);
        PUSH(r->arena, r->define_names, defines.items[i]->text);
    }
}

static void load_file(Loader *loader, const Source *source)
{
    RecipeReader *r = loader->reader;
    const char *tidy = tidy_path(r->arena, source->name);
    map_put_text(r->arena, &loader->seen, tidy, source);
    File file = {source, NULL};
    if (script_form(source) == FORM_YAML &&
        !(file.root = document_read(r->arena, source_span(source), r->diags)))
        recipe_abandon(r);
    if (file.root && file.root->kind == DOC_SCALAR && !doc_is_null(file.root))
        fail_type(r, file.root, "a recipe", "a mapping or a list of steps");
    if (file.root && file.root->kind == DOC_MAP) {
        expect_keys(r, file.root, "a recipe",
                    KEYS("target", "params", "include", "define", "hooks", "functions", "steps",
                         "mark", "when", "rules", "fast_math"));
        declare_params(r, file.root); /* now for the paths, and again to override the includes' */
        const Docs includes = one_or_many(r, doc_find(file.root, "include"));
        PUSH(r->arena, loader->open, tidy);
        EACH (i, includes)
            load_include(loader, source, includes.items[i]);
        TRUNCATE(loader->open, loader->open.count - 1);
        declare_params(r, file.root);
        declare_lists(r, file.root);
    }
    PUSH(r->arena, loader->files, file);
}

static const Attr *target_attr(RecipeReader *r, const Doc *doc)
{
    doc = params_expand(r, doc);
    if (doc->kind == DOC_SCALAR && doc_is_null(doc))
        fail_type(r, doc, "a value of a target", "given");
    if (doc->kind == DOC_SCALAR)
        return value_to_attr(r->arena, doc_scalar(doc));
    Attr attr = {.kind = doc->kind == DOC_MAP ? ATTR_MAP : ATTR_ARRAY};
    EACH (i, doc->items) {
        if (doc->kind == DOC_LIST)
            PUSH(r->arena, attr.array, target_attr(r, doc->items.items[i]));
        else if (i % 2)
            PUSH(r->arena, attr.map,
                 (AttrEntry){doc->items.items[i - 1]->text, target_attr(r, doc->items.items[i])});
    }
    return attr_new(r->arena, attr);
}

static const Target *read_target(RecipeReader *r, const Doc *doc)
{
    doc = doc ? params_expand(r, doc) : NULL;
    if (!doc || doc_is_null(doc))
        return NULL;
    const Target *target =
        doc->kind == DOC_MAP
            ? target_from_attr(r->arena, target_attr(r, doc), doc->span, r->diags)
            : target_parse(r->arena, expect_text(r, doc, "'target'"), doc->span, r->diags);
    if (!target)
        recipe_abandon(r);
    return target;
}

static void read_rules(RecipeReader *r, const Doc *doc, RuleList *rules)
{
    const Docs names = one_or_many(r, doc);
    EACH (i, names)
        if (!rules_parse(r->arena, expect_text(r, names.items[i], "a rule"), names.items[i]->span,
                         rules, r->diags))
            recipe_abandon(r);
}

/* `body` is a list of steps, or a mapping that holds them. */
static Section read_section(RecipeReader *r, const char *function, Span span, const Doc *body)
{
    const Doc *mark = doc_find(body, "mark"), *when = doc_find(body, "when");
    return (Section){.function = function,
                     .span = span,
                     .actions =
                         read_steps(r, body->kind == DOC_LIST ? body : doc_find(body, "steps")),
                     .marks = !mark || expect_bool(r, mark, "'mark'"),
                     .when = when ? read_condition(r, when) : NULL};
}

static void read_hooks(RecipeReader *r, const Doc *doc)
{
    const Docs hooks = expect_map(r, doc, "'hooks'")->items;
    r->plan->has_hooks = true;
    for (int i = 0; i < hooks.count; i += 2) {
        const Doc *kind = hooks.items[i];
        const Doc *body =
            expect_keys(r, hooks.items[i + 1], "a hook", KEYS("target", "steps", "rules"));
        if (map_get_text(&r->hook_kinds, kind->text))
            recipe_fail(r, "repeated-key", kind->span, "the hook '%s' is given twice", kind->text);
        map_put_text(r->arena, &r->hook_kinds, kind->text, kind);
        Hook hook = {.kind = kind->text,
                     .span = kind->span,
                     .target = read_target(r, doc_find(body, "target"))};
        hook.steps = read_section(r, NULL, kind->span, body);
        read_rules(r, doc_find(body, "rules"), &hook.rules);
        PUSH(r->arena, r->plan->hooks, hook);
    }
}

/* A key takes one entry, a bare list of steps, or a list of entries for several conditions. */
static void read_functions(RecipeReader *r, const Doc *doc)
{
    const Docs functions = expect_map(r, doc, "'functions'")->items;
    for (int i = 0; i < functions.count; i += 2) {
        const Doc *key = functions.items[i], *value = params_expand(r, functions.items[i + 1]);
        const char *glob = params_expand(r, key)->kind == DOC_SCALAR
                               ? params_expand(r, key)->text
                               : expect_text(r, key, "a function");
        const bool are_entries = value->kind == DOC_LIST && value->items.count &&
                                 doc_find(value->items.items[0], "steps");
        const Docs entries = are_entries ? value->items : (Docs){&value, 1, 0};
        EACH (k, entries) {
            const Doc *entry = entries.items[k];
            if (entry->kind != DOC_LIST)
                entry =
                    expect_keys(r, entry, "an entry of 'functions'", KEYS("steps", "mark", "when"));
            const Section section = read_section(r, glob, key->span, entry);
            PUSH(r->arena, r->plan->sections, section);
        }
    }
}

static void read_root(RecipeReader *r, const Doc *root)
{
    Plan *plan = r->plan;
    if (root->kind == DOC_LIST) {
        const Section section = read_section(r, NULL, root->span, root);
        PUSH(r->arena, plan->sections, section);
    }
    for (int i = 0; root->kind == DOC_MAP && i < root->items.count; i += 2) {
        const Doc *key = root->items.items[i], *value = root->items.items[i + 1];
        if (same_text(key->text, "steps")) {
            const Section section = read_section(r, NULL, key->span, root);
            PUSH(r->arena, plan->sections, section);
        } else if (same_text(key->text, "functions")) {
            read_functions(r, value);
        } else if (same_text(key->text, "hooks")) {
            read_hooks(r, value);
        } else if (same_text(key->text, "target")) {
            plan->target = read_target(r, value);
        } else if (same_text(key->text, "rules")) {
            read_rules(r, value, &plan->rules);
            plan->rules_span = key->span;
        } else if (same_text(key->text, "fast_math")) {
            plan->fast_math = expect_bool(r, value, "'fast_math'");
            plan->fast_math_span = key->span;
        } else if (strings_find(KEYS("mark", "when"), key->text) >= 0 && !doc_find(root, "steps")) {
            recipe_fail(r, "unknown-key", key->span, "'%s' belongs beside `steps`", key->text);
        }
    }
}

static void read_files(RecipeReader *r, const Source *source)
{
    Loader loader = {.reader = r};
    load_file(&loader, source);
    EACH (i, loader.files) {
        const File *file = &loader.files.items[i];
        if (file->root)
            read_root(r, file->root);
        else if (!plan_add_trace(r, file->source))
            recipe_abandon(r);
    }
}

bool recipe_read(RecipeReader *r, const Source *source)
{
    r->params = (ParamScope){0};
    r->defines = (Map){0};
    r->define_names = (Strings){0};
    if (setjmp(r->on_error))
        return false;
    read_files(r, source);
    return true;
}
