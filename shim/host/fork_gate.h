/* Keeps fork() from happening while a thread is inside. glibc locks its list of objects during a
 * walk over it, and a child that is forked meanwhile would find it locked for good. */
#ifndef RETRYCAP_FORK_GATE_H
#define RETRYCAP_FORK_GATE_H

void fork_gate_enter(void);
void fork_gate_leave(void);

/* For pthread_atfork(). */
void fork_gate_before_fork(void);
void fork_gate_in_parent(void);
void fork_gate_in_child(void);

#endif
