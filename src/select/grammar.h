/* grammar.h - the two grammars of an algConfig.
 *
 *     config := levels | op "=" levels ("/" op "=" levels)* | rule ((";" | ",") rule)*
 *     levels := "levelN" ":" slot (";" "levelN" ":" slot)*
 *     rule   := [op ":"] (unit | "not" "(" unit ")")
 *     unit   := name | manner "{" [item ("," item)*] "}"
 *     item   := ["levelN" "="] (slot | "not" "(" slot ")")
 *     slot   := family | "NA"
 */
#ifndef TUTTI_SELECT_GRAMMAR_H
#define TUTTI_SELECT_GRAMMAR_H

#include "select/algconfig.h"

/* Appends the rules in the config's text, the weakest first, filled in as far as `meant`. */
tutti_status tutti_grammar_read(const tutti_registry *registry, tutti_algconfig *config);

#endif
