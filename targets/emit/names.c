/* The kernel's names as C identifiers: none is a keyword, a macro or a helper, and none hides
 * another. */
#include "targets/emit/printer.h"

#include <ctype.h>

/* Of C and C++, and the macros of the headers that the file includes. */
static const char reserved[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
    "concept"
    " const const_cast consteval constexpr constinit continue decltype default delete do double"
    " dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires restrict return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename"
    " typeof typeof_unqual union unsigned using virtual void volatile while xor xor_eq"
    " NULL offsetof unreachable linux unix i386 sun mips"
    " OMP FREED Room Bytes Memo Cache ";

/* Of CUDA and OpenCL C, and of the headers that come with them. */
static const char reserved_by_devices[] =
    " kernel global local constant generic pipe read_only write_only read_write uniform half quad"
    " uchar ushort uint ulong complex imaginary vec_step barrier rint clz threadIdx blockIdx "
    "blockDim"
    " gridDim warpSize dim3 wmma nvcuda std memcpy errno stdin stdout stderr math_errhandling"
    " Grid Argument Program Built Lanes Temporary ";
static const char device_prefixes[][sizeof "convert_"] = {
    "cl_", "cuda", "get_", "vload", "vstore", "as_", "atom", "convert_", "M_", "CL_", "CLK_"};

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool is_c_identifier(const char *text)
{
    for (const char *c = text; *c; c++)
        if (!is_word_char(*c))
            return false;
    return !isdigit((unsigned char)*text);
}

/* Vector types, and helpers, end in a type: f32x8, max_i64. */
static bool ends_in_type(const char *name)
{
    const char *last = strrchr(name, '_'), *word = last ? last + 1 : name;
    const size_t letters = strcspn(word, "0123456789x");
    const char *rest = word + letters + strspn(word + letters, "0123456789");
    if (!lists_prefix(" f bf i u bool ", word, letters))
        return false;
    return *rest
               ? *rest == 'x' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]
               : last && (lists_word(" 8 16 32 64 ", word + letters) || letters == strlen("bool"));
}

static bool is_reserved(const char *name)
{
    const char *last = strrchr(name, '_');
    return lists_word(reserved, name) || ends_in_type(name) ||
           (last && lists_word(" _t _MAX _MIN _WIDTH ", last)) ||
           (last && same_text(last, "_C") && strstr(name, "INT"));
}

const char *c_identifier(Arena *arena, const char *wish, bool has_prefix)
{
    Text text = {.arena = arena};
    const size_t start = strcspn(wish, "_");
    if (!has_prefix && (!isalpha((unsigned char)*wish) ||
                        (wish[start] && lists_prefix(" omp tirsched TIR ", wish, start))))
        text_add(&text, "v");
    for (const char *c = wish; *c; c++)
        if (((unsigned char)*c & 0xc0) != 0x80) /* one for each character of UTF-8 */
            text_add_char(&text, (char)(is_word_char(*c) ? *c : '_'));
    if (!has_prefix && is_reserved(text_string(&text)))
        text_add_char(&text, '_');
    return text_string(&text);
}

static bool is_mathematics(const char *name)
{
    for (Builtin builtin = BUILTIN_EXP; builtin <= BUILTIN_FMA; builtin++) {
        const char *rest =
            starts_with(name, builtins[builtin].name) ? name + strlen(builtins[builtin].name) : "-";
        if (!*rest || same_text(rest, "f"))
            return true;
    }
    return false;
}

/* Their headers have hundreds of macros, so no long name in capitals is safe. */
static bool is_reserved_by_devices(const char *name)
{
    const size_t length = strlen(name), letters = strcspn(name, "0123456789");
    bool is_capitals = length > 2;
    for (const char *c = name; *c; c++)
        is_capitals &= !islower((unsigned char)*c);
    for (int i = 0; i < COUNT_OF(device_prefixes); i++)
        if (starts_with(name, device_prefixes[i]))
            return true;
    return is_capitals || lists_word(reserved_by_devices, name) || is_mathematics(name) ||
           (letters < length &&
            lists_prefix(" bool char uchar short ushort int uint long ulong half float double ",
                         name, letters));
}

static bool is_taken(const CPrinter *p, const char *text)
{
    const Name *other = map_get_text(&p->by_text, text);
    return other && other->is_live;
}

Name *declare_name(CPrinter *p, const void *key, const char *wish)
{
    Name *name = NEW(p->arena, Name);
    const char *stem = c_identifier(p->arena, wish, false);
    if (p->unit->emitted->language != LANG_C && is_reserved_by_devices(stem))
        stem = text_concat(p->arena, stem, "_");
    name->text = stem;
    Name *first = map_get_text(&p->by_text, stem);
    while (is_taken(p, name->text))
        name->text = arena_printf(p->arena, "%s_%d", stem, ++first->next_suffix);
    name->is_live = true;
    name->is_used = !key;
    name->loop_depth = p->loop_depth;
    map_put_text(p->arena, &p->by_text, name->text, name);
    if (key)
        map_put(p->arena, &p->by_key, key, name);
    PUSH(p->arena, p->live, name);
    return name;
}

Name *name_of(CPrinter *p, const void *key)
{
    return map_get(&p->by_key, key);
}

const char *use_name(CPrinter *p, const void *key)
{
    Name *name = name_of(p, key);
    if (!name || !name->is_live) {
        c_refuse(p, "this uses a variable that nothing defines");
        return "";
    }
    name->is_used = true;
    return name->text;
}

void release_names(CPrinter *p, int count)
{
    for (int i = count; i < p->live.count; i++)
        p->live.items[i]->is_live = false;
    TRUNCATE(p->live, count);
}

void put_unused_names(CPrinter *p, int first)
{
    for (int i = first; i < p->live.count; i++)
        if (!p->live.items[i]->is_used)
            put_line(p, "(void)%s;", p->live.items[i]->text);
}
