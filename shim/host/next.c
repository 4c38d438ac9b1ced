/* All are found at load. On first use would be too late: dlsym() frees the host's last dlerror()
 * text and takes the loader's lock, and these hooks run in signal handlers and error paths. But
 * that many dlsym() calls would add 15% to the start of every program, so the symbol tables of the
 * objects after this one are searched directly, in one pass. */
#include "next.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define NEXT_NAME(name) #name,

enum { HIDDEN_VERSION = 0x8000, BLOOM_BITS = 64 };

static const char names[NEXT_COUNT][12] = {NEXT_FUNCTIONS(NEXT_NAME)};

void *_Atomic next_functions[NEXT_COUNT];

struct symbols {
    const struct gnu_hash {
        uint32_t buckets, first_symbol, bloom_words, bloom_shift;
        uint64_t bloom[]; /* followed by the buckets, and those by the chains */
    } * table;
    const Elf64_Sym *symbols;
    const uint16_t *versions;
    const char *strings;
};

struct search {
    bool past_shim;
    size_t missing;
    uint32_t hashes[NEXT_COUNT];
};

static const Elf64_Dyn *dynamic_section(const struct dl_phdr_info *object)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return (const Elf64_Dyn *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    return NULL;
}

static struct symbols symbols_of(const Elf64_Dyn *entry, uintptr_t base)
{
    struct symbols found = {0};
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        /* glibc has added the base to these; musl has not. */
        const void *at = (const void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0));
        found.table = entry->d_tag == DT_GNU_HASH ? at : found.table;
        found.symbols = entry->d_tag == DT_SYMTAB ? at : found.symbols;
        found.versions = entry->d_tag == DT_VERSYM ? at : found.versions;
        found.strings = entry->d_tag == DT_STRTAB ? at : found.strings;
    }
    return found;
}

static const Elf64_Sym *definition(const struct symbols *in, const char *name, uint32_t hash)
{
    const struct gnu_hash *table = in->table;
    if (!table->buckets ||
        !(table->bloom[hash / BLOOM_BITS % table->bloom_words] >> hash % BLOOM_BITS & 1))
        return NULL;
    const uint32_t *buckets = (const uint32_t *)(table->bloom + table->bloom_words);
    const uint32_t *chains = buckets + table->buckets;
    for (uint32_t index = buckets[hash % table->buckets]; index; index++) {
        const Elf64_Sym *symbol = &in->symbols[index];
        uint32_t link = chains[index - table->first_symbol];
        if ((link | 1) == (hash | 1) && symbol->st_shndx != SHN_UNDEF &&
            !(in->versions && in->versions[index] & HIDDEN_VERSION) &&
            !strcmp(in->strings + symbol->st_name, name))
            return symbol;
        if (link & 1)
            break;
    }
    return NULL;
}

/* Returns nonzero to end the search: when all are found, or at anything out of the ordinary. */
static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    extern Elf64_Dyn _DYNAMIC[] __attribute__((visibility("hidden")));
    struct search *search = context;
    if (!search->past_shim) {
        search->past_shim = dynamic_section(object) == _DYNAMIC;
        return 0;
    }
    struct symbols symbols = symbols_of(dynamic_section(object), object->dlpi_addr);
    if (!symbols.table || !symbols.symbols || !symbols.strings)
        return 1;
    for (size_t i = 0; i < NEXT_COUNT; i++) {
        const Elf64_Sym *symbol =
            LOAD(next_functions[i]) ? NULL : definition(&symbols, names[i], search->hashes[i]);
        if (symbol && ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
            return 1;
        if (symbol) {
            STORE(next_functions[i], (void *)(object->dlpi_addr + symbol->st_value));
            search->missing--;
        }
    }
    return !search->missing;
}

COLD void *next_resolve(enum next function)
{
    int saved = errno;
    struct search search = {.missing = NEXT_COUNT};
    for (size_t i = 0; i < NEXT_COUNT; i++) {
        search.hashes[i] = 5381;
        for (const char *letter = names[i]; *letter; letter++)
            search.hashes[i] = search.hashes[i] * 33 + (unsigned char)*letter;
    }
    dl_iterate_phdr(search_object, &search);
    for (size_t i = 0; i < NEXT_COUNT; i++)
        if (!LOAD(next_functions[i]))
            STORE(next_functions[i], dlsym(RTLD_NEXT, names[i]));
    errno = saved;
    return LOAD(next_functions[function]);
}

COLD void next_cancellation_point(void)
{
    int saved = errno;
    NEXT(write)(-1, "", 0);
    errno = saved;
}

__attribute__((constructor)) static void on_load(void)
{
    next_function(NEXT_read);
}
