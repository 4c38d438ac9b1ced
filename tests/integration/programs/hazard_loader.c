/* Depends on the dynamic loader behaving as it does without the shim. See hazard.h. */
#include "hazard.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* The library is beside this program, which has a RUNPATH of $ORIGIN. */
static void runpath(void)
{
    void *library = dlopen("libhazard_stacked.so", RTLD_NOW);
    CHECK(library && !dlclose(library));
    CHECK(dlopen("$ORIGIN/libhazard_stacked.so", RTLD_NOW));
}

static void dlerror_stays_clear(void)
{
    fail_to_connect(ATTEMPTS);
    CHECK(!dlerror());
}

static void dlerror_stays_set(void)
{
    CHECK(!dlsym(RTLD_DEFAULT, "no_such_symbol"));
    fail_to_connect(ATTEMPTS);
    int fd = tcp_socket(0);
    CHECK(!listen(fd, 1) && recv(fd, &(char){0}, 1, 0) == -1);
    const char *message = dlerror();
    CHECK(message && strstr(message, "no_such_symbol"));
}

static void *load_for_ever(void *unused)
{
    dlmopen(LM_ID_BASE, "libhazard_stuck.so", RTLD_NOW);
    return unused;
}

/* A watchdog must be able to report and exit, whatever lock the stuck thread holds. */
static void loader_is_stuck(void)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, load_for_ever, NULL));
    while (access("stuck", F_OK) != 0)
        usleep(1000);
    fail_to_connect(ATTEMPTS);
    _exit(0);
}

static void constructor_waits(void)
{
    CHECK(dlopen("libhazard_waiting.so", RTLD_NOW));
}

/* Mappings are placed from the top down, so the next one will be where that code was. */
static void take_addresses_above(const void *code)
{
    void *page;
    do {
        page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(page != MAP_FAILED);
    } while ((uintptr_t)page > (uintptr_t)code);
}

/* The second time, the plug-in is where libcurl was, and libcurl is somewhere else. */
static void libcurl_is_reloaded(void)
{
    void *plugin = dlopen("libhazard_parting.so", RTLD_NOW);
    CHECK(plugin);
    const void *old_code = dlsym(plugin, "curl_version");
    CHECK(old_code && !dlclose(plugin));
    take_addresses_above(old_code);

    char url[32];
    snprintf(url, sizeof url, "http://127.0.0.1:%d", ntohs(server.sin_port));
    plugin = dlopen("libhazard_parting.so", RTLD_NOW);
    CHECK(plugin);
    ((void (*)(const char *, int))dlsym(plugin, "parting_fetch"))(url, ATTEMPTS);
    CHECK(!dlclose(plugin));
}

static void report_secure(void)
{
    printf("%lu\n", getauxval(AT_SECURE));
    fail_to_connect(ATTEMPTS);
}

static void nothing(void)
{
}

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {
        {"runpath", runpath},
        {"dlerror-stays-clear", dlerror_stays_clear},
        {"dlerror-stays-set", dlerror_stays_set},
        {"loader-is-stuck", loader_is_stuck},
        {"constructor-waits", constructor_waits},
        {"libcurl-is-reloaded", libcurl_is_reloaded},
        {"report-secure", report_secure},
        {"nothing", nothing},
        {NULL, NULL},
    };
    return run_case(hazards, argc, argv);
}
