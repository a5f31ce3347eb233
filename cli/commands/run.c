/* tirsched run: builds one function, calls it once, and writes the buffers that it wrote. */
#include "cli/native/worker.h"

static Kernel *only_chosen(Cli *cli, Kernels kernels)
{
    Kernels chosen = {0};
    EACH (i, kernels)
        if (kernels.items[i]->is_chosen)
            PUSH(cli->arena, chosen, kernels.items[i]);
    if (chosen.count == 1)
        return chosen.items[0];
    EACH (i, chosen)
        if (same_text(chosen.items[i]->emitted.name, "main") && !GIVEN(cli, FUNCTION))
            return chosen.items[i];
    cli_error(cli, chosen.count ? "usage" : "no-function",
              "run calls one function, but there are %d; choose one with -f", chosen.count);
    return NULL;
}

static int buffer_named(const Func *func, const char *name)
{
    EACH (i, func->params)
        if (func->params.items[i].buffer && same_text(func->params.items[i].buffer->name, name))
            return i;
    return -1;
}

static bool read_inputs(Cli *cli, const Func *func, Arrays *inputs)
{
    const Strings texts = option_texts(cli->arena, &cli->options, OPT_INPUT);
    Strings names = {0};
    EACH (i, func->params)
        if (func->params.items[i].buffer)
            PUSH(cli->arena, names, func->params.items[i].buffer->name);
    EACH (i, texts) {
        const char *equals = strchr(texts.items[i], '=');
        const char *name = arena_strndup(cli->arena, texts.items[i], strcspn(texts.items[i], "="));
        Array array;
        if (!equals)
            cli_error(cli, "usage", "--input takes NAME=FILE.npy, not '%s'", name);
        else if (buffer_named(func, name) < 0)
            cli_error(cli, "usage", "--input: %s has no buffer named '%s'%s", func->name, name,
                      text_suggestion(cli->arena, name, names));
        if (diags_have_error(&cli->diags) || !npy_read(cli, equals + 1, &array))
            return false;
        array.name = name;
        PUSH(cli->arena, *inputs, array);
    }
    return true;
}

static bool take_inputs(Cli *cli, const Func *func, Arrays inputs, Arrays arguments)
{
    EACH (i, inputs) {
        const Array *input = &inputs.items[i];
        Array *argument = &arguments.items[buffer_named(func, input->name)], wanted = *argument;
        wanted.dtype = npy_type(wanted.dtype);
        const char *given = array_type_text(cli->arena, input),
                   *expected = array_type_text(cli->arena, &wanted);
        if (!same_text(given, expected)) {
            cli_error(cli, "usage", "--input: %s must be %s, but its file holds %s", input->name,
                      expected, given);
            return false;
        }
        argument->data = arena_alloc(cli->arena, argument->size + 1);
        array_copy(argument, input);
    }
    return true;
}

static bool prepare_arguments(Cli *cli, Kernel *kernel, Arrays *arguments)
{
    const Func *func = kernel->scheduled;
    Arrays inputs = {0};
    Bindings bindings;
    if (!bindings_check(cli, (Kernels){&kernel, 1, 0}) || !bindings_read(cli, func, &bindings) ||
        !read_inputs(cli, func, &inputs))
        return false;
    bindings_solve(kernel, &bindings, inputs);
    if (!bindings_finish(cli, kernel, &bindings) ||
        !arguments_describe(cli, kernel, &bindings, arguments) ||
        !take_inputs(cli, func, inputs, *arguments))
        return false;
    const Inputs seeded = {(uint64_t)option_number(&cli->options, OPT_SEED, 0), DATA_SPREAD,
                           bindings.values,
                           .spans = NEW_ARRAY(cli->arena, IntSpan, func->params.count + 1)};
    arguments_fill(cli->arena, kernel, *arguments, &seeded, true);
    return true;
}

static bool build_and_call(Cli *cli, Kernels kernels, Arrays arguments, Arrays *outputs)
{
    Workshop shop;
    if (!workshop_open(cli, &shop))
        return false;
    Worker *worker = worker_new(&shop, kernels, kernels.items[0]->emitted.name);
    const Attempt call = workers_build(&shop, (Workers){&worker, 1, 0})
                             ? worker_run(worker, cli->arena, arguments, shop.timeout, outputs)
                             : (Attempt){.ending = CALL_NOT_MADE};
    if (call.ending)
        worker_report(worker, call);
    worker_stop(worker);
    workshop_close(&shop);
    return !call.ending;
}

Status command_run(Cli *cli)
{
    const char *folder = option_text(&cli->options, OPT_OUTPUT);
    if (!folder)
        return cli_error(cli, "usage", "run needs -o with a folder for the outputs");
    Pipeline pipeline;
    Kernels kernels;
    if (!language_is_buildable(cli) || !pipeline_load(cli, &pipeline, true) ||
        !pipeline_set_module(cli, &pipeline, module_load(cli, input_path(cli))) ||
        !kernels_schedule(cli, &pipeline, &kernels))
        return status_of_diags(cli);
    Kernel *kernel = only_chosen(cli, kernels);
    if (!kernel)
        return STATUS_BAD_INPUT;
    kernels = kernel_with_callees(cli->arena, kernels, kernel);
    Arrays arguments, outputs;
    if (!kernels_translate(cli, kernels) || status_of_diags(cli) ||
        !prepare_arguments(cli, kernel, &arguments) ||
        !build_and_call(cli, kernels, arguments, &outputs) || !directory_make(cli, folder))
        return status_of_diags(cli);
    EACH (i, outputs) {
        const Text bytes = npy_bytes(cli->arena, &outputs.items[i]);
        output_add(cli,
                   arena_printf(cli->arena, "%s/%s.npy", folder,
                                file_stem(cli->arena, outputs.items[i].name)),
                   &bytes, SYNTAX_PLAIN);
    }
    return STATUS_OK;
}
