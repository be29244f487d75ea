/* What to say about text that is not YAML. libyaml names the rule that broke, rarely the slip. */
#ifndef TELA_SCENARIO_SYNTAX_H
#define TELA_SCENARIO_SYNTAX_H

#include <yaml.h>

#include "scenario/message.h"

/* Where a line of a document is, counting from 0. It has a number only if `start` has one. */
static inline tela_origin tela_origin_of_line(tela_origin start, size_t line)
{
    return (tela_origin){start.source, start.line > 0 ? start.line + (int)line : 0, start.name};
}

/* Words the reason that `parser` stopped in `text`. */
void tela_syntax_explain(const yaml_parser_t *parser, const char *text, tela_origin start,
                         tela_error *error);

#endif
