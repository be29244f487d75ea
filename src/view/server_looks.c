#include "view/server_looks.h"

#include <string.h>

static bool same_fields(const tela_look *a, const tela_look *b)
{
    for (int i = 0; i < a->layer_count; i++)
        if (a->layers[i].shown != b->layers[i].shown) return false;
    return true;
}

static bool same_place(const tela_look *a, const tela_look *b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a->camera.target[axis] != b->camera.target[axis] ||
            a->camera.forward[axis] != b->camera.forward[axis])
            return false;
    return a->camera.span == b->camera.span && memcmp(&a->cut, &b->cut, sizeof a->cut) == 0 &&
           a->slice_axis == b->slice_axis && (a->slice_axis < 0 || a->slice_at == b->slice_at);
}

/* A draft is a step on the way to the next look of the same fields. */
static int place_for(const tela_recent_looks *looks, const tela_look *look)
{
    int draft = -1;
    int similar = -1;
    for (int i = looks->count - 1; i >= 0; i--) {
        if (!same_fields(&looks->recent[i].look, look)) continue;
        if (same_place(&looks->recent[i].look, look)) return i;
        if (looks->recent[i].draft) draft = i;
        similar = i;
    }
    if (draft >= 0) return draft;
    if (looks->count < TELA_MOST_LOOKS) return looks->count;
    return similar >= 0 ? similar : TELA_MOST_LOOKS - 1;
}

void tela_recent_looks_add(tela_recent_looks *looks, const tela_look *look, bool draft,
                           double now_s)
{
    (void)pthread_mutex_lock(&looks->lock);
    while (looks->count > 0 && now_s - looks->recent[looks->count - 1].asked_s > TELA_LOOK_LASTS_S)
        looks->count--;
    const int place = place_for(looks, look);
    if (place == looks->count) looks->count++;
    memmove(looks->recent + 1, looks->recent, (size_t)place * sizeof *looks->recent);
    looks->recent[0] = (struct tela_recent_look){*look, draft, now_s};
    looks->heard_s = now_s;
    (void)pthread_mutex_unlock(&looks->lock);
}

bool tela_recent_looks_keep(tela_recent_looks *looks, double now_s)
{
    (void)pthread_mutex_lock(&looks->lock);
    const bool revived = looks->count > 0 && now_s - looks->heard_s > TELA_LOOK_LASTS_S;
    looks->heard_s = now_s;
    (void)pthread_mutex_unlock(&looks->lock);
    return revived;
}

int tela_recent_looks_list(tela_recent_looks *looks, double now_s, tela_look list[TELA_MOST_LOOKS])
{
    (void)pthread_mutex_lock(&looks->lock);
    const int count = now_s - looks->heard_s > TELA_LOOK_LASTS_S ? 0 : looks->count;
    for (int i = 0; i < count; i++) list[i] = looks->recent[i].look;
    (void)pthread_mutex_unlock(&looks->lock);
    return count;
}
