/* member PORT ROUNDS: storms one call of its own, and a dead port, as fast as the shim lets it. */
#include "load.h"

#include <time.h>

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    aim_at(argv[1]);
    struct timespec born;
    clock_gettime(CLOCK_MONOTONIC, &born);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        ask_afresh_for("storm", born.tv_sec * 1000000000 + born.tv_nsec);
        for (int i = 0; i < 20; i++) {
            seem_busy();
            dial_dead(0);
        }
        seem_busy();
    }
    return 0;
}
