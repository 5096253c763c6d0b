#include "diag/probe/thread.h"

#include <pthread.h>
#include <signal.h>

/* By default a thread reserves all of ulimit -s, which Fortran users set to gigabytes. Only a program with more
 * thread-local data than the modest size needs that. */
static int create_modest(pthread_t *thread, void *(*work)(void *)) {
    pthread_attr_t modest;
    int error = pthread_attr_init(&modest);
    if (error)
        return error;
    error = pthread_attr_setstacksize(&modest, 8 << 20) || pthread_create(thread, &modest, work, nullptr);
    pthread_attr_destroy(&modest);
    return error ? pthread_create(thread, nullptr, work, nullptr) : 0;
}

int thread_start(void *(*work)(void *)) {
    sigset_t all, usual;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    const int error = create_modest(&thread, work);
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    return error ? error : pthread_detach(thread);
}
