#include "objects.h"

#include "fork_gate.h"

#include <link.h>
#include <string.h>

enum { HIDDEN_VERSION = 0x8000, BLOOM_BITS = 64 };

struct gnu_hash {
    uint32_t buckets, first_symbol, bloom_words, bloom_shift;
    uint64_t bloom[]; /* followed by the buckets, and those by the chains */
};

struct visitor {
    bool (*visit)(const struct object *object, void *context);
    void *context;
    const void *only_at; /* if set, other objects are passed over */
};

static void read_dynamic(struct object *object, const Elf64_Dyn *entry)
{
    extern Elf64_Dyn _DYNAMIC[] __attribute__((visibility("hidden")));
    object->is_shim = entry == _DYNAMIC;
    for (; entry->d_tag != DT_NULL && !object->is_shim; entry++) {
        /* glibc has added the base to these; musl has not. */
        uintptr_t at = entry->d_un.d_ptr + (entry->d_un.d_ptr < object->base ? object->base : 0);
        switch (entry->d_tag) {
        case DT_GNU_HASH:
            object->gnu_hash = (const struct gnu_hash *)at;
            break;
        case DT_HASH:
            object->old_hash = (const uint32_t *)at;
            break;
        case DT_SYMTAB:
            object->symbols = (const Elf64_Sym *)at;
            break;
        case DT_VERSYM:
            object->versions = (const uint16_t *)at;
            break;
        case DT_STRTAB:
            object->strings = (const char *)at;
            break;
        default:
            break;
        }
    }
}

static int visit_one(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct visitor *visitor = context;
    struct object object = {.name = info->dlpi_name, .base = info->dlpi_addr, .start = UINTPTR_MAX};
    const Elf64_Dyn *dynamic = NULL;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *part = &info->dlpi_phdr[i];
        if (part->p_type == PT_LOAD) {
            object.start = min_u64(object.start, object.base + part->p_vaddr);
            object.end = max_u64(object.end, object.base + part->p_vaddr + part->p_memsz);
        } else if (part->p_type == PT_DYNAMIC) {
            dynamic = (const Elf64_Dyn *)(object.base + part->p_vaddr);
        }
    }
    if (visitor->only_at && !object_holds(&object, visitor->only_at))
        return false;
    if (dynamic)
        read_dynamic(&object, dynamic);
    return visitor->visit(&object, visitor->context);
}

static void walk(struct visitor visitor)
{
    fork_gate_enter();
    dl_iterate_phdr(visit_one, &visitor);
    fork_gate_leave();
}

void objects_visit(bool (*visit)(const struct object *object, void *context), void *context)
{
    walk((struct visitor){visit, context, NULL});
}

static bool keep(const struct object *object, void *found)
{
    *(struct object *)found = *object;
    return true;
}

struct object object_at(const void *address)
{
    struct object found = {0};
    if (address)
        walk((struct visitor){keep, &found, address});
    return found;
}

static void *function_at(const struct object *object, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &object->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF ||
        (object->versions && object->versions[index] & HIDDEN_VERSION) ||
        strcmp(object->strings + symbol->st_name, name))
        return NULL;
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC
               ? ASK_THE_LOADER
               : (void *)(object->base + symbol->st_value);
}

static void *search_gnu_hash(const struct object *object, struct symbol_name name)
{
    const struct gnu_hash *table = object->gnu_hash;
    if (!table->buckets || !(table->bloom[name.hash / BLOOM_BITS & (table->bloom_words - 1)] >>
                                 name.hash % BLOOM_BITS &
                             1))
        return NULL;
    const uint32_t *buckets = (const uint32_t *)(table->bloom + table->bloom_words);
    const uint32_t *chains = buckets + table->buckets;
    for (uint32_t index = buckets[name.hash % table->buckets]; index; index++) {
        uint32_t link = chains[index - table->first_symbol];
        void *function =
            (link | 1) == (name.hash | 1) ? function_at(object, index, name.text) : NULL;
        if (function || link & 1)
            return function;
    }
    return NULL;
}

void *object_function(const struct object *object, struct symbol_name name)
{
    if (!object->symbols || !object->strings)
        return NULL;
    if (object->gnu_hash)
        return search_gnu_hash(object, name);
    /* The older kind of table is rare, and its second word is the number of symbols. */
    void *function = NULL;
    for (uint32_t index = 0; object->old_hash && index < object->old_hash[1] && !function; index++)
        function = function_at(object, index, name.text);
    return function;
}
