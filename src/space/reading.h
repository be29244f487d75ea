/* Gets a window of a field from a device's loops into the host's memory. */
#ifndef TELA_SPACE_READING_H
#define TELA_SPACE_READING_H

#include "device/device.h"
#include "space/window.h"

/* Its `values` are the host's. */
tela_window_view tela_view_of(tela_box box, int64_t stride, float *values);

/* Calls `fill`, with `view->values` moved to the device for the while. Points that it does not
 * write keep their values only if `keeps` is set. */
tela_status tela_fill_view(tela_device *device, tela_window_view *view, bool keeps,
                           tela_status (*fill)(void *context, tela_error *error), void *context,
                           tela_error *error);

#endif
