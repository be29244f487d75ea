#include "models/results.h"

#include <math.h>

tela_status tela_results_add(json_t *results, const tela_result *numbers, int count,
                             tela_error *error)
{
    for (int i = 0; i < count; i++) {
        const tela_result number = numbers[i];
        json_t *value = !isfinite(number.value) ? json_null()
                        : number.whole          ? json_integer((json_int_t)number.value)
                                                : json_real(number.value);
        if (json_object_set_new(results, number.key, value) != 0)
            return tela_out_of_memory(error, "the results");
    }
    return TELA_OK;
}
