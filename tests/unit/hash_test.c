/* Every way to a hash gives XXH3's own, so processes on one budget agree on what a call is. */
#include "expect.h"
#include "hash.h"

enum { LONGEST = 5000 };

static char bytes[LONGEST];

static int fill(void **state)
{
    (void)state;
    for (size_t i = 0; i < LONGEST; i++)
        bytes[i] = (char)hash_pair(i, 0);
    return 0;
}

TEST(whole_input_of_any_length)
{
    for (size_t length = 0; length < LONGEST; length++)
        assert_int_equal(hash_bytes(bytes, length), XXH3_64bits(bytes, length));
}

TEST(input_in_pieces_with_one_hasher)
{
    static struct hasher hasher;
    hasher_start(&hasher);
    for (size_t length = 0; length < LONGEST; length += 7) {
        for (size_t done = 0, size; done < length; done += size) {
            size = min_u64(length - done, 1 + hash_pair(length, done) % 1200);
            hasher_add(&hasher, bytes + done, size);
        }
        assert_int_equal(hasher_take(&hasher), XXH3_64bits(bytes, length));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_input_of_any_length),
        cmocka_unit_test(input_in_pieces_with_one_hasher),
    };
    return cmocka_run_group_tests(tests, fill, NULL);
}
