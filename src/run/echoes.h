/* Keeps a scenario that is set up more than once from giving the same warnings each time. */
#ifndef TELA_RUN_ECHOES_H
#define TELA_RUN_ECHOES_H

#include "core/text.h"

/* Start from {&options}, and free `heard`. */
typedef struct {
    const tela_options *listener;
    enum { TELA_PASS_ALL, TELA_PASS_NEW, TELA_PASS_NONE } passes;
    tela_text heard;
    char prefix[48]; /* for those that pass */
} tela_echoes;

/* The listener's options, with their warnings going through `echoes`. */
tela_options tela_echoes_options(tela_echoes *echoes);

#endif
