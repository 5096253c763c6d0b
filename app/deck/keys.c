#include "app/deck/keys.h"

#include "app/workloads/catalogue.h"
#include "diag/findings/findings.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

#define FIELD(name) #name, offsetof(Case, name)
#define WORKLOAD_NAME(name, workload) " " name
#define SOLVES .workloads = "scf eigen"
#define EIGEN .workloads = "eigen"
#define COLLECTIVE .workloads = "collective"
#define YEAR 31536000.0

const Key keys[] = {
    {FIELD(workload), KEY_CHOICE, "scf", "what to run; eigen if a matrix is given",
     .choices = &WORKLOADS(WORKLOAD_NAME)[1]},
    {FIELD(n), KEY_INTEGER, "512", "matrix order, unless a file gives it; for halo, the cells along a side", 1,
     10000000},
    {FIELD(block), KEY_INTEGER, "32", "block size of the block-cyclic layout", 1, 65536},
    {FIELD(grid), KEY_GRID, nullptr, "process grid, as PxQ; by default the most nearly square with P <= Q", 1,
     1e7},
    {FIELD(steps), KEY_INTEGER, nullptr,
     "run exactly this many steps or rounds; by default scf stops at convergence, and the others take 3 to "
     "3000",
     0, 1e12},
    {FIELD(seed), KEY_INTEGER, "1", "seed of generated systems and matrices", 0, 1e9},
    {FIELD(calls), KEY_PATH, "",
     "for replay, a record's folder or a file with a list of calls; else a record whose solve gives the keys "
     "that are not set"},
    {FIELD(solve), KEY_CHOICE, "dominant",
     "which solve of those calls: the kind that took the most time, or the one that watch --save kept",
     .choices = "dominant saved"},
    {FIELD(step), KEY_CHOICE, "main", "what a step is: a turn of the main loop, or of every outermost loop",
     .choices = "main every", .workloads = "replay"},
    {FIELD(scalar), KEY_CHOICE, "real", "number type", .choices = "real complex",
     .workloads = "scf eigen linear setup"},

    {FIELD(geometry), KEY_PATH, "", "an XYZ file; without one, a gapped system of order n is generated",
     .workloads = "scf"},
    {FIELD(temperature), KEY_REAL, "300", "electronic temperature in kelvin", 1, 100000, .workloads = "scf"},
    {FIELD(tolerance), KEY_REAL, "1e-8", "converged when no shell charge changes by this much", 1e-14, 1,
     .workloads = "scf"},
    {FIELD(max_steps), KEY_INTEGER, "200", "give up with not-converged after this many steps", 1, 1e6,
     .workloads = "scf"},

    {FIELD(solver), KEY_CHOICE, "evd", "the eigensolver; for linear, lu (its default), cholesky or qr",
     .choices = "evd evr evx ev gvx elpa1 elpa2 warm lu cholesky qr", .workloads = "scf eigen linear"},
    {FIELD(workspace), KEY_CHOICE, "safe",
     "safe adds a margin to the workspace that the library asks for; queried passes exactly that",
     .choices = "safe queried", .workloads = "scf eigen replay"},
    {FIELD(lwork), KEY_INTEGER, nullptr,
     "entries of the solver's WORK array on every rank; by default as workspace says", 0, INT_MAX, SOLVES},
    {FIELD(lrwork), KEY_INTEGER, nullptr, "the same for RWORK, which complex solvers have", 0, INT_MAX, SOLVES},
    {FIELD(liwork), KEY_INTEGER, nullptr, "the same for IWORK", 0, INT_MAX, SOLVES},
    {FIELD(share_work), KEY_SWITCH, "off",
     "give p?syngst and the solver one WORK size, as Siesta does: lwork, or with workspace=queried the larger "
     "query",
     SOLVES},
    /* The manual gives twice the underflow threshold as the most accurate. */
    {FIELD(abstol), KEY_REAL, "4.5e-308", "for evx and gvx, the error allowed in an eigenvalue", -1e100, 1e100,
     SOLVES},
    /* At the library's 1e-3 most of a large spectrum is one cluster. */
    {FIELD(orfac), KEY_REAL, "1e-6", "for evx and gvx, the relative gap below which vectors are orthogonalised",
     -1e100, 1e100, SOLVES},
    {FIELD(reduction), KEY_CHOICE, "ngst",
     "reduce to a standard problem with p?syngst or with the older p?sygst", .choices = "ngst gst", SOLVES},
    {FIELD(triangle), KEY_CHOICE, "lower", "the triangle that the solver reads", .choices = "lower upper",
     SOLVES},
    {FIELD(vectors), KEY_INTEGER, nullptr,
     "how many of the lowest eigenvectors to ask for; by default all. An scf raises it if the occupations need "
     "more",
     1, 10000000, SOLVES},
    {FIELD(redistribute), KEY_SWITCH, nullptr,
     "keep H and S on a 1 x P grid and move them with p?gemr2d for each solve, as Siesta does; by default on "
     "for scf",
     SOLVES},
    {FIELD(column_block), KEY_INTEGER, nullptr,
     "block size on that 1 x P grid; by default `block`, or less if ranks would go without", 0, 10000000,
     SOLVES},
    {FIELD(regrid), KEY_SWITCH, "off", "make and free a BLACS grid around every solve", SOLVES},
    {FIELD(keep_factor), KEY_SWITCH, "off", "factor the overlap once, not in every step", SOLVES},

    {FIELD(matrix), KEY_PATH, "",
     "H, as a Matrix Market or ELSI .csc file; without one, a problem is generated", EIGEN},
    {FIELD(overlap), KEY_PATH, "", "S, in either format; without one, a matrix is a standard problem", EIGEN},
    {FIELD(electrons), KEY_INTEGER, nullptr,
     "fill the levels with so many for the band energy; by default as an ELSI file says", 0, 2e7, EIGEN},
    {FIELD(problem), KEY_CHOICE, "generalized", "whether there is an overlap",
     .choices = "generalized standard", EIGEN},
    {FIELD(spectrum), KEY_CHOICE, "spread",
     "generated eigenvalues: evenly spaced, in eights 1e-10 apart, or in equal eights",
     .choices = "spread clustered degenerate", EIGEN},
    {FIELD(condition), KEY_REAL, "10", "condition number of the generated overlap, within a factor of 3", 1,
     1e12, EIGEN},

    {FIELD(levels), KEY_INTEGER, "8", "vertical levels", 1, 1000, .workloads = "halo"},
    {FIELD(fields), KEY_INTEGER, "2", "advected fields", 1, 1000, .workloads = "halo"},
    {FIELD(balance), KEY_SWITCH, "off", "size each rank's patch by its measured speed", .workloads = "halo"},
    {FIELD(output_every), KEY_INTEGER, "10", "gather the fields on rank 0 after so many steps; 0 for never", 0,
     1e12, .workloads = "halo"},

    {FIELD(operation), KEY_CHOICE, nullptr,
     "the call to repeat; by default allreduce for collective and gridinit for setup",
     .choices = COLLECTIVE_OPERATIONS " " SETUP_OPERATIONS, .workloads = "collective setup"},
    {FIELD(min_size), KEY_BYTES, "8", "the smallest message of a rank, which doubles up to max_size", 8, 0x1p30,
     COLLECTIVE},
    {FIELD(max_size), KEY_BYTES, "1MiB", "the largest message of a rank", 8, 0x1p30, COLLECTIVE},
    {FIELD(layout), KEY_CHOICE, "contiguous",
     "strided sends columns of `block` numbers with gaps between, as BLACS does",
     .choices = "contiguous strided", COLLECTIVE},
    {FIELD(communicator), KEY_CHOICE, "world", "all ranks, or each row or column of the grid",
     .choices = "world row column", COLLECTIVE},
    {FIELD(counts), KEY_CHOICE, "even",
     "for gatherv, scatterv and allgatherv: uneven gives ranks 0 to 1.5 times the size",
     .choices = "even uneven", COLLECTIVE},

    {FIELD(force), KEY_SWITCH, "off",
     "run even if the case is foreseen to exceed the memory or p?gemr2d's 2 GiB"},
    {FIELD(time_limit), KEY_TIME, "0", "stop cleanly before a step would end later than this; 0 for no limit",
     0, YEAR},
    {FIELD(hang_timeout), KEY_TIME, "10m",
     "end the job after this long with no MPI call completed and no rank computing; 0 for never", 0, YEAR},
    {FIELD(memory_limit), KEY_BYTES, "0",
     "stop after the step in which a rank's resident size reaches this; 0 for no limit", 0, 0x1p50},
    {FIELD(growth_threshold), KEY_BYTES, "32KiB",
     "the least steady growth after warm-up, over the whole run, that is memory-growth", 1, 0x1p50},
    {FIELD(setup_threshold), KEY_TIME, "0.25s", "one grid or communicator that takes this long is slow-setup",
     1e-6, YEAR},
    {FIELD(slow_threshold), KEY_REAL, "1.4",
     "a rank that is this many times slower than the fastest host is slow-rank", 1.01, 1000},
    {FIELD(fail_on), KEY_LIST, "", "warnings to treat as faults", .choices = finding_warnings},
    {FIELD(log_level), KEY_CHOICE, "library",
     "the calls that the record lists: the libraries' outermost and the program's own of MPI, or every MPI "
     "call and no other",
     .choices = "library mpi"},
    {FIELD(probe), KEY_SWITCH, "on", "off does the same work with nothing measured, to price the measuring"},
};

