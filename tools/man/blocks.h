/* What fill.c can put into a template. Each prints on standard output, already escaped for its kind
 * of file, and leaves the last line open. */
#ifndef RETRYCAP_MAN_BLOCKS_H
#define RETRYCAP_MAN_BLOCKS_H

/* Plain text as roff: `backquotes` make bold, and a newline starts a paragraph. */
void roff_text(const char *text);

void roff_synopsis(void);
void roff_subcommands(void);
void roff_setting_flags(void);
void roff_keys(void);

/* Tables to stand between a shell's single quotes, with '|' between fields.
 *     subcommands: NAME|USAGE|SUMMARY
 *     flags:       SUBCOMMAND|FLAG|PLACEHOLDER|KEYWORDS|HELP */
void shell_subcommands(void);
void shell_flags(void);

#endif
