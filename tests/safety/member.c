/* member PORT DEAD_PORT ROUNDS: storms one call of its own, and a dead port, as fast as the shim
 * lets it. */
#include "load.h"

#include <time.h>

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    aim_at_both(argv + 1);
    struct timespec born;
    clock_gettime(CLOCK_MONOTONIC, &born);
    for (long round = 0, rounds = strtol(argv[3], NULL, 10); round < rounds; round++) {
        if (round == 1)
            CHECK(dup2(STDERR_FILENO, STDOUT_FILENO) == STDOUT_FILENO); /* see chaos.c */
        ask_afresh_for("storm", born.tv_sec * 1000000000 + born.tv_nsec);
        for (int i = 0; i < 20; i++) {
            seem_busy();
            dial_dead(0);
        }
        seem_busy();
    }
    return 0;
}
