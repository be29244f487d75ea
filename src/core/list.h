/* An array on the host that grows at its end. Start from {0}, and free `at`. */
#ifndef TELA_CORE_LIST_H
#define TELA_CORE_LIST_H

#include "core/status.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
#define TELA_LIST(type)          \
    struct {                     \
        type *at;                \
        int64_t count, capacity; \
    }

/* Has a status as its value. `what` names the list in a message. */
#define TELA_APPEND(list, item, what, error)                                    \
    (tela_list_make_room((void *)&(list)->at, (list)->count, &(list)->capacity, \
                         sizeof *(list)->at)                                    \
         ? ((list)->at[(list)->count++] = (item), TELA_OK)                      \
         : tela_out_of_memory((error), (what)))

/* The same. New items are not set. */
#define TELA_RESIZE(list, size, what, error)                                                   \
    (tela_list_make_room((void *)&(list)->at, (size)-1, &(list)->capacity, sizeof *(list)->at) \
         ? ((list)->count = (size), TELA_OK)                                                   \
         : tela_out_of_memory((error), (what)))
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

/* For one more item. `array` is the address of the pointer. */
bool tela_list_make_room(void *array, int64_t count, int64_t *capacity, size_t item_bytes);

#endif
