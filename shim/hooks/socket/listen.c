/* Whether this process listens on TCP, and so may be relaying other people's requests. */
#include "peer.h"

#include "../../host/host.h"
#include "../../host/next.h"

#include <netinet/tcp.h>
#include <sys/socket.h>

enum { INHERITED_FDS = 256 };

static _Atomic enum { NOT_LOOKED, SILENT, LISTENING } listening;

EXPORT int listen(int fd, int backlog)
{
    int result = NEXT(listen)(fd, backlog);
    if (!result && LOAD(listening) != LISTENING && host_is_on() && socket_tcp_state(fd) != NOT_TCP)
        STORE(listening, LISTENING);
    return result;
}

/* A worker or a socket-activated service is given its socket, and under inetd its client. */
static bool has_inherited_listener(void)
{
    for (int fd = 0; fd < INHERITED_FDS; fd++) {
        int state = socket_tcp_state(fd);
        if (state == TCP_LISTEN || (fd == 0 && state != NOT_TCP))
            return true;
    }
    return false;
}

bool process_listens(void)
{
    __typeof__(+listening) not_looked = NOT_LOOKED;
    if (LOAD(listening) == NOT_LOOKED)
        CAS(listening, &not_looked, has_inherited_listener() ? LISTENING : SILENT);
    return LOAD(listening) == LISTENING;
}
