/* Scopes and names. A name is taken until its scope closes; a second wish for it gets NAME_1. */
#include "ir/print/printer.h"
#include "ir/query.h"

#include <stdlib.h>

typedef struct Word {
    const char *text;
    bool taken;
    int taken_suffixes; /* TEXT_1 up to this one are known to be taken */
    struct Word *stem;  /* if this is STEM_SUFFIX */
    int suffix;
} Word;

/* Python's keywords, and the names that the text itself relies on. Sorted. */
static const char *const reserved_words[] = {
    "False",  "I",      "None",  "R",      "T",       "True",     "and",      "as",
    "assert", "async",  "await", "break",  "class",   "cls",      "continue", "def",
    "del",    "elif",   "else",  "except", "finally", "for",      "from",     "global",
    "if",     "import", "in",    "is",     "lambda",  "nonlocal", "not",      "or",
    "pass",   "raise",  "range", "return", "try",     "while",    "with",     "yield",
};

static int compare_words(const void *word, const void *entry)
{
    return strcmp(word, *(const char *const *)entry);
}

void scope_open(Printer *p, Scope *scope, const Stmt *contents)
{
    *scope =
        (Scope){p->scope, contents, p->scope->indent + INDENT_WIDTH, p->out->length, NULL, NULL};
    p->scope = scope;
}

bool name_release(Name *name)
{
    name->text = NULL;
    Word *word = name->word;
    if (!word)
        return true;
    word->taken = false;
    if (word->stem && word->stem->taken_suffixes >= word->suffix)
        word->stem->taken_suffixes = word->suffix - 1;
    return !word->stem && !word->taken_suffixes;
}

void scope_close(Printer *p)
{
    for (Name *name = p->scope->names; name; name = name->earlier)
        name_release(name);
    p->scope = p->scope->outer;
}

void put_indent(Printer *p, int columns)
{
    Text *out = p->out;
    if (out->length + (size_t)columns >= out->capacity)
        text_reserve(out, (size_t)columns);
    memset(out->data + out->length, ' ', (size_t)columns);
    out->length += (size_t)columns;
}

void begin_line(Printer *p)
{
    p->scope->statement_start = p->out->length;
    put_indent(p, p->scope->indent);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_byte(char c)
{
    return c == '_' || is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c & 0x80);
}

static const char *as_identifier(Arena *arena, const char *wish)
{
    if (!*wish || is_digit(*wish))
        wish = arena_printf(arena, "v%s", wish);
    const char *end = wish;
    while (is_name_byte(*end))
        end++;
    if (!*end)
        return wish;
    char *copy = arena_strdup(arena, wish);
    for (char *c = copy; *c; c++)
        if (!is_name_byte(*c))
            *c = '_';
    return copy;
}

static Word *word_for(Printer *p, const char *text)
{
    Word *word = map_get_text(&p->words, text);
    if (!word) {
        word = NEW(p->arena, Word);
        word->text = text;
        word->taken = bsearch(text, reserved_words, COUNT_OF(reserved_words),
                              sizeof *reserved_words, compare_words) != NULL;
        map_put_text(p->arena, &p->words, text, word);
    }
    return word;
}

static Word *take_word(Printer *p, const char *wish)
{
    wish = as_identifier(p->arena, wish);
    Word *stem = word_for(p, wish), *word = stem;
    while (word->taken) {
        const int suffix = ++stem->taken_suffixes;
        word = word_for(p, text_numbered(p->arena, text_concat(p->arena, wish, "_"), suffix));
        word->stem = stem;
        word->suffix = suffix;
    }
    word->taken = true;
    return word;
}

const Name *name_for_wish(const Printer *p, const char *wish)
{
    const Name *renamed = NULL;
    for (const Scope *scope = p->scope; scope; scope = scope->outer)
        for (const Name *name = scope->names; name; name = name->earlier) {
            if (name->word && same_text(name->text, wish))
                return name;
            if (name->word && name->word->stem && same_text(name->word->stem->text, wish))
                renamed = name;
        }
    return renamed;
}

static Name *add_name(Printer *p, Scope *scope, const void *object, const char *text)
{
    Name *name = arena_alloc_raw(p->arena, sizeof *name);
    *name = (Name){.text = text, .length = (uint32_t)strlen(text), .earlier = scope->names};
    scope->names = name;
    map_put(p->arena, &p->names, object, name);
    return name;
}

static Name *define_in(Printer *p, Scope *scope, const void *object, const char *wish)
{
    Word *word = take_word(p, wish);
    Name *name = add_name(p, scope, object, word->text);
    name->word = word;
    return name;
}

Name *name_find(const Printer *p, const void *object)
{
    Name *name = map_get(&p->names, object);
    return name && name->text ? name : NULL;
}

Name *name_define(Printer *p, const void *object, const char *wish)
{
    return define_in(p, p->scope, object, wish);
}

static const char *wish_of_free(Printer *p, const Expr *var)
{
    const char *wish = var->name;
    while (p->style.avoided && map_get_text(p->style.avoided, wish))
        wish = text_concat(p->arena, wish, "_1");
    return wish;
}

void name_define_free(Printer *p, const Expr *var)
{
    name_define(p, var, wish_of_free(p, var));
}

void name_alias(Printer *p, const Expr *var, const char *text)
{
    add_name(p, p->scope, var, text);
}

