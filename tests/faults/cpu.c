/* A slow CPU: a timer takes all but one part in PLANT_SIZE of the main thread's time, in short slices. */
#include "tests/faults/plant.h"

#include <signal.h>

static const double SLICE_SECONDS = 400e-6;
static double stolen_share;

static void steal_time(int) {
    plant_compute(stolen_share * SLICE_SECONDS);
}

__attribute__((constructor)) static void start_stealing(void) {
    if (!planted("slow-cpu") || !(getenv("OMPI_COMM_WORLD_RANK") || getenv("PMI_RANK")))
        return;
    stolen_share = 1 - 1 / plant_size(2);
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM, ._sigev_un._tid = gettid()};
    const struct timespec slice = {0, (long)(1e9 * SLICE_SECONDS)};
    timer_t timer;
    if (sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = steal_time, .sa_flags = SA_RESTART}, nullptr) !=
            0 ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &(struct itimerspec){slice, slice}, nullptr) != 0)
        abort();
}
