/* The calls under T. that need more than a row in ir/builtins.def. Each subject has a table. */
#ifndef PARSER_TVMSCRIPT_FORM_H
#define PARSER_TVMSCRIPT_FORM_H

#include "parser/tvmscript/reader.h"

enum { MAX_FORM_PARAMS = 14 };

typedef struct Form Form;

typedef struct {
    const Node *node;
    const Node *target; /* what the result is assigned to, or NULL */
    const Form *form;
    Object arg[MAX_FORM_PARAMS]; /* in the order of `params`; None where absent */
    const char *const *names;    /* of those parameters; each ends at a space or with the text */
    int count;                   /* of parameters, up to the last that is given */
    Objects rest;
    int64_t cost; /* the fuel that the arguments took */
} Call;

struct Form {
    const char *name;
    Object (*run)(Reader *, const Call *);
    /* Names with spaces between. Those before '|' are required; '*' takes further arguments by
     * position. The names after that, or after ';', go by keyword alone. */
    const char *params;
    int variant; /* for a function that serves several forms */
};

/* Each ends with a row of zeros. */
extern const Form block_forms[], loop_forms[], buffer_forms[], statement_forms[];
extern const Form arithmetic_forms[], value_forms[], foreign_forms[];
extern const Form range_form;
extern const Form python_forms[]; /* called by their bare names */
extern const Form method_forms[]; /* the owner is the first argument */

static inline bool is_given(Object argument)
{
    return argument.kind != OBJECT_NONE;
}

static inline bool is_param_name(const char *word, const char *name)
{
    while (*name && *word == *name)
        word++, name++;
    return !*name && (!*word || *word == ' ');
}

static inline Object no_result(const Call *call)
{
    return (Object){OBJECT_NONE, .node = call->node};
}

Object frame_object(Reader *r, const Call *call, Frame frame);
Object read_access_ptr(Reader *r, const Call *call);
Object read_abs(Reader *r, const Call *call);
Object read_view(Reader *r, const Call *call);
Object float_of_string(Reader *r, Object string);
void require_function(Reader *r, const Call *call);

/* builtin_call.c */
Object call_builtin(Reader *r, const Node *node, Builtin builtin, Objects args, Object dtype);
Object call_by_name(Reader *r, const Node *node, Builtin builtin, const char *callee, DType dtype,
                    Objects args);
Object call_device(Reader *r, const Node *node, const char *path, Objects args, Object dtype);
bool find_builtin(const char *name, Builtin *builtin);

#endif