const int key_count = sizeof keys / sizeof keys[0];
static_assert(sizeof keys / sizeof keys[0] <= MOST_KEYS, "raise MOST_KEYS");

const Key *key_find(const char *name) {
    for (int i = 0; i < key_count; i++)
        if (strcasecmp(keys[i].name, name) == 0)
            return &keys[i];
    return nullptr;
}

const Key *key_nearest(const char *name) {
    const Key *nearest = keys;
    for (int i = 1; i < key_count; i++)
        if (text_distance(name, keys[i].name) < text_distance(name, nearest->name))
            nearest = &keys[i];
    return nearest;
}

void key_print_help(const Key *key, FILE *out) {
    Text text = {};
    text_add(&text, "%s.", key->help);
    text.data[0] = (char)toupper(text.data[0]);
    if (key->choices)
        text_add(&text, " %s: %s.", key->type == KEY_LIST ? "Any of" : "One of", key->choices);
    if (key->type == KEY_SWITCH)
        text_add(&text, " Either on or off.");
    if (key->type == KEY_INTEGER || key->type == KEY_REAL)
        text_add(&text, " From %.10g to %.10g.", key->least, key->most);
    if (key->fallback && key->fallback[0])
        text_add(&text, " Default %s.", key->fallback);
    if (key->workloads)
        text_add(&text, " [%s]", key->workloads);
    text_print_wrapped(out, key->name, 18, text.data);
    text_free(&text);
}
