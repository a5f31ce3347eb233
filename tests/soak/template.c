/* The fields of a template, each drawn from what the function offers. */
#include "tests/soak/template.h"

#include "ir/base/text.h"
#include "ir/query.h"

typedef struct {
    const Block *block;
    const char *selector;
    Stmts loops; /* around it, within its scope */
} Site;

typedef struct {
    Arena *arena;
    const Func *func;
    Tape tape;
    LIST_OF(Site) sites;
    const Site *site;
    const Site *consumer; /* last named */
    int depth, factor;    /* of the loop, and the factor, last named */
    Text out;
    bool is_stuck;
} Filler;

static void collect_sites(Filler *f, const Stmt *s, Stmts loops)
{
    if (s->kind == STMT_SEQ) {
        EACH (i, s->seq)
            collect_sites(f, s->seq.items[i], loops);
    } else if (s->kind == STMT_FOR) {
        PUSH(f->arena, loops, s);
        collect_sites(f, s->loop.body, loops);
    } else if (s->kind == STMT_IF) {
        collect_sites(f, s->branch.then, loops);
        if (s->branch.otherwise)
            collect_sites(f, s->branch.otherwise, loops);
    } else if (s->kind == STMT_BLOCK) {
        PUSH(f->arena, f->sites, (Site){s->block, s->block->name, loops});
        if (s->block->init)
            collect_sites(f, s->block->init, (Stmts){0});
        collect_sites(f, s->block->body, (Stmts){0});
    }
}

/* Blocks of one name are NAME#1, NAME#2... */
static void number_namesakes(Filler *f)
{
    EACH (i, f->sites) {
        Site *site = &f->sites.items[i];
        int number = 0, count = 0;
        EACH (j, f->sites) {
            count += same_text(f->sites.items[j].block->name, site->block->name);
            number = j == i ? count : number;
        }
        if (count > 1)
            site->selector = arena_printf(f->arena, "%s#%d", site->block->name, number);
    }
}

static bool feeds(const Block *producer, const Block *consumer)
{
    EACH (i, producer->writes)
        if (regions_find(consumer->reads, producer->writes.items[i].buffer) >= 0)
            return true;
    return false;
}

typedef enum { ANY_OTHER, CONSUMER, PRODUCER } Relation;

static const Site *related_site(Filler *f, const Site *site, Relation relation)
{
    const int first = draw(&f->tape, f->sites.count);
    EACH (i, f->sites) {
        const Site *other = &f->sites.items[(first + i) % f->sites.count];
        if (other != site &&
            (relation == ANY_OTHER || (relation == CONSUMER ? feeds(site->block, other->block)
                                                            : feeds(other->block, site->block))))
            return other;
    }
    f->is_stuck = true;
    return f->site;
}

/* A number in [0, count), if there is one. */
static int pick(Filler *f, int count)
{
    f->is_stuck |= count <= 0;
    return count > 0 ? draw(&f->tape, count) : 0;
}

static void put_loop(Filler *f, const Site *site, int depth)
{
    f->depth = depth < 0 ? pick(f, site->loops.count) : depth;
    f->is_stuck |= f->depth >= site->loops.count;
    text_printf(&f->out, "\"%s.%d\"", site->selector, f->depth);
}

static int part_count(const Filler *f, int depth)
{
    return stmt_parts(f->arena, f->site->loops.items[depth]->loop.body).count;
}

static void put_shared_loop(Filler *f)
{
    int depth = 0;
    while (depth < f->site->loops.count && part_count(f, depth) < 2)
        depth++;
    put_loop(f, f->site, depth);
}

/* Stages mostly rise, and the order is mostly that of the text. */
static void put_pipeline(Filler *f, bool is_stages)
{
    const int count = f->is_stuck ? 0 : part_count(f, f->depth);
    const bool is_odd = one_in(&f->tape, 4);
    text_add_char(&f->out, '[');
    for (int i = 0, stage = 0; i < count; i++) {
        stage = is_odd ? draw(&f->tape, 3) : stage + (i > 0 && !one_in(&f->tape, 3));
        text_printf(&f->out, "%s%d", i ? ", " : "", is_stages ? stage : (i + is_odd) % count);
    }
    text_add_char(&f->out, ']');
}

static void put_order(Filler *f, int count, const char *prefix)
{
    const int rotation = pick(f, count);
    const bool is_reversed = one_in(&f->tape, 2);
    for (int i = 0; i < count; i++)
        text_printf(&f->out, "%s%s%d", i ? ", " : "", prefix,
                    ((is_reversed ? count - 1 - i : i) + rotation) % count);
}