void put_name(Printer *p, const Name *name)
{
    text_add_bytes(p->out, name->text, name->length);
}

static int count_uses(Arena *arena, const Stmt *s, const Expr *var)
{
    const Exprs vars = find_exprs(arena, s, (NodeQuery){KIND(EXPR_VAR), .mentions = var->mentions});
    const Stmts launches = find_stmts(arena, s, (NodeQuery){.kinds = KIND(STMT_LAUNCH)});
    int count = 0;
    EACH (i, vars)
        count += vars.items[i] == var;
    EACH (i, launches)
        count += launches.items[i]->loop.var == var;
    return count;
}

static void tally_use(Printer *p, const Expr *var)
{
    map_put(p->arena, &p->uses, var, id_key((uint32_t)(uintptr_t)map_get(&p->uses, var) + 1));
}

/* Counted for all variables at once, since a function may have a let in each of many blocks. */
static int uses_in_function(Printer *p, const Expr *var)
{
    if (!p->uses.count) {
        const Stmt *body = p->func->body;
        const Exprs vars = find_exprs(p->arena, body, (NodeQuery){.kinds = KIND(EXPR_VAR)});
        const Stmts launches = find_stmts(p->arena, body, (NodeQuery){.kinds = KIND(STMT_LAUNCH)});
        EACH (i, vars)
            tally_use(p, vars.items[i]);
        EACH (i, launches)
            tally_use(p, launches.items[i]->loop.var);
    }
    return (int)(uintptr_t)map_get(&p->uses, var);
}

/* The innermost open scope that holds every use of `var`. */
static Scope *home_of(Printer *p, const Expr *var)
{
    Scope *scope = p->scope;
    const int total = scope->contents ? uses_in_function(p, var) : 0;
    while (scope->contents && count_uses(p->arena, scope->contents, var) < total)
        scope = scope->outer;
    return scope;
}

/* A line that is written aside, and then moved above the latest statement of `scope`. */
typedef struct {
    Scope *scope;
    Text *interrupted;
    Text line;
} Insertion;

static void begin_insertion(Printer *p, Insertion *insertion, Scope *scope)
{
    *insertion = (Insertion){scope, p->out, {.arena = p->arena}};
    p->out = &insertion->line;
    put_indent(p, scope->indent);
}

static void end_insertion(Printer *p, Insertion *insertion)
{
    PUT(p, "\n");
    Text *out = p->out = insertion->interrupted;
    const size_t at = insertion->scope->statement_start, length = insertion->line.length;
    if (insertion->scope->postponed) {
        text_add_bytes(insertion->scope->postponed, insertion->line.data, length);
        return;
    }
    const size_t moved = out->length - at;
    text_add_bytes(out, insertion->line.data, length);
    memmove(out->data + at + length, out->data + at, moved);
    memcpy(out->data + at, insertion->line.data, length);

    for (Scope *scope = p->scope; scope != insertion->scope->outer; scope = scope->outer)
        scope->statement_start += length;
    EACH (i, p->marks) {
        Mark *mark = &p->marks.items[i];
        if (mark->start >= at)
            *mark = (Mark){mark->start + length, mark->end + length};
    }
}

static void declare_in(Printer *p, Scope *scope, Exprs vars)
{
    Insertion insertion;
    begin_insertion(p, &insertion, scope);
    put_exprs(p, vars);
    PUT(p, " = ");
    EACH (i, vars) {
        const Expr *var = vars.items[i];
        put_comma(p, i);
        put_var_type(p, var);
        if (!var->pointer_scope)
            PUT(p, "()");
    }
    end_insertion(p, &insertion);
}

void declare_vars(Printer *p, Exprs vars)
{
    if (vars.count > 0 && p->func)
        declare_in(p, p->scope, vars);
}

void declare_thread(Printer *p, const Expr *var, const char *thread)
{
    Insertion insertion;
    begin_insertion(p, &insertion, home_of(p, var));
    put_name(p, define_in(p, insertion.scope, var, var->name));
    PUT(p, " = T.env_thread(");
    put_quoted(p, thread);
    if (!dtype_equal(var->dtype, DT_INT32)) {
        PUT(p, ", dtype=");
        put_dtype_string(p, var->dtype);
    }
    PUT(p, ")");
    end_insertion(p, &insertion);
}

void put_var(Printer *p, const Expr *var)
{
    Name *name = name_find(p, var);
    if (!name && !p->func) {
        put(p, var->name);
        return;
    }
    if (!name) {
        Scope *home = home_of(p, var);
        name = define_in(p, home, var, wish_of_free(p, var));
        declare_in(p, home, EXPRS(var));
    }
    name->is_unseen = false;
    put_name(p, name);
}

/* A block's regions may mention a buffer that the block only allocates further down. */
void put_buffer_name(Printer *p, const Buffer *buffer)
{
    Name *name = name_find(p, buffer);
    if (!name && !p->func) {
        put(p, buffer->name);
        return;
    }
    if (!name) {
        name = name_define(p, buffer, buffer->name);
        Insertion insertion;
        begin_insertion(p, &insertion, p->scope);
        put_name(p, name);
        PUT(p, " = T.Buffer(");
        const Func *func = p->func;
        p->func = NULL; /* an insertion cannot hold another */
        put_buffer_fields(p, buffer, 0);
        p->func = func;
        PUT(p, ")");
        end_insertion(p, &insertion);
    }
    put_name(p, name);
}
