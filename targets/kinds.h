/* The tables behind targets: kinds with their attributes, and tags. */
#ifndef TARGETS_KINDS_H
#define TARGETS_KINDS_H

#include "targets/target.h"

/* Defaults and tags are written as a user would write them: "-arch=sm_80 -keys=cuda,gpu". */
typedef struct {
    TargetKind kind;
    const char *name, *summary, *defaults;
    int64_t shared_bytes; /* the least that a device has, for a target that does not say */
} KindInfo;

enum { KIND_COUNT = 9 };
extern const KindInfo target_kinds[KIND_COUNT];
const KindInfo *kind_named(const char *name); /* or NULL */

typedef enum { TAKES_INT, TAKES_BOOL, TAKES_STRING, TAKES_STRINGS } AttributeType;

bool kind_attribute_type(TargetKind kind, const char *name, AttributeType *type);
Strings kind_attribute_names(Arena *arena, TargetKind kind);

typedef struct {
    const char *prefix, *names; /* each name, after the prefix, is a tag */
    const char *target, *host;  /* `host` may be NULL */
} TagGroup;

const TagGroup *tag_group(const char *tag); /* or NULL */
Strings tag_names(Arena *arena);

#endif
