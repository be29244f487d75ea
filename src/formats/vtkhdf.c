/* The reader of VTK 9.2, which is in ParaView 5.11, shapes this file in two ways. It fails on an
 * image with field data, so time and units are attributes. And it crashes on an image that is one
 * point thick, so a single layer is stored twice, on the two faces of the slab that it stands for.
 */
#include "formats/vtkhdf.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"
#include "formats/file.h"
#include "formats/vtkhdf_chunk.h"

enum { CHUNK_POINTS = 1 << 20, METADATA_BYTES = 1 << 16 };
enum { SKIP_NO_FILTER = 0, SKIP_BOTH_FILTERS = 3 };

typedef struct {
    const tela_vtkhdf_image *image;
    const char *path;  /* for messages */
    int64_t stored[3]; /* points in the file */
    int64_t slab[3];   /* the size of a chunk */
    tela_chunk chunk;
    hid_t file;
    int descriptor; /* the same file */
    off_t reserved;
} image_writer;

static tela_status hdf5_failure(const image_writer *writer, tela_error *error)
{
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
        return tela_file_fail(error, "write", writer->path);
    return tela_fail(error, TELA_IO, "cannot write \"%s\": HDF5 reported an error", writer->path);
}

/* ---- Layout ---- */

static void choose_layout(image_writer *writer)
{
    const int64_t *size = writer->image->size;
    for (int axis = 0; axis < 3; axis++) writer->stored[axis] = tela_vtkhdf_layers(size[axis]);

    /* Only the slowest axis of a slab is ever cut short, so what is left of it stays contiguous. */
    int64_t room = CHUNK_POINTS;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t pieces = (size[axis] + room - 1) / room;
        writer->slab[axis] = (size[axis] + pieces - 1) / pieces;
        room = pieces > 1 ? 1 : room / size[axis];
    }
}

/* HDF5 lists the slowest axis first. */
static void in_file_order(const int64_t numbers[3], hsize_t listed[3])
{
    for (int axis = 0; axis < 3; axis++) listed[2 - axis] = (hsize_t)numbers[axis];
}

/* ---- Attributes ---- */

/* A `count` of 0 means a scalar. */
static bool set_attribute(hid_t owner, const char *name, hid_t type, hsize_t count,
                          const void *data)
{
    const hid_t space = count > 0 ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    if (space < 0) return false;
    const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool ok = attribute >= 0 && H5Awrite(attribute, type, data) >= 0;
    if (attribute >= 0 && H5Aclose(attribute) < 0) ok = false;
    return H5Sclose(space) >= 0 && ok;
}

/* Of fixed length and with no terminator, the only kind that every VTK reads. */
static bool set_string(hid_t owner, const char *name, const char *string)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    if (type < 0) return false;
    const bool ok = H5Tset_size(type, string[0] ? strlen(string) : 1) >= 0 &&
                    H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0 &&
                    set_attribute(owner, name, type, 0, string);
    return H5Tclose(type) >= 0 && ok;
}

static bool set_note(hid_t owner, const char *name, const json_t *note)
{
    if (json_is_string(note)) return set_string(owner, name, json_string_value(note));
    if (json_is_real(note)) {
        const double real = json_real_value(note);
        return set_attribute(owner, name, H5T_NATIVE_DOUBLE, 0, &real);
    }
    int64_t whole[3] = {json_integer_value(note)};
    if (json_is_integer(note)) return set_attribute(owner, name, H5T_NATIVE_INT64, 0, whole);
    for (size_t i = 0; i < 3; i++) whole[i] = json_integer_value(json_array_get(note, i));
    return json_array_size(note) == 3 && set_attribute(owner, name, H5T_NATIVE_INT64, 3, whole);
}

static bool set_notes(hid_t owner, json_t *notes)
{
    for (void *at = json_object_iter(notes); at; at = json_object_iter_next(notes, at))
        if (!set_note(owner, json_object_iter_key(at), json_object_iter_value(at))) return false;
    return true;
}

