#include "registry.h"

#include <stdlib.h>

static struct registry_node *reuse(struct registry_node *node, const void *key)
{
    for (; node; node = node->next) {
        const void *unused = node;
        if (LOAD(node->key) == unused && CAS(node->key, &unused, key))
            break;
    }
    return node;
}

bool registry_put(struct registry *registry, const void *key, void *value)
{
    struct registry_node *_Atomic *chain = registry_chain(registry, key);
    struct registry_node *node = registry_node(registry, key);
    if (!node)
        node = reuse(atomic_load(chain), key);
    if (node) {
        node->value = value;
        return true;
    }
    node = malloc(sizeof *node);
    if (!node)
        return false;
    *node = (struct registry_node){.key = key, .value = value, .next = atomic_load(chain)};
    while (!CAS(*chain, &node->next, node))
        continue;
    return true;
}

void *registry_remove(struct registry *registry, const void *key)
{
    struct registry_node *node = registry_node(registry, key);
    if (!node)
        return NULL;
    void *value = node->value;
    atomic_store_explicit(&node->key, node, memory_order_release);
    return value;
}
