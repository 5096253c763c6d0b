#include "app/search/check/areas.h"

#include "diag/calls/routine.h"
#include "kernels/random.h"

/* The operators come first: the other areas leave out those that fail. */
int areas_list(Area areas[AREAS_MOST]) {
    const Area all[] = {
        {"operators", draw_operator_case, AREA_PLAIN, "2", operation_count(), 1000, operation_count()},
        {"leaks", draw_leak, AREA_ALONE, "2", 1, 4, leak_cases},
        {"collectives", draw_collective, AREA_PLAIN, "1 2 3 4 most", 12 * collective_forms, 1},
        {"messages", draw_message, AREA_PLAIN, "2 3", 400, 0.4},
        {"forced algorithms", draw_collective, AREA_FORCED, "2 3 4 most", 6 * collective_forms, 1.5},
        {"products and copies", draw_product, AREA_PLAIN, "1 2 4 most", 200, 0.7},
        {"factorisations and solves", draw_solve, AREA_QUERIED, "1 2 4 most", 126, 1},
        {"eigensolvers", draw_eigensolve, AREA_QUERIED, "1 2 4 most", 56, 2},
        {"hard spectra", draw_spectrum, AREA_ALONE, "2", 1, 0.8},
        {"ELPA", draw_elpa, AREA_PLAIN, "2 4", 40, 0.4}};
    static_assert(sizeof all <= AREAS_MOST * sizeof *all);
    memcpy(areas, all, sizeof all);
    return (int)(sizeof all / sizeof *all) - !routine_is_replayed("elpa_setup");
}

Draw area_draw(const Area *area, int64_t seed, int64_t ranks, int64_t index) {
    uint64_t dice = random_mix((uint64_t)seed);
    for (const char *letter = area->name; *letter; letter++)
        dice = random_mix(dice + (uint64_t)*letter);
    Draw draw = {random_mix(random_mix(dice + (uint64_t)ranks) + (uint64_t)index), ranks, index,
                 area->kind == AREA_FORCED};
    area->draw(&draw);
    return draw;
}
