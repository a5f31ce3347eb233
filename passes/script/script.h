/* Steps as the user wrote them. A JSON trace is read into the Python that says the same, and each
 * step of a recipe into one such statement, so that one evaluator serves all three.
 *
 * Two uses of nodes are our own: a NODE_EXPRESSION inside an expression is code that stood in a
 * scalar (`text`, parsed as `a`), and only recipes have the steps of script_steps[]. */
#ifndef PASSES_SCRIPT_SCRIPT_H
#define PASSES_SCRIPT_SCRIPT_H

#include "parser/syntax.h"
#include "passes/schedule/instr.h"

/* Of one recipe, once its `use`s are expanded. */
enum { MAX_STEPS = 1000000 };

typedef struct Action Action;
typedef LIST_OF(Action) Actions;

/* What succeeds or fails as a whole. */
struct Action {
    const Node *statement; /* NULL for a group */
    Actions group;
    const char *group_name; /* of the definition that it is a `use` of; or NULL */
    Span span;
    bool is_optional;
};

/* The `sch.step(key=value, ...)` of an action that is no group. */
static inline const Node *action_call(const Action *action)
{
    return action->statement->kind == NODE_ASSIGN ? action->statement->b : action->statement->a;
}

/* A recipe's steps for the functions of one name, or a whole Python script. */
typedef struct {
    const char *function; /* a glob; or NULL */
    Span span;
    Actions actions;
    const Node *python; /* in place of the three: a suite in the source of `span` */
    bool is_code;       /* it came from -e */
    bool marks;
    const struct Condition *when; /* or NULL */
} Section;
typedef LIST_OF(Section) Sections;

/* Steps that steer the interpreter; they never reach the schedule or the trace. */
typedef enum {
    STEP_WORK_ON,
    STEP_SEED,
    STEP_SET_LEVEL,
    STEP_LOCK_LEVEL,
    STEP_RENAME,
    STEP_UNSCHEDULED,
    SCRIPT_STEP_COUNT
} ScriptStep;
extern const Instr script_steps[SCRIPT_STEP_COUNT];

const Instr *step_find(const char *name); /* in either table; or NULL */
Strings step_names(Arena *arena);
Strings step_keys(Arena *arena, const Instr *instr);
static inline bool step_takes_tail(const Instr *instr)
{
    return instr == &instrs[I_split];
}
/* Of the items of a parameter or of the parameter itself: V_BLOCK and V_LOOP, where it has them. */
unsigned param_handle_kinds(const InstrParam *param, bool is_item);

/* A call with its arguments in the order of the parameters; NULL for those left out. */
typedef struct {
    const Instr *instr;
    const Node *args[MAX_PARAMS];
    const Node *tail;
} StepSyntax;

/* Builders, for the readers of YAML and JSON. */
Node *node_make(Arena *arena, NodeKind kind, Span span);
const Node *node_of_text(Arena *arena, NodeKind kind, Span span, const char *text);
const Node *node_of_items(Arena *arena, NodeKind kind, Span span, Nodes items);
const Node *node_of_number(Arena *arena, Span span, Value number); /* or of a boolean, or None */
const Node *node_of_code(Arena *arena, Span span, const char *code, Diags *diags); /* or NULL */
/* `target = sch.step(key=value, ...)`; without the assignment if `target` is NULL. */
const Node *node_of_call(Arena *arena, Span span, const StepSyntax *call, const Node *target);

/* The text of a node_of_code, which the offsets inside it count in. */
const Source *code_source(Arena *arena, const Node *code);

#endif
