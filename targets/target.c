/* Questions about a target. */
#include "targets/kinds.h"

bool target_has_key(const Target *target, const char *key)
{
    EACH (i, target->keys)
        if (same_text(target->keys.items[i], key))
            return true;
    return false;
}

int64_t target_int(const Target *target, const char *name, int64_t fallback)
{
    int64_t value;
    return attr_as_int(attrs_find(target->attrs, name), &value) ? value : fallback;
}

const char *target_string(const Target *target, const char *name)
{
    const char *value = attr_as_string(attrs_find(target->attrs, name));
    return value ? value : "";
}

int64_t target_max_threads(const Target *target)
{
    return target_int(target, "max_threads_per_block", target_int(target, "max_num_threads", 0));
}

int64_t target_max_shared_bytes(const Target *target)
{
    return target_int(target, "max_shared_memory_per_block",
                      kind_named(target->kind_name)->shared_bytes);
}
