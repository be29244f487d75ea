/* A text file that cmake/Embed.cmake has built in. An array of them ends with a NULL name. */
#ifndef TELA_CORE_EMBEDDED_H
#define TELA_CORE_EMBEDDED_H

typedef struct {
    const char *name, *text;
} tela_embedded;

#endif
