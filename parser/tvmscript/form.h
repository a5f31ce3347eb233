/* The calls under T. that need more than a row in ir/builtins.def. Each subject has a table. */
#ifndef PARSER_TVMSCRIPT_FORM_H
#define PARSER_TVMSCRIPT_FORM_H

#include "parser/tvmscript/reader.h"

/* As a Native, for a function that takes the reader. */
typedef struct {
    const char *name;
    Object (*run)(Reader *, const Call *);
    const char *params;
    int variant;
} Form;

/* Each ends with a row of zeros. */
extern const Form block_forms[], loop_forms[], buffer_forms[], statement_forms[];
extern const Form arithmetic_forms[], value_forms[], foreign_forms[];
extern const Form range_form;
extern const Form method_forms[]; /* the owner is the first argument */

static inline bool is_given(Object argument)
{
    return argument.kind != OBJECT_NONE;
}

static inline Object no_result(const Call *call)
{
    return (Object){OBJECT_NONE, .node = call->node};
}

Object frame_object(Reader *r, const Call *call, Frame frame);
Object read_access_ptr(Reader *r, const Call *call);
Object read_view(Reader *r, const Call *call);
void require_function(Reader *r, const Call *call);

/* builtin_call.c */
Object call_builtin(Reader *r, const Node *node, Builtin builtin, Objects args, Object dtype);
Object call_by_name(Reader *r, const Node *node, Builtin builtin, const char *callee, DType dtype,
                    Objects args);
Object call_device(Reader *r, const Node *node, const char *path, Objects args, Object dtype);
bool find_builtin(const char *name, Builtin *builtin);

#endif
