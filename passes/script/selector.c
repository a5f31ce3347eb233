/* Selectors: `C`, `C#2`, `C.i`, `C.-1`, `C.y.yi`, `P.s1`, `P.s1.i`.
 *
 * A selector is first resolved in the IR. Then the queries that lead to the same place are run, so
 * that the trace holds a handle for it. */
#include "ir/analysis/kernel_kind.h"
#include "ir/query.h"
#include "passes/schedule/scope.h"
#include "passes/script/runner.h"

#include <stdlib.h>

/* In a recipe, unless a block has this name: the block that `when` looks at. */
#define MAIN_BLOCK "main"

/* What a loop answers to beside its printed name, and the loop that it was split from. */
typedef struct LoopNames {
    Strings aliases;
    Strings others; /* its `as` names, and once it is split its printed name: for lineage only */
    const struct LoopNames *whole;
} LoopNames;

static LoopNames *names_of(Runner *r, uint32_t loop)
{
    LoopNames *names = map_get(&r->loop_names, id_key(loop));
    if (!names) {
        names = NEW(r->arena, LoopNames);
        map_put(r->arena, &r->loop_names, id_key(loop), names);
    }
    return names;
}

void loop_add_name(Runner *r, uint32_t loop, const char *name, bool is_alias)
{
    LoopNames *names = names_of(r, loop);
    PUSH(r->arena, *(is_alias ? &names->aliases : &names->others), name);
}

void loop_record_split(Runner *r, const Stmt *loop, Value parts)
{
    LoopNames *whole = arena_copy(r->arena, names_of(r, loop->id), sizeof *whole);
    PUSH(r->arena, whole->others, loop->loop.var->name);
    EACH (i, parts.list)
        names_of(r, parts.list.items[i].id)->whole = whole;
}

static bool lists(Strings names, const char *name)
{
    return strings_find(names, name) >= 0;
}

static bool read_number(const char *text, int *number)
{
    const size_t digits = strspn(text + (text[0] == '-'), "0123456789");
    if (digits == 0 || digits > 9 || text[digits + (text[0] == '-')])
        return false;
    *number = (int)strtol(text, NULL, 10);
    return true;
}

static Strings split_at_dots(Arena *arena, const char *text)
{
    Strings words = {0};
    for (const char *dot; (dot = strchr(text, '.')); text = dot + 1)
        PUSH(arena, words, arena_strndup(arena, text, (size_t)(dot - text)));
    PUSH(arena, words, text);
    return words;
}

/* Handles, through traced queries. */

static Value find_handle(Values handles, uint32_t id)
{
    EACH (i, handles)
        if (handles.items[i].id == id)
            return handles.items[i];
    return NONE;
}

static Value block_handle(Runner *r, const Stmt *block)
{
    const Value *known = r->in_recipe ? map_get(&r->block_handles, id_key(block->id)) : NULL;
    if (known)
        return *known;
    Value handle = NONE;
    if (sch_blocks_named(r->s, block->block->name).count > 1 && sch_parent(r->s, block)) {
        const Value scope = block_handle(r, sch_scope(r->s, block));
        handle = find_handle(DO(r->s, get_child_blocks, scope).list, block->id);
    }
    if (handle.kind == V_NONE)
        handle = DO(r->s, get_sblock, STR(block->block->name));
    map_put(r->arena, &r->block_handles, id_key(block->id),
            arena_copy(r->arena, &handle, sizeof handle));
    return handle;
}

static Value loop_handle(Runner *r, const Stmt *block, const Stmt *loop)
{
    while (find_handle(r->step_loops, loop->id).kind == V_NONE) {
        while (sch_scope(r->s, block)->id != sch_scope(r->s, loop)->id)
            block = sch_scope(r->s, block);
        const Values loops = DO(r->s, get_loops, block_handle(r, block)).list;
        PUSH_ALL(r->arena, r->step_loops, loops);
    }
    return find_handle(r->step_loops, loop->id);
}

