/* NVRTC, opened only when there is something to compile, so that Tela starts without it. Its few
 * calls are declared here, since a toolkit may be installed without their header. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/toolchain.h"

enum { OLDEST_MAJOR = 11, MOST_ARCHITECTURES = 256 };

#define ROUNDING_OPTIONS "--fmad=false", "--ftz=true", "--prec-sqrt=false"

typedef struct nvrtc_program *program;

/* Something that compiling leaves in a program. */
typedef struct {
    int (*size)(program, size_t *);
    int (*get)(program, char *);
} product;

/* Those that return an int return 0 for success. */
typedef struct {
    const char *(*reason)(int);
    int (*version)(int *major, int *minor);
    int (*count_architectures)(int *);
    int (*list_architectures)(int *);
    int (*create)(program *, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(program, int option_count, const char *const *options);
    int (*destroy)(program *);
    product cubin, ptx, log;
    int architecture; /* the latest that it knows and that the card runs */
} nvrtc;

static bool find_calls(void *library, nvrtc *n)
{
    return TELA_FIND_FUNCTION(library, "nvrtcGetErrorString", n->reason) &&
           TELA_FIND_FUNCTION(library, "nvrtcVersion", n->version) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetNumSupportedArchs", n->count_architectures) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetSupportedArchs", n->list_architectures) &&
           TELA_FIND_FUNCTION(library, "nvrtcCreateProgram", n->create) &&
           TELA_FIND_FUNCTION(library, "nvrtcCompileProgram", n->compile) &&
           TELA_FIND_FUNCTION(library, "nvrtcDestroyProgram", n->destroy) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetCUBINSize", n->cubin.size) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetCUBIN", n->cubin.get) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetPTXSize", n->ptx.size) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetPTX", n->ptx.get) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetProgramLogSize", n->log.size) &&
           TELA_FIND_FUNCTION(library, "nvrtcGetProgramLog", n->log.get);
}

/* Or 0, if the card is older than all that it knows. */
static int nearest_architecture(const nvrtc *n, int card)
{
    int count = 0, known[MOST_ARCHITECTURES], nearest = 0;
    if (n->count_architectures(&count) || count > MOST_ARCHITECTURES ||
        n->list_architectures(known))
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= card && known[i] > nearest) nearest = known[i];
    return nearest;
}

/* It is never closed: it is slow to load, and other threads may be using it. */
static void *open_library(const char *folder, const char *name, int major, int minor)
{
    tela_text path = {0};
    tela_text_format(&path, "%s%s.so.%d", folder, name, major);
    if (minor >= 0) tela_text_format(&path, ".%d", minor);
    void *library = path.failed ? NULL : dlopen(path.data, RTLD_NOW | RTLD_LOCAL);
    tela_text_free(&path);
    return library;
}

/* `folder` ends in a slash, or is empty for wherever the system looks. */
static bool try_nvrtc(const char *folder, int major, int card, nvrtc *n, tela_error *excuse)
{
    /* CUDA 11.2 to 11.8 all call it libnvrtc.so.11.2. */
    void *library = open_library(folder, "libnvrtc", major, major == 11 ? 2 : -1);
    int minor = 0;
    if (!library || !find_calls(library, n) || n->version(&major, &minor)) return false;
    /* It will ask for this by name alone, which finds one that is open already. */
    if (*folder) (void)open_library(folder, "libnvrtc-builtins", major, minor);
    n->architecture = nearest_architecture(n, card);
    if (n->architecture == 0)
        tela_error_format(excuse, "NVRTC %d.%d cannot compile for compute capability %d.%d", major,
                          minor, card / 10, card % 10);
    return n->architecture > 0;
}

static bool open_nvrtc(tela_gpu_target gpu, nvrtc *n, tela_error *excuse)
{
    const int card = gpu.architecture;
    tela_error_format(excuse, "there is no libnvrtc; add its folder to LD_LIBRARY_PATH");
    if (try_nvrtc("", TELA_CUDA_MAJOR, card, n, excuse) ||
        try_nvrtc(TELA_CUDA_LIBRARIES "/", TELA_CUDA_MAJOR, card, n, excuse))
        return true;
    for (int major = gpu.driver_major; major >= OLDEST_MAJOR; major--)
        if (major != TELA_CUDA_MAJOR && try_nvrtc("", major, card, n, excuse)) return true;
    return false;
}

/* Returns NVRTC's code. A lack of memory shows in `bytes`. */
static int fetch(product what, program compiled, tela_text *bytes)
{
    size_t size = 0;
    int code = what.size(compiled, &size);
    if (code) return code;
    char *data = malloc(size + 1);
    if (!data) {
        bytes->failed = true;
        return 0;
    }
    code = what.get(compiled, data);
    if (!code) tela_text_add_bytes(bytes, data, size);
    free(data);
    return code;
}

static void explain(const nvrtc *n, program failed, int code, tela_error *excuse)
{
    tela_text log = {0};
    const bool has_log = failed && !fetch(n->log, failed, &log) && log.data && log.data[0];
    tela_blame_compiler("NVRTC", has_log ? log.data : n->reason(code), excuse);
    tela_text_free(&log);
}

void tela_nvrtc_describe(tela_gpu_target gpu, tela_text *target)
{
    static const char *const options[] = {ROUNDING_OPTIONS};
    tela_text_format(target, "sm_%d", gpu.architecture);
    for (int i = 0; i < TELA_COUNT(options); i++) tela_text_format(target, " %s", options[i]);
}

tela_status tela_nvrtc(tela_gpu_target gpu, const char *source, tela_text *image,
                       tela_error *excuse, tela_error *error)
{
    nvrtc n;
    if (!tela_may_compile(excuse) || !open_nvrtc(gpu, &n, excuse)) return TELA_OK;
    const bool knows_card = n.architecture == gpu.architecture;
    char architecture[48];
    (void)snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
                   knows_card ? "sm" : "compute", n.architecture);
    const char *const options[] = {architecture, ROUNDING_OPTIONS};

    program compiled = NULL;
    int code = n.create(&compiled, source, "module.cu", 0, NULL, NULL);
    if (!code) code = n.compile(compiled, TELA_COUNT(options), options);
    if (!code) code = fetch(knows_card ? n.cubin : n.ptx, compiled, image);
    if (image->length == 0) explain(&n, compiled, code, excuse);
    if (compiled && (code = n.destroy(&compiled)) != 0)
        return tela_fail(error, TELA_DEVICE, "NVRTC failed to clean up: %s", n.reason(code));
    return image->failed ? tela_out_of_memory(error, "compiled code") : TELA_OK;
}
