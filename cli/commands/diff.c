/* tirsched diff. Items are paired by name, so their order does not count. A function that equals
 * its partner is printed as that partner, so that the hunks show only what really differs. */
#include "cli/line_diff.h"
#include "cli/same_python.h"
#include "cli/settings.h"
#include "ir/base/map.h"
#include "ir/equal.h"
#include "parser/module/print.h"

enum { GIT_OPERANDS = 7 };

typedef struct {
    const Module *module;
    ModuleText text;
    const char **keys; /* for each item; NULL if it is not compared */
    Map positions;     /* key => its place in `keys` */
} Side;

static const char *key_of(Cli *cli, const ModuleItem *item, Strings globs)
{
    if (item->kind == ITEM_PRIM_FUNC)
        return function_matches(globs, item) ? item->label : NULL;
    if (item->kind != ITEM_VERBATIM || globs.count > 0)
        return NULL;
    const char *key = item->name ? item->name : python_fingerprint(cli->arena, item->span);
    return *key ? key : NULL;
}

static void load_side(Cli *cli, Side *side, const Module *module, Dialect dialect)
{
    side->module = module;
    const Strings globs = option_texts(cli->arena, &cli->options, OPT_FUNCTION);
    side->text = module_text_new(cli->arena, module,
                                 globs.count ? LAYOUT_ONLY_PRINTED : LAYOUT_TIDY, dialect);
    Map counts = {0}; /* what repeats is paired in its order */
    side->keys = NEW_ARRAY(cli->arena, const char *, module->items.count);
    EACH (i, module->items) {
        const char *key = key_of(cli, &module->items.items[i], globs);
        if (!key)
            continue;
        const uint32_t count = (uint32_t)(uintptr_t)map_get_text(&counts, key) + 1;
        map_put_text(cli->arena, &counts, key, id_key(count));
        side->keys[i] = count > 1 ? arena_printf(cli->arena, "%s#%u", key, count) : key;
        map_put_text(cli->arena, &side->positions, side->keys[i], &side->keys[i]);
    }
}

static int only_function(const Side *side)
{
    int found = -1;
    EACH (i, side->module->items) {
        if (!side->keys[i] || side->module->items.items[i].kind != ITEM_PRIM_FUNC)
            continue;
        if (found >= 0)
            return -1;
        found = i;
    }
    return found;
}

/* Two lone functions are partners under any names. */
static void pair_lone_functions(Arena *arena, const Side *old, Side *new)
{
    const int in_old = only_function(old), in_new = only_function(new);
    if (in_old < 0 || in_new < 0)
        return;
    map_put_text(arena, &new->positions, new->keys[in_new], NULL);
    new->keys[in_new] = old->keys[in_old];
    map_put_text(arena, &new->positions, new->keys[in_new], &new->keys[in_new]);
}

static int position_in(const Side *side, const char *key)
{
    const char **found = map_get_text(&side->positions, key);
    return found ? (int)(found - side->keys) : -1;
}

/* One side of a pair; `item` is NULL if that side lacks it. */
typedef struct {
    Side *side;
    int position;
    const ModuleItem *item;
    const Func *func;
} Half;

static Half read_half(Cli *cli, Arena *arena, Side *side, int position)
{
    Half half = {side, position, position < 0 ? NULL : &side->module->items.items[position], NULL};
    if (half.item && half.item->kind == ITEM_PRIM_FUNC)
        half.func = module_read_func(arena, side->module, half.item, &cli->diags);
    return half;
}

static bool are_equal(Arena *arena, const Half *a, const Half *b)
{
    if (!a->item || !b->item || !a->func != !b->func)
        return false;
    const Span old = a->item->span, new = b->item->span;
    if (!a->func)
        return (old.length == new.length && !memcmp(old.source->text + old.offset,
                                                    new.source->text + new.offset, old.length)) ||
               same_text(python_fingerprint(arena, old), python_fingerprint(arena, new));
    const bool both_spell_s_tir =
        a->side->module->dialect != DIALECT_CLASSIC && b->side->module->dialect != DIALECT_CLASSIC;
    return (!both_spell_s_tir || a->func->is_s_tir == b->func->is_s_tir) &&
           same_text(a->func->name, b->func->name) && func_equal(arena, a->func, b->func);
}

static Source text_of_half(Arena *arena, const Half *half)
{
    if (!half->item)
        return (Source){0};
    if (!half->func)
        return (Source){NULL, half->side->module->source->text + half->item->span.offset,
                        .length = half->item->span.length};
    Text text = {.arena = arena};
    print_func(&text, half->func, (PrintStyle){.dialect = half->side->text.dialect});
    return source_named(NULL, text);
}

