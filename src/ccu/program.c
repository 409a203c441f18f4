#include "ccu/program.h"

#include <stdlib.h>

void tutti_ccu_program_free(tutti_ccu_program *program)
{
    for (size_t i = 0; i < program->groups.count; i++)
        free(program->groups.at[i].loops.at);
    free(program->instructions.at);
    free(program->inputs.at);
    free(program->sources.at);
    free(program->groups.at);
    free(program->shares.at);
    free(program->remarks.at);
    *program = (tutti_ccu_program){0};
}