static bool set_geometry(const image_writer *writer, hid_t group)
{
    static const int version[2] = {1, 0};
    const tela_vtkhdf_image *image = writer->image;
    static const double direction[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const double spacing[3] = {image->spacing, image->spacing, image->spacing};
    int64_t extent[3][2] = {{0}};
    double origin[3];
    for (int axis = 0; axis < 3; axis++) {
        extent[axis][1] = writer->stored[axis] - 1;
        origin[axis] = image->origin[axis] - (image->size[axis] == 1 ? image->spacing / 2 : 0);
    }
    return set_attribute(group, "Version", H5T_NATIVE_INT, 2, version) &&
           set_string(group, "Type", "ImageData") &&
           set_attribute(group, "WholeExtent", H5T_NATIVE_INT64, 6, extent) &&
           set_attribute(group, "Origin", H5T_NATIVE_DOUBLE, 3, origin) &&
           set_attribute(group, "Spacing", H5T_NATIVE_DOUBLE, 3, spacing) &&
           set_attribute(group, "Direction", H5T_NATIVE_DOUBLE, 9, direction);
}

static bool set_meaning(hid_t dataset, const tela_vtkhdf_array *array)
{
    if (!set_string(dataset, "unit", array->unit) || !set_string(dataset, "help", array->help))
        return false;
    if (!array->codes) return true;
    tela_text codes = {0};
    for (int code = 0; array->codes[code]; code++)
        tela_text_format(&codes, "%s%d: %s", code > 0 ? "; " : "", code, array->codes[code]);
    const bool ok = !codes.failed && set_string(dataset, "codes", codes.data ? codes.data : "");
    tela_text_free(&codes);
    return ok;
}

/* ---- Arrays ---- */

/* HDF5 cannot close a file on a full disk, and then crashes as the process exits. So the space for
 * each write is claimed first, here, where running out does no harm. */
static tela_status reserve(image_writer *writer, size_t bytes, tela_error *error)
{
    hsize_t used = 0;
    if (writer->file >= 0 && H5Fget_filesize(writer->file, &used) < 0)
        return hdf5_failure(writer, error);
    const off_t needed = (off_t)(used + bytes + METADATA_BYTES);
    if (needed <= writer->reserved) return TELA_OK;
#ifndef __APPLE__
    do {
        errno = posix_fallocate(writer->descriptor, writer->reserved, needed - writer->reserved);
    } while (errno == EINTR);
    const bool unsupported = errno == EINVAL || errno == EOPNOTSUPP;
    if (errno != 0 && !unsupported) return tela_file_fail(error, "write", writer->path);
#endif
    writer->reserved = needed;
    return TELA_OK;
}

static hid_t create_dataset(const image_writer *writer, hid_t group, const tela_vtkhdf_array *array)
{
    hsize_t size[3];
    hsize_t slab[3];
    in_file_order(writer->stored, size);
    in_file_order(writer->slab, slab);
    const hid_t space = H5Screate_simple(3, size, NULL);
    const hid_t options = H5Pcreate(H5P_DATASET_CREATE);
    hid_t dataset = H5I_INVALID_HID;
    if (space >= 0 && options >= 0 && H5Pset_chunk(options, 3, slab) >= 0 &&
        H5Pset_shuffle(options) >= 0 && H5Pset_deflate(options, 1) >= 0 &&
        H5Pset_obj_track_times(options, false) >= 0)
        dataset = H5Dcreate2(group, array->name, array->codes ? H5T_NATIVE_UINT8 : H5T_NATIVE_FLOAT,
                             space, H5P_DEFAULT, options, H5P_DEFAULT);
    if (options >= 0) (void)H5Pclose(options); /* these two are only in memory */
    if (space >= 0) (void)H5Sclose(space);
    return dataset;
}

/* Stores a chunk at `from`, and in the second layer of each flat axis. */
static tela_status store_chunk(image_writer *writer, hid_t dataset, const int64_t from[3],
                               tela_chunk_bytes encoded, tela_error *error)
{
    unsigned flat = 0;
    for (int axis = 0; axis < 3; axis++)
        if (writer->image->size[axis] == 1) flat |= 1U << axis;
    const uint32_t skipped = encoded.filtered ? SKIP_NO_FILTER : SKIP_BOTH_FILTERS;
    for (unsigned copy = 0; copy <= flat; copy++) {
        if (copy & ~flat) continue;
        int64_t at[3];
        for (int axis = 0; axis < 3; axis++) at[axis] = from[axis] + (copy >> axis & 1);
        hsize_t offset[3];
        in_file_order(at, offset);
        TELA_TRY(reserve(writer, encoded.count, error));
        if (H5Dwrite_chunk(dataset, H5P_DEFAULT, skipped, offset, encoded.count, encoded.bytes) < 0)
            return hdf5_failure(writer, error);
    }
    return TELA_OK;
}

static tela_status write_slab(image_writer *writer, hid_t dataset, int array, const int64_t from[3],
                              tela_error *error)
{
    const tela_vtkhdf_image *image = writer->image;
    tela_chunk *chunk = &writer->chunk;
    tela_box box;
    size_t points = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t end = from[axis] + writer->slab[axis];
        box.from[axis] = from[axis];
        box.to[axis] = end < image->size[axis] ? end : image->size[axis];
        points *= (size_t)(box.to[axis] - from[axis]);
    }
    TELA_TRY(image->read(image->user, array, box, chunk->values, error));
    memset(chunk->values + points, 0, (chunk->points - points) * sizeof(float));

    const tela_chunk_bytes encoded = tela_chunk_encode(chunk, image->arrays[array].codes != NULL);
    return store_chunk(writer, dataset, from, encoded, error);
}

