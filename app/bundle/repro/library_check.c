/* The check of a library's answer as C. The replay's own proof is written down, step by step. */
#include "app/bundle/repro/printer.h"
#include "kernels/checks/eigenpairs.h"
#include "kernels/checks/rounding.h"
#include "kernels/replay/proof.h"

typedef struct {
    Prover prover; /* first, so that a step finds the rest */
    Printer *printer;
    char *formulas[4 * MOST_VECTORS];
    size_t formula_count;
} Writing;

/* Takes the formula over. */
static Vector written(Prover *prover, int64_t length, char *formula) {
    Writing *writing = (Writing *)prover;
    writing->formulas[writing->formula_count++] = formula;
    return (Vector){.length = length, .formula = formula};
}

static Vector write_random(Prover *prover, int64_t length) {
    return written(prover, length, text_format("probe(%lld)", (long long)length));
}

static Vector write_sum(Prover *prover, double complex a, Vector x, double complex b, Vector y) {
    if (a == 1 && b == 0)
        return x;
    return written(prover, x.length,
                   text_format("sum(%s, %s, %s, %s)", number_word(a).s, x.formula, number_word(b).s,
                               b == 0 ? "probe(0)" : y.formula));
}

static Vector write_times(Prover *prover, const char *matrix, Form form, Vector x) {
    const bool turned = form.trans == 'T' || form.trans == 'C';
    return written(prover, turned ? form.cols : form.rows,
                   text_format("times(&%s, %lld, %lld, \"%s%s%s%s%s\", %s)", matrix, (long long)form.rows,
                               (long long)form.cols,
                               form.part == 'L'   ? "L"
                               : form.part == 'U' ? "U"
                                                  : "",
                               form.diag == 'U'   ? "1"
                               : form.diag == 'S' ? "0"
                                                  : "",
                               (char[]){form.mirror, 0}, turned ? "T" : "",
                               form.trans == 'C' || form.trans == 'R' ? "*" : "", x.formula));
}

static Vector write_unpivoted(Prover *prover, Vector y) {
    ((Writing *)prover)->printer->helpers[HELP_PIVOTS] = true;
    return written(prover, y.length, text_format("unpivoted(&a, ipiv, %s)", y.formula));
}

static Vector write_scaled(Prover *prover, Vector x) {
    ((Writing *)prover)->printer->helpers[HELP_SINGULAR] = true;
    return written(prover, x.length, text_format("scaled(s, %s)", x.formula));
}

static const Notation NOTATION = {write_random, write_sum, write_times, write_unpivoted, write_scaled};

/* A redistribution's own grid holds both of its matrices. */
static int64_t whole_grid(const Call *call) {
    return call_integer(call, "ictxt",
                        call->values[signature_find_kind(call->signature, ARG_MATRIX)].items[MATRIX_GRID]);
}

static char *check_by_proof(Printer *printer, const Call *call) {
    Operand operands[MOST_ARGUMENTS + 1] = {};
    for (int i = 0; i < call->signature->count; i++)
        if (call->signature->arguments[i].kind == ARG_MATRIX)
            operands[i].need = recipe_need(call, call->signature->arguments[i].name);
    Writing writing = {{call, operands, .notation = &NOTATION}, printer};
    Prover *prover = &writing.prover;
    char *check = nullptr;
    proof_before(prover);
    if (!prover->unproved) {
        printer->helpers[HELP_VECTORS] = true;
        say(printer, "whole_grid = %s;", handle_word(printer, HANDLE_GRID, whole_grid(call)).s);
        if (prover->kept[0].formula)
            say(printer, "const Vector kept = %s;", prover->kept[0].formula);
        prover->kept[0].formula = "kept";
        say(printer, "const Vector before = %s;", prover->before.formula);
        const Vector after = proof_second_way(prover);
        check = text_format("compare_vectors(\"%s\", %s, before, %.1g);", printer->call->name, after.formula,
                            1.5 * proof_tolerance(prover));
    }
    for (size_t i = 0; i < writing.formula_count; i++)
        free(writing.formulas[i]);
    return check;
}

/* The subset solvers do not orthogonalise every pair. Only the eigenvalues can show that the subset is the
 * right one. */
static char *check_by_residual(Printer *printer, const Call *call, const char *count) {
    const double n = (double)call_integer(call, "n", 0),
                 epsilon = strchr("sc", call->signature->precision) ? FLT_EPSILON : DBL_EPSILON;
    const double limit = 4 * CHECK_LIMIT * ((n + 8) * epsilon + n * fmax(call_real(call, "abstol"), 0));
    const int64_t range = call_integer(call, "range", 'A'),
                  first = range == 'I' ? call_integer(call, "il", 1) - 1 : 0;
    const bool has_vectors = call_integer(call, "jobz", 'N') == 'V';
    Text text = {};
    if (streq(count, "m") && range != 'V')
        text_add(&text, "if (m != %.0f) FAULT(\"expected %.0f eigenvalues, observed %%d\", m);\n",
                 range == 'I' ? (double)(call_integer(call, "iu", 1) - first) : n,
                 range == 'I' ? (double)(call_integer(call, "iu", 1) - first) : n);
    if (range == 'I' || (range == 'A' && !has_vectors))
        text_add(&text,
                 "for (int k = 0; place(&a, 0, 0) >= 0 && k < %s; k++)\n    if (!(fabs(w[k] - (2 * k + %.0f.0) "
                 "/ %.0f) <= %.1g)) "
                 "FAULT(\"expected the eigenvalue %%g, observed %%g\", (2 * k + %.0f.0) / %.0f, w[k]);\n",
                 count, 2 * (double)first + 1 - n, n, limit, 2 * (double)first + 1 - n, n);
    if (has_vectors)
        text_add(&text, "check_eigenpairs(&a, &z, w, %s, %.1g, %d);\n", count, limit,
                 signature_find(call->signature, "range") >= 0 ? SUBSET_SLACK : 1);
    printer->helpers[HELP_EIGENPAIRS] |= has_vectors;
    if (text.length)
        text.data[text.length - 1] = '\0';
    return text.data;
}

char *library_check(Printer *printer, const Call *call, const char *count) {
    const bool has_info = signature_find(call->signature, "info") >= 0,
               is_eigen = recipe_proof(call) == PROOF_EIGENPAIRS;
    char *check = nullptr;
    printer->helpers[HELP_ENTRY] = true;
    printer->checked_precision = call->signature->precision;
    if (!call->files && is_eigen && signature_find(call->signature, "b") < 0)
        check = check_by_residual(printer, call, count);
    else if (!call->files && proof_can_be_written(call))
        check = check_by_proof(printer, call);
    if (!check) {
        give_up(printer, call->files ? "repro.c cannot check an answer for saved matrices"
                                     : "repro.c cannot check the answer of this call");
        return nullptr;
    }
    char *whole = text_format("%s%s",
                              has_info ? "if (info != 0) printf(\"info = %d, so there is no answer to "
                                         "check\\n\", info), MPI_Abort(MPI_COMM_WORLD, 2);\n"
                                       : "",
                              check);
    free(check);
    return whole;
}
