/* cmocka, and assertions about verdicts. They are macros so that a failure names the test's line.
 */
#ifndef RETRYCAP_TESTS_EXPECT_H
#define RETRYCAP_TESTS_EXPECT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "attempt.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* A verdict in one word: "first", who paid for a retry, or the reason for a refusal. */
static inline const char *fate_of(struct verdict verdict)
{
    if (verdict.decision != DECISION_SENT)
        return reason_words[verdict.reason];
    return verdict.depth ? payer_words[verdict.payer] : "first";
}

#define assert_fate(verdict, word) assert_string_equal(fate_of(verdict), word)

#endif
