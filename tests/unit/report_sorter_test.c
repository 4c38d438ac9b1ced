/* The report's sorter and histogram, against plain sorting. */
#include "../../tools/report/figures.h"
#include "../../tools/report/sorter.h"
#include "hash.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ITEMS = 5000, KEYS = 300 };

struct item {
    uint64_t key;
    uint64_t serial;
    uint8_t filling[SORTER_ITEM_MAX - 16];
};

static size_t filling_of(uint64_t serial)
{
    return serial % 97 ? serial % 50 : sizeof(((struct item *)0)->filling);
}

static struct sorter *filled(size_t memory_bytes, size_t keep, bool backwards)
{
    struct sorter *sorter = sorter_new(memory_bytes, keep);
    for (uint64_t index = 0; index < ITEMS; index++) {
        struct item item = {.serial = backwards ? ITEMS - 1 - index : index};
        item.key = (hash_pair(1, item.serial) >> 32) % KEYS;
        memset(item.filling, (int)item.serial, filling_of(item.serial));
        sorter_add(sorter, (struct sort_key){{7, item.key / 10, 0, 0, item.key}}, &item,
                   offsetof(struct item, filling) + filling_of(item.serial));
    }
    return sorter;
}

static void assert_same_start(struct sorter *sorter, struct sorter *reference, size_t count)
{
    const struct item *item = sorter_first(sorter);
    const struct item *expected = sorter_first(reference);
    for (size_t index = 0; index < count; index++) {
        assert_memory_equal(item, expected,
                            offsetof(struct item, filling) + filling_of(expected->serial));
        item = sorter_next(sorter);
        expected = sorter_next(reference);
    }
    assert_null(item);
    assert_int_equal(sorter_count(sorter), ITEMS);
}

static void every_item_comes_out_once_in_order(void **state)
{
    (void)state;
    struct sorter *sorter = filled(SORTER_MEMORY, KEEP_ALL, false);
    uint8_t seen[ITEMS] = {0};
    uint64_t last_key = 0;
    for (const struct item *item = sorter_first(sorter); item; item = sorter_next(sorter)) {
        assert_true(item->key >= last_key);
        last_key = item->key;
        seen[item->serial]++;
    }
    for (size_t serial = 0; serial < ITEMS; serial++)
        assert_int_equal(seen[serial], 1);
    sorter_free(sorter);
}

static void neither_memory_nor_the_order_of_adding_changes_the_result(void **state)
{
    (void)state;
    struct sorter *reference = filled(SORTER_MEMORY, KEEP_ALL, false);
    for (size_t memory_bytes = 1000; memory_bytes < SORTER_MEMORY; memory_bytes *= 7) {
        struct sorter *sorter = filled(memory_bytes, KEEP_ALL, true);
        assert_same_start(sorter, reference, ITEMS);
        assert_same_start(sorter, reference, ITEMS);
        sorter_free(sorter);
    }
    for (size_t keep = 1; keep < ITEMS; keep *= 5) {
        struct sorter *sorter = filled(SORTER_MEMORY, keep, true);
        assert_same_start(sorter, reference, keep);
        sorter_free(sorter);
    }
    sorter_free(reference);
}

static void percentiles_are_exact_when_small_and_close_when_large(void **state)
{
    (void)state;
    static struct histogram histogram;
    for (uint64_t unit = 1; unit < UINT32_MAX / 100; unit *= 3) {
        histogram_clear(&histogram);
        for (uint64_t rank = 1; rank <= 100; rank++)
            histogram_add(&histogram, rank * unit);
        struct spread spread = histogram_spread(&histogram);
        assert_in_range(spread.p50, 50 * unit, unit == 1 ? 50 : 51 * unit);
        assert_in_range(spread.p95, 95 * unit, unit == 1 ? 95 : 96 * unit);
        assert_int_equal(spread.max, 100 * unit);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_comes_out_once_in_order),
        cmocka_unit_test(neither_memory_nor_the_order_of_adding_changes_the_result),
        cmocka_unit_test(percentiles_are_exact_when_small_and_close_when_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
