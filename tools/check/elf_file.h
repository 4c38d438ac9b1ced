/* The few facts about an executable that decide whether a preload reaches it. The file may be
 * anything at all: every offset in it is checked by reading. */
#ifndef RETRYCAP_CHECK_ELF_FILE_H
#define RETRYCAP_CHECK_ELF_FILE_H

#include <stdbool.h>

struct elf_facts {
    bool foreign;   /* for another machine or word size; nothing else is known then */
    bool is_static; /* it does not go through a dynamic loader */
    bool is_go;
    bool on_musl;
    bool links_curl; /* directly */
    bool links_ssl;
    bool links_other_tls;
};

/* False if the file is not ELF. */
bool elf_read(int descriptor, struct elf_facts *facts);

#endif