/* The head of a selector: a block, or a buffer that stands for its writers. */

typedef struct {
    const char *name;
    Stmts blocks; /* none if nothing has the name */
    bool is_buffer;
    Value handle; /* if the name is bound to one */
} Head;

static Head head_by_name(Runner *r, const char *name)
{
    const Binding *binding = r->in_recipe ? runner_binding(r, name) : NULL;
    Head head = {.name = name, .handle = binding ? binding->value : NONE};
    if (head.handle.kind == V_BLOCK) {
        PUSH(r->arena, head.blocks, sch_stmt(r->s, head.handle));
        map_put(r->arena, &r->block_handles, id_key(head.handle.id), &binding->value);
        return head;
    }
    head.blocks = sch_blocks_named(r->s, name);
    const char *hash = strrchr(name, '#');
    int number;
    if (!head.blocks.count && hash && read_number(hash + 1, &number) && number > 0) {
        const Stmts all =
            sch_blocks_named(r->s, arena_strndup(r->arena, name, (size_t)(hash - name)));
        if (number <= all.count)
            head.blocks = SLICE(Stmts, all, number - 1, number);
    }
    if (!head.blocks.count && r->in_recipe && same_text(name, MAIN_BLOCK)) {
        const Stmt *block = kernel_main_block(r->arena, r->s->state.func);
        if (block)
            PUSH(r->arena, head.blocks, block);
    }
    return head;
}

static Head head_by_buffer(Runner *r, const char *name)
{
    const StageList stages = stages_of(r, name);
    Head head = {.name = name, .is_buffer = true, .handle = NONE};
    EACH (i, stages)
        if (!stages.items[i].is_init)
            PUSH(r->arena, head.blocks, stages.items[i].block);
    return head;
}

/* The longest start of `text` that `find` knows, cut at a dot. */
static Head longest_head(Runner *r, const char *text, Head (*find)(Runner *, const char *))
{
    for (;;) {
        const Head head = find(r, text);
        const char *dot = strrchr(text, '.');
        if (head.blocks.count || head.handle.kind == V_LIST || !dot)
            return head;
        text = arena_strndup(r->arena, text, (size_t)(dot - text));
    }
}

static _Noreturn void refuse_unknown(Runner *r, const char *text, const char *name, unsigned kinds)
{
    const Stmts blocks = stmt_blocks(r->arena, r->s->state.func->body);
    Strings candidates = r->in_recipe ? r->trail : (Strings){0};
    if (kinds == V_LOOP && same_text(text, name))
        refuse(r->s, NO_NODES,
               "the name '%s' is not bound; name a loop with `as`, or select it as BLOCK.%s%s",
               name, name, text_suggestion(r->arena, name, candidates));
    EACH (i, blocks)
        PUSH(r->arena, candidates, blocks.items[i]->block->name);
    refuse(r->s, NO_NODES, "no block is named '%s'%s", name,
           text_suggestion(r->arena, name, candidates));
}

static const Stmt *only_block(Runner *r, const Head *head)
{
    if (head->blocks.count > 1 && head->is_buffer)
        refuse(r->s, head->blocks, "%d blocks write the buffer '%s'; choose a stage, as in %s.s0",
               head->blocks.count, head->name, head->name);
    if (head->blocks.count > 1)
        refuse(r->s, head->blocks, "%d blocks are named '%s'; choose one, from %s#1 to %s#%d",
               head->blocks.count, head->name, head->name, head->name, head->blocks.count);
    return head->blocks.items[0];
}

static Stage numbered_stage(Runner *r, const Head *head, int number)
{
    StageList stages = stages_of(r, head->name);
    const Regions writes = head->blocks.items[0]->block->writes;
    if (!stages.count && writes.count == 1)
        stages = stages_of(r, writes.items[0].buffer->name);
    if (number < 0 || number >= stages.count)
        refuse(r->s, NO_NODES, "'%s' has %d stage%s, so none is s%d", head->name, stages.count,
               stages.count == 1 ? "" : "s", number);
    return stages.items[number];
}

