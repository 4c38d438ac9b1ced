#include "seat.h"

#include "../common/say.h"
#include "clock.h"
#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

static bool find(struct seat *seat, const struct settings *settings, struct text *problem)
{
    struct text path = text_in(seat->path, sizeof seat->path);
    return state_named_path(settings, &path, problem);
}

bool seat_is_missing(const struct settings *settings)
{
    struct seat seat;
    struct text unheard = text_in((char[1]){0}, 1);
    return find(&seat, settings, &unheard) && access(seat.path, F_OK) != 0 && errno == ENOENT;
}

bool seat_take(struct seat *seat, const struct settings *settings, struct text *problem)
{
    if (!find(seat, settings, problem))
        return false;
    seat->settings = settings;
    seat->state = state_open_or_create(seat->path, problem);
    if (!seat->state)
        return false;
    seat->lock = sys_open(seat->path, O_RDWR | O_NOFOLLOW, 0);
    if (seat->lock < 0 || flock(seat->lock, LOCK_EX | LOCK_NB) != 0) {
        say_problem(problem, "%s: %s", seat->path,
                    errno == EWOULDBLOCK ? "another `retrycap fleet` is feeding this budget"
                                         : strerror(errno));
        seat_give_up(seat);
        return false;
    }
    /* The mode that `status` shows is the programs' business, once there are any. */
    struct budget *budget = &seat->state->budget;
    if (LOAD(budget->asked_terms))
        budget_join(budget, settings, clock_now_ns());
    else
        state_join(seat->state, settings);
    return true;
}

void seat_give_up(struct seat *seat)
{
    if (seat->lock >= 0)
        close(seat->lock);
    state_close(seat->state);
    seat->state = NULL;
}

bool seat_is_lost(const struct seat *seat)
{
    struct stat held, named;
    return fstat(seat->lock, &held) == 0 &&
           (stat(seat->path, &named) == 0 ? held.st_ino != named.st_ino : errno == ENOENT);
}
