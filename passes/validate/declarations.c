/* Findings about what a function defines, and what its blocks declare. */
#include "ir/analysis/well_formed.h"
#include "ir/print/print.h"
#include "ir/query.h"
#include "parser/module/print.h"
#include "passes/validate/validate.h"

Findings find_malformed(Arena *arena, const Func *func)
{
    Findings findings = {0};
    const Flaws flaws = find_flaws(arena, func);
    EACH (i, flaws) {
        PUSH(arena, findings,
             (Finding){FINDING_FAULT, flaws.items[i].code, flaws.items[i].message, .buffer = NULL});
        PUSH(arena, LAST(findings).culprits, flaws.items[i].user);
    }
    return findings;
}

Findings find_unreadable(Arena *arena, const Func *func)
{
    Findings findings = {0};
    Diags diags = {.arena = arena};
    if (!read_func(arena, func_module_text(arena, func), &diags))
        PUSH(arena, findings,
             finding_new(arena, FINDING_FAULT, "malformed", NULL, NULL,
                         "the result would not be valid TensorIR: %s",
                         diags.list.items[0].message));
    return findings;
}

/* As loop_partition makes them. */
static bool is_wrapper(const Block *block)
{
    return !block->axes.count && !block->reads.count && !block->writes.count &&
           block->body->holds & HAS_BLOCK;
}

Findings find_undeclared(Arena *arena, const Func *func)
{
    Findings findings = {0};
    const Stmts blocks = stmt_blocks(arena, func->body);
    for (int i = func->body->kind == STMT_BLOCK; i < blocks.count; i++) {
        const Stmt *block = blocks.items[i];
        const Accesses missed =
            is_wrapper(block->block) ? (Accesses){0} : find_undeclared_accesses(arena, block);
        if (!missed.count)
            continue;
        Text others = {.arena = arena};
        for (int k = 1; k < missed.count; k++)
            text_printf(&others, "%s%s", k == 1 ? "; nor does it declare all its uses of " : ", ",
                        missed.items[k].buffer->name);
        const char *verb = missed.items[0].is_write ? "writes" : "reads";
        PUSH(arena, findings,
             finding_new(arena, FINDING_ASSUMPTION, "narrow-region", NULL, NULL,
                         "%s %s %s, which its T.%s does not cover%s", stmt_label(arena, block),
                         verb, expr_text(arena, missed.items[0].spelled), verb,
                         text_string(&others)));
        PUSH(arena, LAST(findings).culprits, block);
    }
    return findings;
}
