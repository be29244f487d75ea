#include "view/server_painter.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct job {
    tela_painting *painting;
    void *context;
    tela_error *error;
    tela_status status;
    bool done;
    struct job *next;
} job;

struct tela_painter {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    job *first;
    bool stopped;
};

static tela_status turned_away(tela_error *error)
{
    return tela_fail(error, TELA_STOPPED, "the viewer is closing");
}

static void *paint(void *context)
{
    tela_painter *painter = context;
    (void)pthread_mutex_lock(&painter->lock);
    while (painter->first || !painter->stopped) {
        job *next = painter->first;
        if (!next) {
            (void)pthread_cond_wait(&painter->changed, &painter->lock);
            continue;
        }
        const bool stopped = painter->stopped;
        (void)pthread_mutex_unlock(&painter->lock);
        next->status =
            stopped ? turned_away(next->error) : next->painting(next->context, next->error);
        (void)pthread_mutex_lock(&painter->lock);
        painter->first = next->next;
        next->done = true;
        (void)pthread_cond_broadcast(&painter->changed);
    }
    (void)pthread_mutex_unlock(&painter->lock);
    return NULL;
}

tela_status tela_painter_create(tela_painter **painter, tela_error *error)
{
    *painter = NULL;
    tela_painter *made = malloc(sizeof *made);
    if (!made) return tela_out_of_memory(error, "the viewer");
    *made = (tela_painter){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    const int failure = pthread_create(&made->thread, NULL, paint, made);
    if (failure) {
        free(made);
        return tela_fail(error, TELA_NO_MEMORY, "cannot start the viewer's thread: %s",
                         strerror(failure));
    }
    *painter = made;
    return TELA_OK;
}

tela_status tela_painter_call(tela_painter *painter, tela_painting *painting, void *context,
                              tela_error *error)
{
    job own = {.painting = painting, .context = context, .error = error};
    (void)pthread_mutex_lock(&painter->lock);
    if (painter->stopped) {
        own.status = turned_away(error);
    } else {
        job **last = &painter->first;
        while (*last) last = &(*last)->next;
        *last = &own;
        (void)pthread_cond_broadcast(&painter->changed);
        while (!own.done) (void)pthread_cond_wait(&painter->changed, &painter->lock);
    }
    (void)pthread_mutex_unlock(&painter->lock);
    return own.status;
}

void tela_painter_stop(tela_painter *painter)
{
    if (!painter) return;
    (void)pthread_mutex_lock(&painter->lock);
    painter->stopped = true;
    (void)pthread_cond_broadcast(&painter->changed);
    (void)pthread_mutex_unlock(&painter->lock);
}

void tela_painter_destroy(tela_painter *painter)
{
    if (!painter) return;
    tela_painter_stop(painter);
    (void)pthread_join(painter->thread, NULL);
    (void)pthread_cond_destroy(&painter->changed);
    (void)pthread_mutex_destroy(&painter->lock);
    free(painter);
}