/* Adds a line to `stat` if the two differ. */
static void compare_pair(Cli *cli, Side *old, int in_old, Side *new, int in_new, Text *stat)
{
    Arena *arena = arena_new();
    const Half a = read_half(cli, arena, old, in_old), b = read_half(cli, arena, new, in_new);
    const bool is_equal = are_equal(arena, &a, &b);
    if (a.func)
        module_text_keep(cli->arena, &old->text, in_old, arena, a.func);
    if (b.func)
        module_text_keep(cli->arena, &new->text, in_new, arena, is_equal ? a.func : b.func);
    if (is_equal && !a.func && a.item->indent == b.item->indent) {
        const Source copy = text_of_half(arena, &a);
        new->text.printed[in_new] = (Printed){.data = copy.text, .length = copy.length};
    }
    if (!is_equal) {
        const ModuleItem *item = a.item ? a.item : b.item;
        const char *name = item->label ? item->label : item->name;
        const Source before = text_of_half(arena, &a), after = text_of_half(arena, &b);
        diff_add_stat(stat, name ? name : "(module)", &before, &after);
    }
    arena_free(arena);
}

static bool check_globs(Cli *cli, const Side *old, const Side *new)
{
    const Strings globs = option_texts(cli->arena, &cli->options, OPT_FUNCTION);
    EACH (i, globs)
        if (!glob_matches_some(new->module, globs.items[i]) &&
            !glob_check(cli, old->module, globs.items[i]))
            return false;
    return true;
}

/* An empty file, such as /dev/null, has no functions. */
static const Module *module_or_nothing(Cli *cli, const Source *source)
{
    return source->length ? module_of_source(cli, source)
                          : module_read(cli->arena, source, NULL, &cli->diags);
}

static Status compare_files(Cli *cli, const Source *first, const Source *second)
{
    const Module *a = module_or_nothing(cli, first), *b = a ? module_or_nothing(cli, second) : NULL;
    if (!b)
        return STATUS_BAD_INPUT;
    Side old = {0}, new = {0};
    const Dialect dialect = dialect_chosen(cli, (first->length ? a : b)->dialect);
    load_side(cli, &old, a, dialect);
    load_side(cli, &new, b, dialect);
    if (!check_globs(cli, &old, &new))
        return STATUS_BAD_INPUT;

    pair_lone_functions(cli->arena, &old, &new);

    Text stat = {.arena = cli->arena}, patch = {.arena = cli->arena};
    EACH (i, old.module->items)
        if (old.keys[i] && !diags_have_error(&cli->diags))
            compare_pair(cli, &old, i, &new, position_in(&new, old.keys[i]), &stat);
    EACH (i, new.module->items)
        if (new.keys[i] && position_in(&old, new.keys[i]) < 0 && !diags_have_error(&cli->diags))
            compare_pair(cli, &old, -1, &new, i, &stat);
    if (diags_have_error(&cli->diags))
        return STATUS_BAD_INPUT;

    if (stat.length > 0 && !GIVEN(cli, STAT)) {
        const Source before =
            first->length ? source_named(first->name, module_text_join(cli->arena, &old.text))
                          : *first;
        const Source after =
            second->length ? source_named(second->name, module_text_join(cli->arena, &new.text))
                           : *second;
        diff_add_patch(&patch, &before, &after);
    }
    output_add_result(cli, GIVEN(cli, STAT) ? &stat : &patch, SYNTAX_DIFF);
    return stat.length > 0 ? STATUS_DIFFERENT : STATUS_OK;
}

static const Source *load_version(Cli *cli, const char *file, const char *side, const char *path)
{
    const Source *loaded = source_load(cli, file, (Span){0});
    Source *source = loaded ? arena_copy(cli->arena, loaded, sizeof *loaded) : NULL;
    if (source && !same_text(file, "/dev/null"))
        source->name = text_concat(cli->arena, side, path);
    return source;
}

/* git passes the path, and for each side a file, a hash and a mode; after a rename, the new path
 * too. Any exit but 0 stops it, so a file that is no TVMScript gets a plain diff. */
static Status diff_for_git(Cli *cli, Strings operands)
{
    const char *path = operands.items[0];
    const Source *old = load_version(cli, operands.items[1], "a/", path);
    const Source *new =
        old ? load_version(cli, operands.items[4], "b/",
                           operands.count > GIT_OPERANDS ? operands.items[GIT_OPERANDS] : path)
            : NULL;
    if (!new)
        return STATUS_BAD_INPUT;
    if (compare_files(cli, old, new) != STATUS_BAD_INPUT)
        return STATUS_OK;
    Text patch = {.arena = cli->arena};
    TRUNCATE(cli->diags.list, 0);
    diff_add_patch(&patch, old, new);
    output_add_result(cli, &patch, SYNTAX_DIFF);
    return STATUS_OK;
}

Status command_diff(Cli *cli)
{
    const Strings operands = cli->options.operands;
    if (operands.count == GIT_OPERANDS || operands.count == GIT_OPERANDS + 2)
        return diff_for_git(cli, operands);
    if (operands.count != 2)
        return cli_error(cli, "usage", "too many operands; usage: tirsched diff A B [OPTION]...");
    const Source *first = source_load(cli, operands.items[0], (Span){0});
    const Source *second = first ? source_load(cli, operands.items[1], (Span){0}) : NULL;
    return second ? compare_files(cli, first, second) : STATUS_BAD_INPUT;
}
