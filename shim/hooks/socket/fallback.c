/* A name with several addresses is tried one address after another. When a thread gets through, the
 * connects that it has just failed on that port were not failures. */
#include "connection.h"

#include "../../host/thread.h"

COLD void fallback_note_failure(const struct attempt *attempt)
{
    if (thread.failed_port != attempt->subject.place.port)
        thread.failed_count = 0;
    thread.failed_port = attempt->subject.place.port;
    for (size_t i = 0; i < min_u64(thread.failed_count, FALLBACKS_MAX); i++)
        if (thread.failed[i] == attempt->destination_key)
            return;
    thread.failed[thread.failed_count++ % FALLBACKS_MAX] = attempt->destination_key;
    if (thread.failed_count == 2 * FALLBACKS_MAX)
        thread.failed_count = FALLBACKS_MAX;
}

COLD static void forget_failures(uint64_t succeeded_key, uint64_t now_ns)
{
    size_t count = min_u64(thread.failed_count, FALLBACKS_MAX);
    thread.failed_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct attempt failed;
        if (thread.failed[i] != succeeded_key &&
            core_forget(&host.core, thread.failed[i], &failed, now_ns))
            log_amend(&host.log, &failed, &(struct result){.outcome = OUTCOME_FALLBACK}, now_ns);
    }
}

void fallback_note_success(const struct attempt *attempt, uint64_t now_ns)
{
    thread.connected_port = attempt->subject.place.port;
    thread.connected_ns = now_ns;
    if (UNLIKELY(thread.failed_count) && thread.failed_port == attempt->subject.place.port)
        forget_failures(attempt->destination_key, now_ns);
}
