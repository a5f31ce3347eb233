/* Refusals and warnings: raising them, and turning them into diagnostics. */
#include "passes/schedule/internal.h"

#include <assert.h>

static StepDiag step_diag_new(Schedule *s, DiagKind kind, const char *code, Stmts culprits,
                              const char *format, va_list args) PRINTF_LIKE(5, 0);

static StepDiag step_diag_new(Schedule *s, DiagKind kind, const char *code, Stmts culprits,
                              const char *format, va_list args)
{
    UNSHARE(s->arena, culprits);
    EACH (i, culprits)
        if (culprits.items[i] && sch_current(s, culprits.items[i]))
            culprits.items[i] = sch_current(s, culprits.items[i]);
    return (StepDiag){kind,       code,    arena_vprintf(s->arena, format, args),
                      s->running, s->span, s->state.func,
                      culprits};
}

#define FORMAT_DIAG(destination, kind, code, culprits)                                             \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        (destination) = step_diag_new(s, kind, code, culprits, format, args);                      \
        va_end(args);                                                                              \
    } while (0)

void sch_rethrow(Schedule *s)
{
    assert(s->on_refusal && "a step ran outside sch_try");
    longjmp(*s->on_refusal, 1);
}

void refuse(Schedule *s, Stmts culprits, const char *format, ...)
{
    FORMAT_DIAG(s->refusal, DIAG_REFUSED, "refused", culprits);
    sch_rethrow(s);
}

void refuse_unsafe(Schedule *s, Stmts culprits, const char *format, ...)
{
    FORMAT_DIAG(s->refusal, DIAG_REFUSED, "changes-result", culprits);
    sch_rethrow(s);
}

void reject(Schedule *s, const char *code, const char *format, ...)
{
    FORMAT_DIAG(s->refusal, DIAG_BAD_INPUT, code, NO_NODES);
    sch_rethrow(s);
}

void add_warning(Schedule *s, StepDiag warning)
{
    EACH (i, s->state.warnings) {
        const StepDiag *earlier = &s->state.warnings.items[i];
        if (same_text(step_diag_text(s->arena, earlier), step_diag_text(s->arena, &warning)))
            return;
    }
    PUSH(s->arena, s->state.warnings, warning);
}

void sch_warn(Schedule *s, const char *code, Stmts culprits, const char *format, ...)
{
    StepDiag warning;
    FORMAT_DIAG(warning, DIAG_WARNING, code, culprits);
    add_warning(s, warning);
}

const char *step_diag_text(Arena *arena, const StepDiag *diag)
{
    if (!diag->culprits.count)
        return diag->message;
    Text text = {.arena = arena};
    for (const char *c = diag->message; *c; c++) {
        if (c[0] == '{' && c[1] >= '0' && c[1] < '0' + diag->culprits.count && c[2] == '}') {
            text_add(&text, stmt_label(arena, diag->culprits.items[c[1] - '0']));
            c += 2;
        } else {
            text_add_char(&text, *c);
        }
    }
    return text_string(&text);
}

void sch_report(Schedule *s, const StepDiag *diag, Dialect dialect, Diags *diags)
{
    Arena *arena = arena_scratch(s->arena);
    const ArenaMark mark = arena_mark(arena, 0);
    Diag record = {.kind = diag->kind,
                   .code = diag->code,
                   .span = diag->span,
                   .message = step_diag_text(arena, diag),
                   .function = diag->func->name};
    if (diag->instr)
        record.message = arena_printf(arena, "%s: %s", diag->instr->name, record.message);
    Stmts shown = {0};
    EACH (i, diag->culprits)
        if (diag->culprits.items[i])
            PUSH(arena, shown, diag->culprits.items[i]);
    if (shown.count)
        record.excerpt = print_excerpt(arena, diag->func, shown, dialect);
    diag_adopt(diags, &record);
    arena_release(arena, &mark);
}
