/* Prints the CPU nanoseconds of one streamed XXH3 pass over 1 GiB, in the client's pieces. */
#include "client.h"

#define XXH_INLINE_ALL
#include <stdio.h>
#include <time.h>
#include <xxhash.h>

int main(int argc, char **argv)
{
    (void)argv;
    static char piece[PIECE_SIZE];
    static XXH3_state_t state;
    memset(piece, argc, sizeof piece);
    clock_t began = clock();
    XXH3_64bits_reset(&state);
    for (long done = 0; done < 1L << 30; done += PIECE_SIZE)
        XXH3_64bits_update(&state, piece, sizeof piece);
    unsigned long long digest = XXH3_64bits_digest(&state);
    printf("%f %llx\n", (double)(clock() - began) * 1e9 / CLOCKS_PER_SEC, digest);
    return 0;
}