/* Permutes, tiles, shifts, skews or fuses; the last form is not injective. */
static void put_index_map(Filler *f, int count)
{
    const int form = draw(&f->tape, 8), dim = pick(f, count), factor = 2 + draw(&f->tape, 3);
    text_add(&f->out, "\"lambda ");
    for (int i = 0; i < count; i++)
        text_printf(&f->out, "%sx%d", i ? ", " : "", i);
    text_add(&f->out, ": [");
    if (form <= 1)
        put_order(f, count, "x");
    for (int i = 0; i < count && form > 1; i++) {
        if (i != dim)
            text_printf(&f->out, "x%d, ", i);
        else if (form <= 3 || form == 7)
            text_printf(&f->out, "x%d // %d, ", i, factor);
        else if (form == 4)
            text_printf(&f->out, "(x%d + 1) %% %d, (x%d + 1) // %d, ", i, factor, i, factor);
        else
            text_printf(&f->out, "x%d * %d + x%d, ", i, form == 5 ? 1 : 2 * factor,
                        (i + 1) % count);
    }
    if (form == 2 || form == 3)
        text_printf(&f->out, "x%d %% %d", dim, factor);
    text_add(&f->out, "]\"");
}

/* The declared cell as it is, or wider, or narrower, along one dimension. */
static void put_region(Filler *f)
{
    const Block *block = f->site->block;
    const int rank = block->reads.count ? block->reads.items[0].ranges.count : 0;
    const int dim = pick(f, rank), before = draw(&f->tape, 2), after = draw(&f->tape, 3);
    f->is_stuck |= rank > block->axes.count;
    text_add(&f->out, "\"lambda ");
    EACH (i, block->axes)
        text_printf(&f->out, "%sx%d", i ? ", " : "", i);
    text_add(&f->out, ": [");
    for (int i = 0; i < rank; i++)
        text_printf(&f->out, "(x%d - %d, x%d + %d), ", i, i == dim ? before : 0, i,
                    1 + (i == dim ? after : 0));
    text_add(&f->out, "]\"");
}

/* One of intrinsics.c that has the outline of the block's store; it need not match in full. */
static void put_intrinsic(Filler *f)
{
    const Stmt *store = f->site->block->body;
    const Expr *value = store->kind == STMT_STORE ? store->store.value : NULL;
    const char *name = NULL;
    if (value && value->kind == EXPR_LOAD)
        name = "copy";
    else if (value && expr_is_op(value, OP_ADD) && !value->b->mentions)
        name = "increment";
    else if (value && expr_is_op(value, OP_ADD) && has_reduce_axis(f->site->block) &&
             value->b->kind == EXPR_LOAD)
        name = "sum";
    f->is_stuck |= !name;
    if (name)
        text_printf(&f->out, "%s_%s", name, DTYPE_NAME(value->dtype));
}

/* The loop of a consumer along which it reads several cells of the block's output. */
static void put_window_loop(Filler *f)
{
    const Site *consumer = related_site(f, f->site, CONSUMER);
    const Regions reads = consumer->block->reads;
    EACH (i, reads)
        EACH (dim, reads.items[i].ranges) {
            const Range range = reads.items[i].ranges.items[dim];
            if (regions_find(f->site->block->writes, reads.items[i].buffer) >= 0 &&
                range.extent->kind == EXPR_INT &&
                (range.extent->value > 1 || expr_is_op(range.min, OP_ADD))) {
                put_loop(f, consumer, dim);
                return;
            }
        }
    f->is_stuck = true;
}

static bool is_multiple(const Expr *extent, int factor)
{
    return extent->kind == EXPR_INT && extent->value % factor == 0;
}

