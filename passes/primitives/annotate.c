/* Annotations on blocks and loops. */
#include "ir/visit.h"
#include "passes/schedule/scope.h"

Value prim_annotate(Schedule *s, Value *arg)
{
    const Stmt *node = sch_stmt(s, arg[0]);
    const Attr *value = value_to_attr(s->arena, arg[2]);
    if (!value)
        reject(
            s, "wrong-type",
            "an annotation holds numbers, strings, expressions, lists, and maps with string keys");
    if (sch_has_annotation(s, node, arg[1].string))
        return NONE;
    Attrs annotations = node->annotations;
    PUSH(s->arena, annotations, (AttrEntry){arg[1].string, value});
    sch_replace(s, node, stmt_with_annotations(s->arena, node, annotations));
    return NONE;
}

Value prim_unannotate(Schedule *s, Value *arg)
{
    const Stmt *node = sch_stmt(s, arg[0]);
    const char *key = arg[1].string;
    if (!attrs_find(node->annotations, key)) {
        Strings keys = {0};
        EACH (i, node->annotations)
            PUSH(s->arena, keys, node->annotations.items[i].key);
        refuse(s, NODES(node), "{0} has no annotation '%s'%s", key,
               text_suggestion(s->arena, key, keys));
    }
    sch_replace(
        s, node,
        stmt_with_annotations(s->arena, node, attrs_without(s->arena, node->annotations, key)));
    return NONE;
}

static const Stmt *in_any_order(Rewriter *r, const Stmt *s)
{
    s = s->holds & HAS_BLOCK ? stmt_map(r, s) : s;
    return attrs_find(s->annotations, ANNOTATION_IN_ORDER)
               ? stmt_with_annotations(r->arena, s,
                                       attrs_without(r->arena, s->annotations, ANNOTATION_IN_ORDER))
               : s;
}

Value prim_allow_regrouping(Schedule *s, Value *arg)
{
    const Stmt *old = arg[0].kind == V_NONE ? sch_root(s) : sch_stmt(s, arg[0]);
    const Stmt *new = in_any_order(&(Rewriter){s->arena, .stmt = in_any_order}, old);
    if (new != old) {
        sch_replace(s, old, new);
        s->state.is_step_trusted = true;
    }
    return NONE;
}
