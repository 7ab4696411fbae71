// Loaded into a bot before it starts, to let its stack grow past the usual 8 MB and to name an overflow.
//
// Starting with a larger limit would not do: the C library gives every thread a stack of that size, and each counts
// against the memory limit. So the limit is raised only when the main thread first runs into it.
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

static const uintptr_t SLACK = 1 << 20, LARGEST_FRAME = (uintptr_t)1 << 33;
static uintptr_t top;
static char handler_stack[1 << 16];

static void on_fault(int number, siginfo_t *fault, void *context) {
    static const char message[] = "\nStackOverflowError: the stack outgrew the memory limit\n";
    struct rlimit limit;
    uintptr_t depth = top - (uintptr_t)fault->si_addr;
    (void)context;
    getrlimit(RLIMIT_STACK, &limit);
    if (fault->si_code > 0 && depth + SLACK > limit.rlim_cur && depth < limit.rlim_max + LARGEST_FRAME) {
        if (limit.rlim_cur < limit.rlim_max) {
            limit.rlim_cur = limit.rlim_max;
            if (setrlimit(RLIMIT_STACK, &limit) == 0) return;  // the instruction runs again, and now succeeds
        }
        (void)!write(2, message, sizeof message - 1);
    }
    signal(number, SIG_DFL);
    raise(number);
}

__attribute__((constructor)) static void install(void) {
    stack_t spare = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    top = (uintptr_t)&spare;
    if (sigaltstack(&spare, 0) == 0) sigaction(SIGSEGV, &action, 0);
}