static tela_status fill_dataset(image_writer *writer, hid_t dataset, int array, tela_error *error)
{
    const int64_t *size = writer->image->size;
    if (!set_meaning(dataset, &writer->image->arrays[array])) return hdf5_failure(writer, error);
    for (int64_t z = 0; z < size[2]; z += writer->slab[2])
        for (int64_t y = 0; y < size[1]; y += writer->slab[1])
            for (int64_t x = 0; x < size[0]; x += writer->slab[0])
                TELA_TRY(write_slab(writer, dataset, array, (const int64_t[]){x, y, z}, error));
    return TELA_OK;
}

static tela_status write_point_data(image_writer *writer, hid_t root, tela_error *error)
{
    const hid_t group = H5Gcreate2(root, "PointData", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (group < 0) return hdf5_failure(writer, error);
    tela_status status = TELA_OK;
    for (int array = 0; status == TELA_OK && array < writer->image->array_count; array++) {
        const hid_t dataset = create_dataset(writer, group, &writer->image->arrays[array]);
        status =
            dataset < 0 ? hdf5_failure(writer, error) : fill_dataset(writer, dataset, array, error);
        if (dataset >= 0 && H5Dclose(dataset) < 0 && status == TELA_OK)
            status = hdf5_failure(writer, error);
    }
    if (H5Gclose(group) < 0 && status == TELA_OK) status = hdf5_failure(writer, error);
    return status;
}

/* ---- The file ---- */

static tela_status write_contents(image_writer *writer, tela_error *error)
{
    TELA_TRY(reserve(writer, 0, error));
    if (!set_notes(writer->file, writer->image->notes) ||
        !set_attribute(writer->file, "size", H5T_NATIVE_INT64, 3, writer->image->size))
        return hdf5_failure(writer, error);
    const hid_t root = H5Gcreate2(writer->file, "VTKHDF", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (root < 0) return hdf5_failure(writer, error);
    tela_status status = set_geometry(writer, root) ? write_point_data(writer, root, error)
                                                    : hdf5_failure(writer, error);
    if (H5Gclose(root) < 0 && status == TELA_OK) status = hdf5_failure(writer, error);
    return status;
}

/* HDF5 fails where it cannot lock, as on many clusters, and no one else opens a partial file. */
static hid_t create_file(const char *partial)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (access < 0) return H5I_INVALID_HID;
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
    (void)H5Pset_file_locking(access, false, true); /* else it locks, which mostly works */
#endif
    const hid_t file = H5Fcreate(partial, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    (void)H5Pclose(access); /* it is only in memory */
    return file;
}

static tela_status write_file(image_writer *writer, const char *partial, tela_error *error)
{
    /* Creating the file writes to it already, and empties it of this first reservation. */
    TELA_TRY(reserve(writer, 0, error));
    writer->reserved = 0;
    writer->file = create_file(partial);
    if (writer->file < 0) return hdf5_failure(writer, error);

    tela_status status = write_contents(writer, error);
    hsize_t used = 0;
    if (status == TELA_OK &&
        (H5Fflush(writer->file, H5F_SCOPE_LOCAL) < 0 || H5Fget_filesize(writer->file, &used) < 0))
        status = hdf5_failure(writer, error);
    if (H5Fclose(writer->file) < 0 && status == TELA_OK) status = hdf5_failure(writer, error);
    if (status == TELA_OK && ftruncate(writer->descriptor, (off_t)used) != 0)
        status = tela_file_fail(error, "write", writer->path);
    return status;
}

/* HDF5 has state of its own, which only some builds of it guard against other threads. */
static tela_status write_alone(image_writer *writer, const char *partial, tela_error *error)
{
#ifndef H5_HAVE_THREADSAFE
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    (void)pthread_mutex_lock(&turn); /* a plain mutex cannot fail */
#endif
    tela_status status = TELA_OK;
    H5E_BEGIN_TRY /* keeps HDF5 from printing */
    {
        status = write_file(writer, partial, error);
    }
    H5E_END_TRY;
#ifndef H5_HAVE_THREADSAFE
    (void)pthread_mutex_unlock(&turn);
#endif
    return status;
}

tela_status tela_vtkhdf_write(const char *path, const tela_vtkhdf_image *image, tela_error *error)
{
    tela_path partial;
    TELA_TRY(tela_path_format(&partial, error, "%s" TELA_PARTIAL, path));
    image_writer writer = {.image = image, .path = path, .file = H5I_INVALID_HID};
    choose_layout(&writer);
    writer.descriptor = open(partial.text, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (writer.descriptor < 0) return tela_file_fail(error, "write", path);

    const int64_t points = writer.slab[0] * writer.slab[1] * writer.slab[2];
    tela_status status = tela_chunk_create((size_t)points, &writer.chunk, error);
    if (status == TELA_OK) status = write_alone(&writer, partial.text, error);
    tela_chunk_free(&writer.chunk);
    if (close(writer.descriptor) != 0 && status == TELA_OK)
        status = tela_file_fail(error, "write", path);
    return tela_file_publish(partial.text, path, status, error);
}
