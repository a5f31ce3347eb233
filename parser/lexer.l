/* Python's tokens. layout.c turns line breaks and indentation into NEWLINE, INDENT and DEDENT. */
%top{
#include "parser/grammar.h"
}
%{
#include <string.h>

#define YY_DECL int scan_token(yyscan_t yyscanner)
#define YY_USER_ACTION                                                                             \
    yyextra->token.offset = (uint32_t)(yytext - yyextra->copy) + yyextra->text.offset;             \
    yyextra->token.end = yyextra->token.offset + (uint32_t)yyleng;
#define LEAF(kind, node) return yyextra->leaf = (node), kind
#define FAIL(...) parse_fail(yyextra, "syntax", yyextra->token, __VA_ARGS__)
%}

%option reentrant prefix="python_" extra-type="Parser *"
%option 8bit full ecs never-interactive nodefault warn
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

/* In a kernel, T.int64(1) is one token: in a dump, it would be a quarter of them all. */
%s KERNEL

DIGITS   [0-9]+(_[0-9]+)*
EXPONENT [eE][+-]?{DIGITS}
LETTER   [A-Za-z_\x80-\xff]
ESCAPE   \\[^\0]
PREFIX   ([uU]|[fFbB]?[rR]?|[rR][fFbB])
IN_SINGLE [^'\\\0]|{ESCAPE}
IN_DOUBLE [^"\\\0]|{ESCAPE}

%%

[ \t\f\r]+ |
\\\r?\n    ;
#[^\n\0]*  layout_note_comment(yyextra);
\n[ ]*     return NEWLINE;
", "       yyextra->token.end--; return ',';

<KERNEL>"T.int64("(0|[1-9][0-9]{0,17})")" LEAF(CONSTANT, leaf_int64(yyextra, yytext + 8));

"and"      return AND;
"as"       return AS;
"assert"   return ASSERT;
"break"    return BREAK;
"continue" return CONTINUE;
"def"      return DEF;
"elif"     return ELIF;
"else"     return ELSE;
"for"      return FOR;
"from"     return FROM;
"import"   return IMPORT;
"if"       return IF;
"in"       return IN;
"is"       return IS;
"is"[ \t\n]+"not"/[^A-Za-z_0-9\x80-\xff] return IS_NOT;
"lambda"   return LAMBDA;
"not"      return NOT;
"or"       return OR;
"pass"     return PASS;
"return"   return RETURN;
"while"    return WHILE;
"with"     return WITH;
"True"     LEAF(CONSTANT, leaf_constant(yyextra, NODE_BOOL, 1));
"False"    LEAF(CONSTANT, leaf_constant(yyextra, NODE_BOOL, 0));
"None"     LEAF(CONSTANT, leaf_constant(yyextra, NODE_NONE, 0));
"..."      LEAF(ELLIPSIS, leaf_constant(yyextra, NODE_ELLIPSIS, 0));
"class"    return CLASS;
"del"      return DEL;
"except"   return EXCEPT;
"finally"  return FINALLY;
"global"   return GLOBAL;
"nonlocal" return NONLOCAL;
"raise"    return RAISE;
"try"      return TRY;
"yield"    return YIELD;

[A-Za-z_][A-Za-z_0-9]*    LEAF(NAME, leaf_name(yyextra, yytext, (size_t)yyleng));
{LETTER}({LETTER}|[0-9])* {
    reject_lookalikes(yyextra, yytext);
    LEAF(NAME, leaf_name(yyextra, yytext, (size_t)yyleng));
}

{DIGITS}              LEAF(CONSTANT, leaf_integer(yyextra, yytext, 10));
0[xX](_?[0-9a-fA-F])+ LEAF(CONSTANT, leaf_integer(yyextra, yytext + 2, 16));
0[oO](_?[0-7])+       LEAF(CONSTANT, leaf_integer(yyextra, yytext + 2, 8));
0[bB](_?[01])+        LEAF(CONSTANT, leaf_integer(yyextra, yytext + 2, 2));
({DIGITS}\.{DIGITS}?|\.{DIGITS}){EXPONENT}? |
{DIGITS}{EXPONENT}    LEAF(CONSTANT, leaf_float(yyextra, yytext));
({DIGITS}|{DIGITS}\.{DIGITS}?)[jJ] LEAF(CONSTANT, leaf_opaque(yyextra, "a complex number"));

{PREFIX}'([^'\\\n\0]|{ESCAPE})*'       |
{PREFIX}\"([^"\\\n\0]|{ESCAPE})*\"     |
{PREFIX}'''('{0,2}({IN_SINGLE}))*'''   |
{PREFIX}\"\"\"(\"{0,2}({IN_DOUBLE}))*\"\"\" LEAF(STRING, leaf_string(yyextra, yytext, (size_t)yyleng));
{PREFIX}('|\"|'''|\"\"\")              FAIL("this string is never closed");

[(\[{] layout_open_bracket(yyextra); return yytext[0];
[)\]}] layout_close_bracket(yyextra, yytext[0]); return yytext[0];
[-+*/%&|^~<>=.,:;@] return yytext[0];
"//" return FLOORDIV;
"**" return POWER;
"<<" return SHL;
">>" return SHR;
"==" return EQ;
"!=" return NE;
"<=" return LE;
">=" return GE;
"->" return ARROW;
":=" return WALRUS;
([-+*/%&|^@]|"//"|"**"|"<<"|">>")= return UPDATE;

"&&"  FAIL("write 'and' for '&&'");
"||"  FAIL("write 'or' for '||'");
\x1b  FAIL(COLOUR_CODES);
[!-~] FAIL("unexpected character '%c'", yytext[0]);
.     FAIL("unexpected control character 0x%02x", (unsigned char)yytext[0]);

%%

void *yyalloc(yy_size_t size, yyscan_t scanner)
{
    return arena_alloc_raw(yyget_extra(scanner)->arena, size);
}

/* A buffer that holds the whole input never grows. */
void *yyrealloc(void *memory, yy_size_t size, yyscan_t scanner)
{
    (void)memory, (void)size, (void)scanner;
    abort();
}

void yyfree(void *memory, yyscan_t scanner)
{
    (void)memory, (void)scanner;
}

void scan_begin(Parser *p)
{
    yylex_init_extra(p, &p->scanner);
    const size_t length = p->text.length;
    p->copy = arena_alloc_raw(p->arena, length + 2);
    memcpy(p->copy, p->text.source->text + p->text.offset, length);
    p->copy[length] = p->copy[length + 1] = YY_END_OF_BUFFER_CHAR;
    yy_scan_buffer(p->copy, length + 2, p->scanner);
    struct yyguts_t *yyg = p->scanner;
    BEGIN(p->is_kernel ? KERNEL : INITIAL);
}
