/* soak PORT DEAD_PORT: fills every table once in each round, while one call storms throughout.
 * After each round it prints the KiB of memory that it has written to. */
#include "ledger.h"
#include "load.h"

enum { ROUNDS = 11, STORM_EVERY = 64 };

static long serial;

static void next_call(void)
{
    if (++serial % STORM_EVERY == 0) {
        seem_busy();
        ask_afresh_for("storm", 0);
    }
}

static void fill_tables(CURLSH *connections)
{
    int fd = brief_connection();
    for (int i = 0; i < BANKS_MAX + SHELF_MAX; i++, next_call())
        CHECK(ask_for(fd, "ok", serial));
    close(fd);
    for (int i = 0; i < CALLS_MAX; i++, next_call()) {
        CURL *easy = handle_for("fail", serial);
        curl_easy_setopt(easy, CURLOPT_SHARE, connections);
        CHECK(curl_easy_perform(easy) == CURLE_OK);
        curl_easy_cleanup(easy);
    }
    static uint32_t destinations;
    for (int i = 0; i < DESTINATIONS_MAX; i++, next_call())
        dial_dead(destinations++);
    for (int i = 0; i < PROCESSES_MAX; i++, next_call()) {
        pid_t child = fork();
        if (child == 0) {
            ask_afresh_for("fail", serial);
            _exit(0);
        }
        reap(child);
    }
}

static long written_kib(void)
{
    long total = 0;
    FILE *memory = fopen("/proc/self/smaps_rollup", "r");
    CHECK(memory);
    for (char line[128]; fgets(line, sizeof line, memory);)
        if (strstr(line, "Anonymous:") == line || strstr(line, "Pss_Shmem:") == line)
            total += strtol(line + strcspn(line, " "), NULL, 10);
    fclose(memory);
    return total;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    aim_at_both(argv + 1);
    CURLSH *connections = curl_share_init();
    curl_share_setopt(connections, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    for (int round = 0; round < ROUNDS; round++) {
        fill_tables(connections);
        dprintf(STDOUT_FILENO, "%ld\n", written_kib());
    }
    return 0;
}
