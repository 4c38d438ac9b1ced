/* Any conversation is safe to follow, and gives the same calls and outcomes whole as in pieces. */
#include "../unit/http_rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct span conversation = span_at((const char *)bytes, length);
    struct transcript whole = rig_play(conversation, 0);
    struct transcript split = rig_play(conversation, hash_bytes(bytes, length) | 1);
    if (!transcripts_agree(&whole, &split)) {
        fprintf(stderr, "whole: %s\nsplit: %s\n", whole.story, split.story);
        abort();
    }
    return 0;
}
