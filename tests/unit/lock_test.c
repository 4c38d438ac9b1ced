/* The lock that the two halves of a connection share. Only lower limits are put on time. */
#include "../../shim/hooks/socket/lock.h"
#include "../../shim/host/thread.h"
#include "expect.h"

#include <pthread.h>

struct host host;
_Thread_local __typeof__(thread) thread;

static void *take_and_keep(void *lock)
{
    return lock_take(lock) ? lock : NULL;
}

TEST(a_holder_that_has_lost_its_core_is_waited_for_and_then_given_up_on)
{
    static struct budget budget;
    struct lock lock = {0};
    pthread_t holder;
    void *held;
    host.core.budget = &budget;
    assert_int_equal(pthread_create(&holder, NULL, take_and_keep, &lock), 0);
    pthread_join(holder, &held);
    assert_non_null(held);

    uint64_t began_ns = clock_now_ns();
    assert_false(lock_take(&lock));
    assert_true(clock_now_ns() - began_ns >= 100 * MS_NS);
    assert_int_equal(LOAD(budget.unwatched), 1);
    lock_release(&lock);
    assert_true(lock_take(&lock) && lock_was_missed(&lock));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_holder_that_has_lost_its_core_is_waited_for_and_then_given_up_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
