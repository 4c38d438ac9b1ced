/* Maps libcurl's opaque pointers to what the shim keeps for them, without a lock. Like the handles
 * themselves, one key is used by one thread at a time. Nodes are reused and never freed. */
#ifndef RETRYCAP_CURL_REGISTRY_H
#define RETRYCAP_CURL_REGISTRY_H

#include "base.h"

enum { REGISTRY_BITS = 10 };

struct registry_node {
    const void *_Atomic key; /* the node itself: free */
    void *value;
    struct registry_node *next;
};

struct registry {
    struct registry_node *_Atomic chains[1 << REGISTRY_BITS];
};

static inline struct registry_node *_Atomic *registry_chain(struct registry *registry,
                                                            const void *key)
{
    return &registry->chains[(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - REGISTRY_BITS)];
}

static inline struct registry_node *registry_node(struct registry *registry, const void *key)
{
    struct registry_node *node =
        atomic_load_explicit(registry_chain(registry, key), memory_order_acquire);
    while (node && LOAD(node->key) != key)
        node = node->next;
    return node;
}

static inline void *registry_get(struct registry *registry, const void *key)
{
    struct registry_node *node = registry_node(registry, key);
    return node ? node->value : NULL;
}

/* False if there is no memory. */
bool registry_put(struct registry *registry, const void *key, void *value);

/* Returns what the key held, or NULL. */
void *registry_remove(struct registry *registry, const void *key);

#endif
