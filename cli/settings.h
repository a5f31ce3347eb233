/* The options that several commands turn into objects of the libraries. Each function is false
 * after adding a diagnostic. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "cli/cli.h"
#include "parser/module/print.h"
#include "passes/pipeline/pipeline.h"

bool intrinsics_load(Cli *cli, const struct Intrinsics **own); /* NULL without --intrinsics */
bool target_load(Cli *cli, const Target **target);             /* NULL without -t */
bool rules_load(Cli *cli, RuleList *rules);
/* From `paths`, and then from -r and -e in their order. */
bool plan_load(Cli *cli, Strings paths, const Plan **plan);

/* All of `apply`'s settings but the module. */
bool pipeline_load(Cli *cli, Pipeline *pipeline, bool defaults_to_native);
bool pipeline_set_module(Cli *cli, Pipeline *pipeline, const Module *module);

Dialect dialect_chosen(const Cli *cli, Dialect fallback);
TraceForm trace_form(const Cli *cli);

ReprintContext reprint_context(Cli *cli);

#endif
