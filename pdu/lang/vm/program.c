#include "pdu/lang/vm/program.h"

struct program_size program_size(const struct program *program)
{
    return (struct program_size){ program->global_names.count, program->procedures.count,
                                  program->rules.count };
}

void program_cut(struct program *program, struct program_size size)
{
    while (program->global_names.count > size.globals) {
        free(program->global_names.items[--program->global_names.count]);
        value_release(program->globals.items[--program->globals.count]);
    }
    while (program->procedures.count > size.procedures)
        free(program->procedures.items[--program->procedures.count].name);
    program->rules.count = size.rules;
}

void program_free(struct program *program)
{
    program_cut(program, (struct program_size){ 0 });
    for (size_t i = 0; i < program->scripts.count; i++)
        script_free(program->scripts.items[i]);
    for (size_t i = 0; i < program->constants.count; i++)
        value_release(program->constants.items[i]);
    for (size_t i = 0; i < program->routines.count; i++) {
        free(program->routines.items[i]->steps.items);
        free(program->routines.items[i]->places.items);
        free(program->routines.items[i]);
    }
    free(program->scripts.items);
    free(program->global_names.items);
    free(program->globals.items);
    free(program->constants.items);
    free(program->procedures.items);
    free(program->rules.items);
    free(program->routines.items);
    *program = (struct program){ 0 };
}
