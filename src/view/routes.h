/* What each route of docs/view-api.md answers, once the guard has let a request in. */
#ifndef TELA_VIEW_ROUTES_H
#define TELA_VIEW_ROUTES_H

#include "view/server_looks.h"
#include "view/server_painter.h"

/* What the routes share. */
typedef struct {
    tela_viewer_options options;
    const char *token;
    tela_recent_looks looks;
    tela_painter *painter;
    double pixel_s; /* how long one has lately taken to draw, or 0; for the painter's thread */
} tela_site;

typedef struct {
    const char *path;
    const json_t *request; /* the body of a POST, or the query of a GET */
    const char *type;      /* of `body` */
    tela_text body;
    tela_text notes; /* for the header Tela-Frame */
} tela_visit;

/* TELA_BAD_INPUT is a refusal. */
typedef tela_status tela_answer(tela_site *site, tela_visit *visit, tela_error *error);

typedef struct {
    const char *path;
    bool post;
    tela_answer *answer;
} tela_route;

const tela_route *tela_route_find(const char *path); /* or NULL */

/* For the routes themselves. */
tela_answer tela_answer_frame, tela_answer_pick;
tela_status tela_site_ask(tela_site *site, tela_question question, const json_t *request,
                          json_t **reply, tela_error *error);

/* These take over `json`, which is NULL if memory ran out. */
tela_status tela_text_add_json(tela_text *text, json_t *json, tela_error *error);
tela_status tela_reply_json(tela_visit *visit, json_t *json, tela_error *error);

#endif
