/* Refusals and warnings: raising them, and turning them into diagnostics. */
#include "passes/schedule/schedule.h"

#include <assert.h>

static Complaint complaint_new(Schedule *s, DiagKind kind, const char *code, Stmts culprits,
                               const char *format, va_list args) PRINTF_LIKE(5, 0);

static Complaint complaint_new(Schedule *s, DiagKind kind, const char *code, Stmts culprits,
                               const char *format, va_list args)
{
    UNSHARE(s->arena, culprits);
    EACH (i, culprits)
        if (culprits.items[i] && sch_current(s, culprits.items[i]))
            culprits.items[i] = sch_current(s, culprits.items[i]);
    return (Complaint){kind,       code,    arena_vprintf(s->arena, format, args),
                       s->running, s->span, s->state.func,
                       culprits};
}

#define COMPLAINT(destination, kind, code, culprits)                                               \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        (destination) = complaint_new(s, kind, code, culprits, format, args);                      \
        va_end(args);                                                                              \
    } while (0)

void sch_rethrow(Schedule *s)
{
    assert(s->on_refusal && "a step ran outside sch_try");
    longjmp(*s->on_refusal, 1);
}

void refuse(Schedule *s, Stmts culprits, const char *format, ...)
{
    COMPLAINT(s->refusal, DIAG_REFUSED, "refused", culprits);
    sch_rethrow(s);
}

void refuse_unsafe(Schedule *s, Stmts culprits, const char *format, ...)
{
    COMPLAINT(s->refusal, DIAG_REFUSED, "changes-result", culprits);
    sch_rethrow(s);
}

void reject(Schedule *s, const char *code, const char *format, ...)
{
    COMPLAINT(s->refusal, DIAG_BAD_INPUT, code, NO_NODES);
    sch_rethrow(s);
}

/* The same warning is given once for a function. */
void sch_warn(Schedule *s, const char *code, Stmts culprits, const char *format, ...)
{
    Complaint warning;
    COMPLAINT(warning, DIAG_WARNING, code, culprits);
    EACH (i, s->state.warnings) {
        const Complaint *earlier = &s->state.warnings.items[i];
        if (same_text(complaint_text(s->arena, earlier), complaint_text(s->arena, &warning)))
            return;
    }
    PUSH(s->arena, s->state.warnings, warning);
}

const char *complaint_text(Arena *arena, const Complaint *complaint)
{
    if (!complaint->culprits.count)
        return complaint->message;
    Text text = {.arena = arena};
    for (const char *c = complaint->message; *c; c++) {
        if (c[0] == '{' && c[1] >= '0' && c[1] < '0' + complaint->culprits.count && c[2] == '}') {
            text_add(&text, stmt_label(arena, complaint->culprits.items[c[1] - '0']));
            c += 2;
        } else {
            text_add_char(&text, *c);
        }
    }
    return text_string(&text);
}

void sch_report(Schedule *s, const Complaint *complaint, Dialect dialect, Diags *diags)
{
    Arena *arena = arena_scratch(s->arena);
    const ArenaMark mark = arena_mark(arena, 0);
    Diag diag = {.kind = complaint->kind,
                 .code = complaint->code,
                 .span = complaint->span,
                 .message = complaint_text(arena, complaint),
                 .function = complaint->func->name};
    if (complaint->instr)
        diag.message = arena_printf(arena, "%s: %s", complaint->instr->name, diag.message);
    Stmts shown = {0};
    EACH (i, complaint->culprits)
        if (complaint->culprits.items[i])
            PUSH(arena, shown, complaint->culprits.items[i]);
    if (shown.count)
        diag.excerpt = print_excerpt(arena, complaint->func, shown, dialect);
    diag_adopt(diags, &diag);
    arena_release(arena, &mark);
}
