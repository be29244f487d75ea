/* A state's hash is the sum of its records' hashes, so it knows nothing of their order or layout.
 */
#ifndef TELA_CORE_HASH_H
#define TELA_CORE_HASH_H

#include "core/rule.h"

/* Folds `value` into the hash of a record so far. The mixer is Stafford's variant 13. */
TELA_RULE uint64_t tela_hash(uint64_t so_far, uint64_t value)
{
    uint64_t x = (so_far + 1) * 0x9E3779B97F4A7C15U + value;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

#endif