static void put_field(Filler *f, char letter)
{
    const Block *block = f->site->block;
    const int rank = block->writes.count ? block->writes.items[0].ranges.count : 0;
    switch (letter) {
    case 'b':
        text_printf(&f->out, "\"%s\"", f->site->selector);
        break;
    case 'c':
    case 'd':
        f->consumer = related_site(f, letter == 'c' ? f->site : f->consumer, CONSUMER);
        text_printf(&f->out, "\"%s\"", f->consumer->selector);
        break;
    case '0':
        put_loop(f, f->site, 0);
        break;
    case '4':
        put_loop(f, f->site, f->site->loops.count - 1);
        f->is_stuck = f->is_stuck || !is_multiple(LAST(f->site->loops)->loop.extent, 4);
        break;
    case 'T':
        f->is_stuck |=
            !block->writes.count || func_has_param(f->func, block->writes.items[0].buffer);
        break;
    case 'u': {
        const int read =
            block->writes.count ? regions_find(block->reads, block->writes.items[0].buffer) : -1;
        f->is_stuck |= read < 0;
        text_add_int(&f->out, read);
        break;
    }
    case 'm':
        put_shared_loop(f);
        break;
    case 'q':
    case 'Q':
        put_pipeline(f, letter == 'q');
        break;
    case 'g':
        text_add_int(&f->out, f->factor);
        break;
    case 'l':
    case 'n':
        put_loop(f, f->site, letter == 'l' ? -1 : f->depth + 1);
        break;
    case 's':
        put_loop(f, f->site, f->depth);
        break;
    case 'L':
        put_loop(f, f->site, f->site->loops.count - 1);
        break;
    case 'k':
        f->is_stuck |= !block->init;
        break;
    case 'C':
    case 'P':
        put_loop(f, related_site(f, f->site, letter == 'C' ? CONSUMER : PRODUCER), -1);
        break;
    case 'x':
    case 'y':
        put_loop(f, related_site(f, f->site, ANY_OTHER), letter == 'x' ? -1 : f->depth);
        break;
    case 'r':
    case 'a':
        text_add_int(&f->out, pick(f, letter == 'r' ? block->reads.count : rank));
        break;
    case 'R': {
        const int read = pick(f, block->reads.count);
        text_printf(&f->out, "\"%s\"", f->is_stuck ? "" : block->reads.items[read].buffer->name);
        break;
    }
    case 'i':
    case 'I':
        put_index_map(f, letter == 'i' ? rank : block->axes.count);
        break;
    case 'o':
    case 'O':
        text_add_char(&f->out, '[');
        put_order(f, letter == 'o' ? rank : block->axes.count, "");
        text_add_char(&f->out, ']');
        break;
    case 'w':
        put_region(f);
        break;
    case 't':
        put_intrinsic(f);
        break;
    case 'W':
        put_window_loop(f);
        break;
    case 'z':
        f->is_stuck |= block->body->kind != STMT_STORE ||
                       !expr_is_call(block->body->store.value, BUILTIN_IF_THEN_ELSE);
        break;
    case 'p':
        text_add_char(&f->out, '[');
        EACH (i, block->axes)
            text_printf(&f->out, "%s%d", i ? ", " : "", 1 + draw(&f->tape, 4));
        text_add_char(&f->out, ']');
        break;
    default:
        f->factor = (const int[]){2, 3, 4, 2, 1, 5}[draw(&f->tape, 6)];
        text_add_int(&f->out, f->factor);
    }
}

/* Fills in the text up to its end, or to the end of the choice that it is; choices do not nest. */
static void fill(Filler *f, const char *text, bool is_choice)
{
    for (; *text && !(is_choice && strchr("|)", *text)); text++) {
        if (*text != '%') {
            text_add_char(&f->out, *text);
        } else if (*++text != '(') {
            put_field(f, *text);
        } else {
            const char *choice = text, *end = strchr(text, ')');
            int count = 1;
            for (; text < end; text++)
                count += *text == '|';
            for (int skipped = draw(&f->tape, count); skipped > 0; skipped--)
                choice = strchr(choice + 1, '|');
            fill(f, choice + 1, true);
        }
    }
}

RandomStep fill_template(Arena *arena, const Func *func, Tape tape, const char *template,
                         const char *preferred)
{
    Filler f = {.arena = arena, .func = func, .tape = tape, .out = {.arena = arena}};
    collect_sites(&f, func->body->kind == STMT_BLOCK ? stmt_body(func->body) : func->body,
                  (Stmts){0});
    number_namesakes(&f);
    int first = pick(&f, f.sites.count);
    EACH (i, f.sites)
        if (preferred && same_text(f.sites.items[i].selector, preferred))
            first = i;
    /* Not every block has what the step needs. */
    tape = f.tape;
    EACH (i, f.sites) {
        f.site = &f.sites.items[(first + i) % f.sites.count];
        f.tape = tape;
        f.out.length = 0;
        f.is_stuck = false;
        fill(&f, template, false);
        if (!f.is_stuck)
            return (RandomStep){.text = text_string(&f.out), .block = f.site->selector};
    }
    return (RandomStep){0};
}
