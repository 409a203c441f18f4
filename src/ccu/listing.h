/* listing.h - CCU programs, as people read them. */
#ifndef TUTTI_CCU_LISTING_H
#define TUTTI_CCU_LISTING_H

#include "ccu/program.h"

typedef struct tutti_ccu_line {
    char text[320];
} tutti_ccu_line;

/* "v3 = v1 + 8", "wait for channel 2 notify 0 mask 0x1". */
tutti_ccu_line tutti_ccu_instruction_in_words(const tutti_ccu_program *program, tutti_ccu_label at);

/* All of it, a numbered line for each instruction. The caller frees the text. NULL, with a message,
 * if memory ran out. */
char *tutti_ccu_program_in_words(const tutti_ccu_program *program);

#endif