/* The loop in a selector. */

static bool feeds_reduce_axis(const Stmt *loop, const Block *block)
{
    EACH (i, block->axes)
        if (block->axes.items[i].kind == AXIS_REDUCE &&
            expr_uses(block->axes.items[i].value, loop->loop.var))
            return true;
    return false;
}

/* Outermost first; only those in the block's own scope, unless `through_blocks`. */
static Stmts stage_loops(Runner *r, Stage stage, bool through_blocks)
{
    Stmts loops = {0};
    for (const Stmt *block = stage.block; sch_parent(r->s, block); block = sch_scope(r->s, block)) {
        const Stmts around = sch_loops(r->s, block), inner = loops;
        loops = (Stmts){0};
        EACH (i, around)
            if (!stage.is_init || !feeds_reduce_axis(around.items[i], stage.block->block))
                PUSH(r->arena, loops, around.items[i]);
        PUSH_ALL(r->arena, loops, inner);
        if (!through_blocks)
            break;
    }
    return loops;
}

/* A loop that would hide an outer one is printed with a number. */
static Strings printed_names(Arena *arena, Stmts loops)
{
    Strings names = {0};
    EACH (i, loops) {
        const char *own = loops.items[i]->loop.var->name, *name = own;
        for (int n = 1; lists(names, name); n++)
            name = text_numbered(arena, text_concat(arena, own, "_"), n);
        PUSH(arena, names, name);
    }
    return names;
}

/* The last word names the loop; those before it name loops that it was split from, in order. */
static bool answers_to(Runner *r, const Stmt *loop, const char *printed, Strings words)
{
    const LoopNames *names = names_of(r, loop->id);
    const Binding *binding = r->in_recipe ? runner_binding(r, LAST(words)) : NULL;
    if (!same_text(printed, LAST(words)) && !lists(names->aliases, LAST(words)) &&
        !(binding && binding->value.kind == V_LOOP && binding->value.id == loop->id))
        return false;
    int next = words.count - 2;
    for (const LoopNames *whole = names->whole; whole && next >= 0; whole = whole->whole)
        next -= lists(whole->aliases, words.items[next]) || lists(whole->others, words.items[next]);
    return next < 0;
}

static Stmts loops_of_axis(Runner *r, const Block *block, Stmts loops, const char *name)
{
    Stmts found = {0};
    EACH (i, block->axes)
        EACH (k, loops)
            if (same_text(block->axes.items[i].var->name, name) &&
                expr_uses(block->axes.items[i].value, loops.items[k]->loop.var))
                PUSH(r->arena, found, loops.items[k]);
    return found;
}

static const Stmt *named_loop(Runner *r, Stage stage, Strings words, const char *text)
{
    const Stmts loops = stage_loops(r, stage, true);
    const Strings printed = printed_names(r->arena, loops);
    Stmts found = {0};
    EACH (i, loops)
        if (answers_to(r, loops.items[i], printed.items[i], words))
            PUSH(r->arena, found, loops.items[i]);
    if (!found.count && words.count == 1)
        found = loops_of_axis(r, stage.block->block, loops, words.items[0]);
    if (found.count > 1)
        refuse(r->s, found, "'%s' matches both {0} and {1}", text);
    if (found.count)
        return found.items[0];

    Text choices = {.arena = r->arena};
    EACH (i, printed)
        text_printf(&choices, "%s%s", i ? ", " : "its loops are ", printed.items[i]);
    refuse(r->s, NODES(stage.block), "'%s' matches no loop around %s{0}; %s", text,
           stage.is_init ? "the init of " : "",
           printed.count ? text_string(&choices) : "it has none");
}

static int position_in(Runner *r, int count, int position, Stmts culprits, const char *text)
{
    if (position < -count || position >= count)
        refuse(r->s, culprits, "'%s' is out of range, for there %s only %d to choose from", text,
               count == 1 ? "is" : "are", count);
    return position < 0 ? position + count : position;
}

