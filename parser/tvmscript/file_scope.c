/* What an item is, going by its first word. */
#include "parser/tvmscript/file_scope.h"

#include "parser/lines.h"

bool item_is_definition(const ModuleItem *item)
{
    const Span code = span_skip_blanks(item->span);
    return span_starts_with(code, "@") || span_starts_with_word(code, "def") ||
           span_starts_with_word(code, "class");
}

bool item_is_relax(const ModuleItem *item)
{
    return span_starts_with(span_skip_blanks(item->span), "@R.");
}
