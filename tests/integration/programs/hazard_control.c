/* Enters and leaves the hooks in every way that C allows. See hazard.h. */
#include "hazard.h"

#include <setjmp.h>
#include <sys/time.h>

enum { THREADS = 4, SMALL_STACK = 16 * 1024 };

static atomic_bool finished;
static atomic_int handled;
static sigjmp_buf escape;

static void on_alarm(void (*handler)(int), long first_us, long every_us)
{
    CHECK(!sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL));
    struct itimerval timer = {.it_value.tv_usec = first_us, .it_interval.tv_usec = every_us};
    CHECK(!setitimer(ITIMER_REAL, &timer, NULL));
}

static pthread_t start(void *(*body)(void *), size_t stack_size)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(!stack_size || !pthread_attr_setstacksize(&attributes, stack_size));
    CHECK(!pthread_create(&thread, &attributes, body, NULL));
    return thread;
}

static void *dial_until_finished(void *unused)
{
    while (!finished) {
        int fd = tcp_socket(0);
        CHECK(dial(fd) == -1 && (errno == ECONNREFUSED || errno == EINTR));
        close(fd);
    }
    return unused;
}

static void dial_in_handler(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    if (!finished)
        fail_to_connect(1);
    finished = ++handled >= 60;
    errno = saved;
}

static void handler_interrupts_hooks(void)
{
    on_alarm(dial_in_handler, 500, 500);
    dial_until_finished(NULL);
}

/* A second thread makes malloc() take its lock. */
static void handler_interrupts_malloc(void)
{
    finished = true;
    pthread_join(start(dial_until_finished, 0), NULL);
    finished = false;
    on_alarm(dial_in_handler, 500, 15000);
    while (!finished) {
        void *volatile block = malloc(5000);
        free(block);
    }
}

static void fork_under_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start(dial_until_finished, 0);
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();
        if (child == 0) {
            for (int fd = 3; fd < 3 + 2 * THREADS; fd++)
                close(fd);
            fail_to_connect(2);
            _exit(0);
        }
        reap(child);
    }
    finished = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* The child closes the socket between the connect and its outcome, in the parent's memory. */
static void vfork_child_closes(void)
{
    for (int i = 0; i < ATTEMPTS; i++) {
        int fd = tcp_socket(SOCK_NONBLOCK);
        CHECK(dial(fd) == -1 && errno == EINPROGRESS);
        // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
        pid_t child = vfork();
        if (child == 0) {
            close(fd);
            execv("/bin/true", (char *[]){"true", NULL});
            _exit(1);
        }
        // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
        reap(child);
        CHECK(socket_error(fd) == ECONNREFUSED);
        close(fd);
    }
}

static void cancel(void *(*body)(void *))
{
    void *result = NULL;
    pthread_t thread = start(body, 0);
    usleep(50000);
    CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result) && result == PTHREAD_CANCELED);
}

static void *dial_one_socket(void *unused)
{
    for (int fd = tcp_socket(0); dial(fd) != 0;)
        continue;
    return unused;
}

static void *ask_once(void *unused)
{
    ask_afresh(1);
    return unused;
}

static void cancel_in_connect(void)
{
    struct sockaddr_in dead = server;
    aim_at_black_hole();
    cancel(dial_one_socket);
    server = dead;
    fail_to_connect(ATTEMPTS);
}

static void cancel_in_read(void)
{
    cancel(ask_once);
}

/* connect() is the loop's only cancellation point. */
static void cancel_refused_loop(void)
{
    cancel(dial_one_socket);
}

static void jump_out(int signal_number)
{
    siglongjmp(escape, signal_number);
}

static void *alarm_main_once_it_waits(void *unused)
{
    do
        usleep(50000);
    while (!is_asleep(getpid()));
    usleep(50000);
    CHECK(!syscall(SYS_tgkill, getpid(), getpid(), SIGALRM));
    return unused;
}

/* As wget times out. */
static void longjmp_from_connect(void)
{
    struct sockaddr_in dead = server;
    aim_at_black_hole();
    for (volatile int i = 0; i < 2; i++) {
        volatile int fd = tcp_socket(0);
        if (!sigsetjmp(escape, 1)) {
            on_alarm(jump_out, 0, 0);
            pthread_detach(start(alarm_main_once_it_waits, 0));
            CHECK(dial(fd) == 0);
        }
        close(fd);
    }
    server = dead;
    fail_to_connect(ATTEMPTS);
}

/* Most of these land inside the shim, which is pacing the refusals. Only the last loop is counted.
 */
static void longjmp_from_anywhere(void)
{
    int first = tcp_socket(0);
    for (volatile int i = 0; i < 200; i++) {
        if (!sigsetjmp(escape, 1)) {
            on_alarm(jump_out, 20 + 7 * i, 0);
            dial_until_finished(NULL);
        }
        close(first + 1);
    }
    const char *counted = getenv("CONNECTS_FILE");
    fail_to_connect(ATTEMPTS);
    CHECK(counted && !truncate(counted, 0));
    fail_to_connect(ATTEMPTS);
}

static void ignore(int signal_number)
{
    (void)signal_number;
}

/* The server asks for a wait, and never answers the request after it. */
static void alarm_ends_request(void)
{
    int fd = connected();
    CHECK(ask(fd));
    on_alarm(ignore, 500000, 0);
    CHECK(!ask(fd));
}

static void *fail_often(void *unused)
{
    fail_to_connect(30);
    return unused;
}

static void *ask_often(void *unused)
{
    ask_afresh(30);
    return unused;
}

static void small_stack_connects(void)
{
    pthread_join(start(fail_often, SMALL_STACK), NULL);
}

static void small_stack_asks(void)
{
    pthread_join(start(ask_often, SMALL_STACK), NULL);
}

static void errno_survives(void)
{
    char byte;
    for (int i = 0; i < ATTEMPTS; i++) {
        errno = EDOM;
        int fd = connected();
        CHECK(errno == EDOM && socket_error(fd) == 0 && errno == EDOM);
        CHECK(!ask(fd) || errno == EDOM);
        errno = EDOM;
        CHECK(recv(fd, &byte, 1, MSG_DONTWAIT | MSG_PEEK) < 0 || errno == EDOM);
        errno = EDOM;
        CHECK(close(fd) == 0 && errno == EDOM);
    }
}

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {
        {"handler-interrupts-hooks", handler_interrupts_hooks},
        {"handler-interrupts-malloc", handler_interrupts_malloc},
        {"fork-under-threads", fork_under_threads},
        {"vfork-child-closes", vfork_child_closes},
        {"cancel-in-connect", cancel_in_connect},
        {"cancel-in-read", cancel_in_read},
        {"cancel-refused-loop", cancel_refused_loop},
        {"longjmp-from-connect", longjmp_from_connect},
        {"longjmp-from-anywhere", longjmp_from_anywhere},
        {"alarm-ends-request", alarm_ends_request},
        {"small-stack-connects", small_stack_connects},
        {"small-stack-asks", small_stack_asks},
        {"errno-survives", errno_survives},
        {NULL, NULL},
    };
    return run_case(hazards, argc, argv);
}
