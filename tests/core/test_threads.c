// The pool of threads.
#include "support/fixtures.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { COUNT = 1000, CALLERS = 4, ROUNDS = 200 };

typedef struct visits {
    atomic_int of[COUNT], threads_within;
} visits;

static void visit(void *user, size_t index)
{
    visits *self = user;
    self->of[index]++;
    self->threads_within += opr_thread_count();
}

static void *run_loops(void *user)
{
    static const size_t runs[] = {0, 1, 7, COUNT, SIZE_MAX};
    for (int round = 0; round < ROUNDS; round++)
        opr_parallel_for(COUNT, runs[round % 5], visit, user);
    return NULL;
}

static void each_index_is_visited_once_with_several_callers(void **state)
{
    static visits seen[CALLERS];
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, run_loops, &seen[i]), 0);
    for (int i = 0; i < CALLERS; i++) {
        assert_int_equal(pthread_join(callers[i], NULL), 0);
        assert_int_equal(seen[i].threads_within, COUNT * ROUNDS);
        for (int index = 0; index < COUNT; index++)
            assert_int_equal(seen[i].of[index], ROUNDS);
    }
}

static void nap(void *user, size_t index)
{
    ((pthread_t *)user)[index] = pthread_self();
    usleep(index % 2 ? 4000 : 1000);
}

// Threads that spun would use most of the 200 ms for which the other one naps.
static void waiting_takes_no_processor_time(void **state)
{
    pthread_t workers[2];
    const clock_t start = clock();
    for (int round = 0; round < 50; round++)
        opr_parallel_for(2, 1, nap, workers);
    assert_true(clock() - start < CLOCKS_PER_SEC / 20);
}

static void a_limit_of_one_keeps_the_work_on_the_caller(void **state)
{
    pthread_t workers[8];
    const int all = opr_thread_count();
    assert_int_equal(opr_limit_threads(1), 0);
    opr_parallel_for(8, 1, nap, workers);
    for (int i = 0; i < 8; i++)
        assert_true(pthread_equal(workers[i], pthread_self()));
    assert_int_equal(opr_limit_threads(0), 1);
    assert_int_equal(opr_thread_count(), all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_is_visited_once_with_several_callers),
        cmocka_unit_test(waiting_takes_no_processor_time),
        cmocka_unit_test(a_limit_of_one_keeps_the_work_on_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
