/* Generated code: compiling it, keeping it, and going without. */
#include "devices.h"
#include "formats/scratch.h"

#include <glob.h>
#include <pthread.h>

#include "device/cache.h"
#include "device/toolchain.h"

/* With no #include, which would double the time that each compilation takes. */
static const char c_source[] = "double cbrt(double);\n"
                               "double f(double a, double b) { return a * a + cbrt(b); }\n";

static const char cuda_source[] =
    "extern \"C\" __global__ void f(float *x, float scale, int count) {\n"
    "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < count) x[i] *= scale;\n"
    "}\n";

/* ---- A scratch folder with a cache and a folder for temporary files ---- */

static void set(const char *name, const char *value)
{
    assert_int_equal(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

static int count_files(const char *pattern)
{
    glob_t found = {0};
    const int count = glob(pattern, 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static tela_path only_file(const char *pattern)
{
    glob_t found = {0};
    require(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1, "not one %s", pattern);
    tela_path path;
    assert_ok(tela_path_format(&path, &error, "%s", found.gl_pathv[0]));
    globfree(&found);
    return path;
}

static tela_path usual_tmpdir, usual_path;

static int enter(void **state)
{
    set("TMPDIR", usual_tmpdir.text);
    if (enter_scratch(state) != 0) return -1;
    set("PATH", usual_path.text);
    set("TELA_CC", NULL);
    set("TELA_CACHE", "cache");
    set("TMPDIR", "tmp");
    return mkdir("tmp", 0700);
}

static int leave(void **state)
{
    const int left_behind = count_files("tmp/*") + count_files("cache/tela-*");
    return leave_scratch(state) == 0 && left_behind == 0 ? 0 : -1;
}

#define compiler_test(test) cmocka_unit_test_setup_teardown(test, enter, leave)

/* ---- The cache ---- */

static const tela_digest key = {"0123"};

static bool is_kept(void)
{
    tela_text bytes = {0};
    tela_text_add(&bytes, ">");
    const bool found = tela_cache_get(key, ".x", &bytes);
    assert_int_equal(bytes.length, found ? 4 : 1);
    assert_memory_equal(bytes.data, ">a\0b", bytes.length);
    tela_text_free(&bytes);
    return found;
}

static void keep(void)
{
    tela_cache_put(key, ".x", "a\0b", 3);
}

static void the_environment_places_the_cache(void **state)
{
    set("HOME", *state);
    set("XDG_CACHE_HOME", *state);
    set("TELA_CACHE", "none");
    keep();
    assert_false(is_kept() || exists("none") || exists("tela"));
    set("TELA_CACHE", "a/b");
    keep();
    assert_true(is_kept() && exists("a/b/0123.x"));
    set("TELA_CACHE", NULL);
    keep();
    assert_true(is_kept() && exists("tela/0123.x"));
    set("XDG_CACHE_HOME", "relative");
    keep();
    assert_true(is_kept() && exists(".cache/tela/0123.x"));
    struct stat facts;
    assert_int_equal(stat(".cache/tela", &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0700);
}

static void what_others_may_write_is_not_trusted(void **state)
{
    (void)state;
    keep();
    assert_int_equal(chmod("cache", 0770), 0);
    assert_false(is_kept());
    assert_int_equal(chmod("cache", 0755), 0);
    assert_true(is_kept());
    assert_int_equal(chmod("cache/0123.x", 0606), 0);
    assert_false(is_kept());
    keep();
    assert_true(is_kept());
    if (chown("cache", geteuid() + 1, (gid_t)-1) == 0) assert_false(is_kept()); /* only as root */
}

static void a_full_disk_leaves_the_old_entry(void **state)
{
    (void)state;
    keep();
    const rlim_t before = limit_file_size(10);
    tela_cache_put(key, ".x", "other", 5);
    (void)limit_file_size(before);
    assert_true(is_kept());
    assert_int_equal(count_files("cache/*"), 1);
}

/* ---- C ---- */

/* Whether c_source compiles, and rounds the product before it adds: fused, it gives 2^-60. */
static bool compiles(tela_simd simd, tela_error *excuse)
{
    const tela_device device = {.kind = TELA_DEVICE_CPU, .simd = simd};
    tela_module *module = NULL;
    if (tela_compile(&device, c_source, "f", &module, excuse, NULL) != TELA_OK || !module)
        return false;
    double (*f)(double, double) = (double (*)(double, double))tela_module_function(module);
    const bool right = fabs(f(3, 8) - 11) < 1e-14 && f(1 + 0x1p-30, -1) == 0x1p-29;
    tela_module_close(&device, module);
    return right;
}

static void assert_compiles(tela_simd simd)
{
    tela_error excuse = {""};
    require(compiles(simd, &excuse), "%s", excuse.message);
    assert_string_equal(excuse.message, "");
}

static void assert_excuse(const tela_options *options, const char *source, const char *entry,
                          const char *words)
{
    tela_device *device = open_or_skip(options);
    tela_module *module = NULL;
    tela_error excuse = {""};
    assert_ok(tela_compile(device, source, entry, &module, &excuse, &error));
    assert_null(module);
    require(strstr(excuse.message, words) && !strchr(excuse.message, '\n'), "%s", excuse.message);
    tela_device_close(device);
}

static void each_level_is_compiled_once(void **state)
{
    (void)state;
    tela_device *device = open_or_skip(&on_cpu);
    const tela_simd widest = device->simd;
    tela_device_close(device);
    for (tela_simd simd = TELA_SIMD_BASELINE; simd <= widest; simd++) assert_compiles(simd);
    assert_int_equal(count_files("cache/*"), widest);
    set("TELA_CC", "none");
    for (tela_simd simd = TELA_SIMD_BASELINE; simd <= widest; simd++) assert_compiles(simd);
    assert_excuse(&on_cpu, "void f(void) {}", "f", "TELA_CC is none");
}

static void no_compiler_is_an_excuse(void **state)
{
    set("PATH", *state);
    assert_excuse(&on_cpu, c_source, "f", "there is no cc, gcc or clang on the PATH");
    set("TELA_CC", "my cc");
    assert_excuse(&on_cpu, c_source, "f", "cannot run TELA_CC, \"my cc\": No such file");
}

static void use_script(const char *commands)
{
    char script[256];
    const int length = snprintf(script, sizeof script, "#!/bin/sh\n%s\n", commands);
    assert_ok(tela_file_write("script", script, (size_t)length, &error));
    assert_int_equal(chmod("script", 0700), 0);
    set("TELA_CC", "./script");
}

static void a_compiler_that_fails_is_an_excuse(void **state)
{
    (void)state;
    assert_excuse(&on_cpu, "int f(void) {\nreturn x; }", "f", "cc failed: module.c:2:");
    assert_excuse(&on_cpu, "int f;", "absent", "the compiled code has no \"absent\"");
    use_script("mkdir $TMPDIR/a; : >$TMPDIR/a/b; echo note; echo an error >&2; echo more; exit 1");
    assert_excuse(&on_cpu, c_source, "f", "./script failed: an error");
    use_script("exit 0");
    assert_excuse(&on_cpu, c_source, "f", "made nothing, and ended with status 0");
    use_script("kill -9 $$");
    assert_excuse(&on_cpu, c_source, "f", "ended by signal 9");
    assert_int_equal(count_files("cache/*"), 0);
}

static void a_damaged_entry_is_built_again(void **state)
{
    (void)state;
    assert_compiles(TELA_SIMD_BASELINE);
    const tela_path path = only_file("cache/*.so");
    tela_text entry = {0};
    assert_ok(tela_file_text(path.text, &entry, &error));
    set("TELA_CC", "none");
    const size_t lengths[] = {entry.length - 1, entry.length / 2, 10, 0};
    for (int i = 0; i < TELA_COUNT(lengths); i++) {
        assert_int_equal(truncate(path.text, (off_t)lengths[i]), 0);
        assert_false(compiles(TELA_SIMD_BASELINE, NULL));
    }
    entry.data[entry.length / 2] ^= 1;
    assert_ok(tela_file_write(path.text, entry.data, entry.length, &error));
    assert_int_equal(chmod(path.text, 0600), 0);
    assert_false(compiles(TELA_SIMD_BASELINE, NULL));
    tela_text_free(&entry);

    /* Whole, but no library of this machine's. */
    tela_digest digest = {""};
    memcpy(digest.text, path.text + strlen("cache/"), sizeof digest.text - 1);
    tela_cache_put(digest, ".so", "foreign", 7);
    set("TELA_CC", NULL);
    assert_compiles(TELA_SIMD_BASELINE);
    set("TELA_CC", "none");
    assert_compiles(TELA_SIMD_BASELINE);
}

static void folders_that_cannot_be_written_do_no_harm(void **state)
{
    (void)state;
    assert_ok(tela_file_write("file", "", 0, &error));
    set("TELA_CACHE", "file/cache");
    set("TMPDIR", "file/tmp");
    assert_compiles(TELA_SIMD_BASELINE);
}

static void *compile_in_thread(void *succeeded)
{
    *(bool *)succeeded = compiles(TELA_SIMD_BASELINE, NULL);
    return NULL;
}

static void threads_may_compile_at_once(void **state)
{
    (void)state;
    pthread_t threads[3];
    bool succeeded[TELA_COUNT(threads)];
    for (int i = 0; i < TELA_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compile_in_thread, &succeeded[i]), 0);
    for (int i = 0; i < TELA_COUNT(threads); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < TELA_COUNT(threads); i++) assert_true(succeeded[i]);
    assert_int_equal(count_files("cache/*"), 1);
}

/* ---- CUDA ---- */

static void nvrtc_suits_the_card(void **state)
{
    (void)state;
#ifdef TELA_HAS_CUDA
    tela_text cubin = {0}, ptx = {0}, none = {0};
    tela_error excuse = {""};
    assert_ok(tela_nvrtc((tela_gpu_target){90}, cuda_source, &cubin, &excuse, &error));
    if (!cubin.data && strstr(excuse.message, "no libnvrtc")) {
        print_message("%s\n", excuse.message);
        skip();
    }
    require(cubin.data && !memcmp(cubin.data, "\177ELF", 4), "%s", excuse.message);
    assert_ok(tela_nvrtc((tela_gpu_target){990}, cuda_source, &ptx, &excuse, &error));
    require(ptx.data && strstr(ptx.data, "mul.rn.ftz.f32"), "%s", excuse.message);
    assert_ok(tela_nvrtc((tela_gpu_target){20}, cuda_source, &none, &excuse, &error));
    assert_non_null(strstr(excuse.message, "cannot compile for compute capability 2.0"));
    assert_ok(tela_nvrtc((tela_gpu_target){90}, "\nwrong", &none, &excuse, &error));
    require(strstr(excuse.message, "NVRTC failed: module.cu(2): error"), "%s", excuse.message);
    assert_int_equal(none.length, 0);
    tela_text_free(&cubin);
    tela_text_free(&ptx);
#else
    print_message("this build has no CUDA path\n");
    skip();
#endif
}

static void scale_on_gpu(tela_device *device)
{
    tela_module *module = NULL;
    tela_error excuse = {""};
    assert_ok(tela_compile(device, cuda_source, "f", &module, &excuse, &error));
    require(module, "%s", excuse.message);

    float host[100] = {0x1p-140F}, *x = NULL, scale = 3;
    int count = TELA_COUNT(host);
    for (int i = 1; i < count; i++) host[i] = (float)i;
    assert_ok(tela_device_store(device, &x, host, sizeof host, "numbers", &error));
    void *arguments[] = {&x, &scale, &count};
    assert_ok(tela_module_launch(device, module, 0, 64, arguments, &error));
    assert_ok(tela_module_launch(device, module, 2, 64, arguments, &error));
    assert_fails(tela_module_launch(device, module, 1, 4096, arguments, &error), TELA_DEVICE,
                 "cuLaunchKernel");
    tela_module_close(device, module);
    assert_ok(tela_device_fetch(device, host, x, sizeof host, &error));
    for (int i = 0; i < count; i++) assert_near(host[i], 3 * i, 0);
}

static void a_kernel_is_compiled_once_and_launched(void **state)
{
    (void)state;
    tela_device *device = open_or_skip(&on_gpu);
    scale_on_gpu(device);
    const tela_path path = only_file("cache/*.cubin");
    assert_int_equal(link(path.text, "first"), 0);
    scale_on_gpu(device);
    assert_true(tela_file_is(path.text, "first"));
    tela_device_close(device);
    assert_excuse(&on_gpu, cuda_source, "absent", "the driver cannot load \"absent\"");
    assert_excuse(&on_gpu, "wrong", "f", "NVRTC failed: module.cu(1): error");
}

int main(void)
{
    const char *tmpdir = getenv("TMPDIR"), *path = getenv("PATH");
    assert_ok(tela_path_format(&usual_tmpdir, &error, "%s", tmpdir ? tmpdir : "/tmp"));
    assert_ok(tela_path_format(&usual_path, &error, "%s", path ? path : "/usr/bin:/bin"));
    const struct CMUnitTest tests[] = {
        compiler_test(what_others_may_write_is_not_trusted),
        compiler_test(a_full_disk_leaves_the_old_entry),
        compiler_test(each_level_is_compiled_once),
        compiler_test(no_compiler_is_an_excuse),
        compiler_test(a_compiler_that_fails_is_an_excuse),
        compiler_test(a_damaged_entry_is_built_again),
        compiler_test(folders_that_cannot_be_written_do_no_harm),
        compiler_test(threads_may_compile_at_once),
        compiler_test(nvrtc_suits_the_card),
        compiler_test(a_kernel_is_compiled_once_and_launched),
        compiler_test(the_environment_places_the_cache), /* last, since it changes HOME */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