static const Stmt *select_loop(Runner *r, Stage stage, Strings words, const char *text)
{
    int position;
    if (words.count > 1 || !read_number(words.items[0], &position))
        return named_loop(r, stage, words, text);
    const Stmts loops = stage_loops(r, stage, false);
    return loops.items[position_in(r, loops.count, position, NODES(stage.block), text)];
}

static Value select_in_ir(Runner *r, const char *text, unsigned kinds)
{
    Head head = longest_head(r, text, head_by_name);
    const bool is_plain_block_name = !r->in_recipe && !strchr(text, '.');
    if (!head.blocks.count && head.handle.kind != V_LIST && !is_plain_block_name)
        head = longest_head(r, text, head_by_buffer);
    const char *rest = text + strlen(head.name);
    Strings words = rest[0] ? split_at_dots(r->arena, rest + 1) : (Strings){0};
    int number;
    if (head.handle.kind == V_LIST && words.count == 1 && read_number(words.items[0], &number))
        return head.handle.list
            .items[position_in(r, head.handle.list.count, number, NO_NODES, text)];
    if (!head.blocks.count)
        refuse_unknown(r, text, kinds == V_BLOCK ? text : head.name, kinds);

    Stage stage;
    if (words.count > (kinds == V_LOOP) && words.items[0][0] == 's' &&
        read_number(words.items[0] + 1, &number)) {
        stage = numbered_stage(r, &head, number);
        words = SLICE(Strings, words, 1, words.count);
    } else {
        stage = (Stage){only_block(r, &head), false};
    }
    if (words.count && !(kinds & V_LOOP))
        refuse_unknown(r, text, text, kinds);
    if (!words.count && !(kinds & V_BLOCK))
        refuse(r->s, NODES(stage.block), "'%s' selects {0}, but a loop is expected, such as %s.0",
               text, text);
    return words.count ? loop_handle(r, stage.block, select_loop(r, stage, words, text))
                       : block_handle(r, stage.block);
}

/* Without IR, a block's name becomes a query, and any other selector stays the text that it is. */
static Value select_without_ir(Runner *r, const char *text, unsigned kinds)
{
    if (r->in_recipe && (same_text(text, MAIN_BLOCK) || starts_with(text, MAIN_BLOCK ".")))
        require_ir(r, "which block is the main one");
    if (kinds & V_BLOCK && (!strpbrk(text, ".#") || !r->in_recipe) &&
        !(kinds & V_LOOP && strchr(text, '.')))
        return r->record(r, &(StepCall){.instr = &instrs[I_get_sblock], .results = -1},
                         VALUES(STR(text), NONE));
    const Strings words = split_at_dots(r->arena, text);
    const Binding *last = r->in_recipe ? runner_binding(r, LAST(words)) : NULL;
    if (last && last->value.kind == V_LOOP)
        return last->value;
    if (words.count == 1 && !strchr(text, '#'))
        refuse(r->s, NO_NODES, "the name '%s' is not bound%s", text,
               text_suggestion(r->arena, text, r->trail));
    if (r->in_recipe && runner_binding(r, words.items[0]))
        require_ir(r, arena_printf(r->arena, "what '%s' selects", text));
    sch_warn(r->s, "selector-kept", NO_NODES,
             "'%s' stays a selector, which tirsched reads and TVM does not", text);
    return STR(text);
}

Value select_handle(Runner *r, const char *text, unsigned kinds)
{
    const Binding *binding = r->in_recipe ? runner_binding(r, text) : NULL;
    /* A loop that `as` named C does not hide the block C from a step that takes only blocks. */
    if (binding && (binding->value.kind & (kinds | V_LIST) || r->record ||
                    !(kinds & V_BLOCK && sch_blocks_named(r->s, text).count)))
        return binding->value;
    return r->record ? select_without_ir(r, text, kinds) : select_in_ir(r, text, kinds);
}
