/* adreno.Fallback: reductions and paddings stay as kernels of their own, and the rest is inlined.
 */
#include "passes/rules/adreno/texture.h"

static void require_texture_output(Schedule *s, Values blocks)
{
    bool writes_texture = false;
    EACH (i, blocks) {
        const Stmt *node = sch_stmt(s, blocks.items[i]);
        if (node->block->body->holds & HAS_BLOCK)
            refuse(s, NODES(node), "{0} holds other blocks");
        const Regions writes = node->block->writes;
        const ScopeKind kind = writes.count ? writes.items[0].buffer->scope.kind : SCOPE_GLOBAL;
        writes_texture |= kind == SCOPE_TEXTURE || kind == SCOPE_GLOBAL_TEXTURE;
    }
    if (!writes_texture)
        refuse(s, NO_NODES, "no block writes a texture");
}

void rule_adreno_fallback(Schedule *s, const RuleRun *run)
{
    (void)run;
    const Values blocks = top_blocks(s);
    require_texture_output(s, blocks);
    Values others = {0};
    EACH (i, blocks) {
        if (has_reduce_axis(block_of(s, blocks.items[i])) || is_padding(s, blocks.items[i]))
            map_output_vectors(s, blocks.items[i]);
        else
            PUSH(s->arena, others, blocks.items[i]);
    }
    inline_or_map(s, others);
}
