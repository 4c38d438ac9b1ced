#include "elf_file.h"

#include "../common/prefix.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

enum { NAME_MAX_SIZE = 256, DYNAMIC_ENTRIES_MAX = 4096 };

typedef ElfW(Ehdr) file_header;
typedef ElfW(Phdr) segment_header;
typedef ElfW(Shdr) section_header;
typedef ElfW(Dyn) dynamic_entry;

/* The linker's name for this program's own header. */
extern const file_header own_header __asm__("__ehdr_start");

/* Reads item `index` of a table. */
static bool read_item(int descriptor, uint64_t table, size_t index, void *item, size_t size)
{
    return pread(descriptor, item, size, (off_t)(table + index * size)) == (ssize_t)size;
}

static const char *read_name(int descriptor, uint64_t offset, char name[NAME_MAX_SIZE])
{
    ssize_t got = pread(descriptor, name, NAME_MAX_SIZE - 1, (off_t)offset);
    name[got > 0 ? got : 0] = '\0';
    return name;
}

static uint64_t offset_of_address(int descriptor, const file_header *header, uint64_t address)
{
    segment_header segment;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (read_item(descriptor, header->e_phoff, i, &segment, sizeof segment) &&
            segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    return 0;
}

static bool read_entry(int descriptor, uint64_t table, size_t index, dynamic_entry *entry)
{
    return index < DYNAMIC_ENTRIES_MAX &&
           read_item(descriptor, table, index, entry, sizeof *entry) && entry->d_tag != DT_NULL;
}

static void read_dynamic(int descriptor, const file_header *header, uint64_t table,
                         struct elf_facts *facts)
{
    dynamic_entry entry;
    uint64_t names_address = 0;
    for (size_t i = 0; read_entry(descriptor, table, i, &entry); i++) {
        if (entry.d_tag == DT_STRTAB)
            names_address = entry.d_un.d_ptr;
        if (entry.d_tag == DT_SONAME) /* the loader itself, run as a program */
            facts->is_static = false;
    }
    uint64_t names = offset_of_address(descriptor, header, names_address);
    for (size_t i = 0; read_entry(descriptor, table, i, &entry); i++) {
        char name[NAME_MAX_SIZE];
        if (entry.d_tag != DT_NEEDED)
            continue;
        read_name(descriptor, names + entry.d_un.d_val, name);
        facts->links_curl |= after_prefix(name, "libcurl") != NULL;
        facts->links_ssl |= after_prefix(name, "libssl.") != NULL;
        facts->links_other_tls |=
            after_prefix(name, "libgnutls.") || after_prefix(name, "libssl3.") ||
            after_prefix(name, "libmbedtls.") || after_prefix(name, "libwolfssl.") ||
            after_prefix(name, "libnode.");
    }
}

static bool has_go_section(int descriptor, const file_header *header)
{
    section_header names, section;
    if (!read_item(descriptor, header->e_shoff, header->e_shstrndx, &names, sizeof names))
        return false;
    for (size_t i = 0; i < header->e_shnum; i++) {
        char name[NAME_MAX_SIZE];
        if (!read_item(descriptor, header->e_shoff, i, &section, sizeof section))
            return false;
        read_name(descriptor, names.sh_offset + section.sh_name, name);
        if (after_prefix(name, ".go.") || after_prefix(name, ".note.go.") ||
            strstr(name, ".gopclntab"))
            return true;
    }
    return false;
}

bool elf_read(int descriptor, struct elf_facts *facts)
{
    file_header header;
    *facts = (struct elf_facts){0};
    if (!read_item(descriptor, 0, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    facts->foreign = header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
                     header.e_machine != own_header.e_machine;
    if (facts->foreign)
        return true;

    facts->is_static = true;
    facts->is_go = has_go_section(descriptor, &header);
    uint64_t dynamic = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        segment_header segment;
        char name[NAME_MAX_SIZE];
        if (!read_item(descriptor, header.e_phoff, i, &segment, sizeof segment))
            return false;
        if (segment.p_type == PT_DYNAMIC)
            dynamic = segment.p_offset;
        if (segment.p_type == PT_INTERP) {
            facts->is_static = false;
            facts->on_musl = strstr(read_name(descriptor, segment.p_offset, name), "ld-musl");
        }
    }
    if (dynamic)
        read_dynamic(descriptor, &header, dynamic, facts);
    return true;
}
