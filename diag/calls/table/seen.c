/* Left out are ScaLAPACK's index arithmetic (numroc, indxl2g, descinit and the like), which takes less time
 * than counting it would, and the auxiliary routines that only its drivers call. */
#include "diag/calls/table/seen.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

const SeenFamily seen_families[] = {
    {"sdcz",
     "agemv amax atrmv dbsv dbtrf dbtrs dbtrsv dtsv dttrf dttrs dttrsv elget elset elset2 gbsv gbtrf "
     "gbtrs gebd2 gebrd gecon geequ gehd2 gelq2 gelqf geql2 geqlf geqpf geqr2 gerfs gerq2 gerqf getf2 "
     "ggqrf ggrqf lacp2 lacp3 lahqr lange lanhs lansy lantr lapiv lapv2 laprnt laqge laqsy laread larf larfb "
     "larfg larft lascl lassq laswp latrs lauum lawrite matadd pbsv pbtrf pbtrs pbtrsv pocon poequ porfs "
     "potf2 ptsv pttrf pttrs pttrsv rot stein trcon trmv trrfs trsv trti2 tzrzf"},
    {"sd", "asymv gebal ger hseqr lamch lamve latra lared1d lared2d lasrt orglq orgql orgrq "
           "ormbr ormhr ormlq "
           "ormql ormrq ormrz rscl stebz sygs2 symv syr syr2 sytd2 syttrd trord trsen"},
    {"cz", "ahemv gerc geru hegs2 hemv her her2 hetd2 hettrd lacgv lanhe max1 trevc unglq ungql "
           "ungrq unmbr "
           "unmhr unmlq unmql unmrq unmrz"},
    {"s", "casum cnrm2"},
    {"d", "zasum znrm2"},
    {"c", "srscl"},
    {"z", "drscl"},
    {"i", "elget elset elset2"},
    {0}};

const char seen_blacs[] = "blacs_abort blacs_exit blacs_freebuff blacs_get blacs_gridinfo blacs_pcoord "
                          "blacs_pinfo blacs_pnum blacs_set "
                          "blacs_setup blacs2sys_handle sys2blacs_handle free_blacs_system_handle "
                          "sgamn2d dgamn2d cgamn2d zgamn2d igamn2d sgamx2d dgamx2d cgamx2d zgamx2d igamx2d "
                          "strbr2d dtrbr2d ctrbr2d ztrbr2d itrbr2d strbs2d dtrbs2d ctrbs2d ztrbs2d itrbs2d "
                          "strrv2d dtrrv2d ctrrv2d ztrrv2d itrrv2d strsd2d dtrsd2d ctrsd2d ztrsd2d itrsd2d";

const char local_routines[] =
    "MPI_*_get_* MPI_*_get MPI_Get_[cevlp]* MPI_Get_address MPI_[!F]*_set_* MPI_[!F]*_size* MPI_*_rank "
    "MPI_*_compare "
    "MPI_*_[cf]2[cf]* MPI_*_keyval MPI_Keyval_* MPI_Attr_* MPI_*_delete_attr MPI_Info_* MPI_Status_* MPI_Err* "
    "MPI_Add_error_* "
    "MPI_*_create_errhandler MPI_Wtime MPI_Wtick MPI_Initialized MPI_Finalized MPI_Query_thread "
    "MPI_Is_thread_main "
    "MPI_Pack* MPI_Unpack* MPI_Cart_coords MPI_Cart_shift MPI_Dims_create MPI_Topo_test MPI_*_neighbors* "
    "MPI_Comm_test_inter "
    "MPI_Group_translate_ranks MPI_Test_cancelled MPI_Op_commutative MPI_Aint_* MPI_Address MPI_Type_extent "
    "MPI_Type_[lu]b "
    "MPI_Type_match_size MPI_Pcontrol MPI_Win_shared_query "
    "blacs_get blacs_gridinfo blacs_p* blacs_set* *_handle p?elset* elpa_[gs]et_* elpa_*init elpa_allocate";

const char real_valued[] = "MPI_Wtime MPI_Wtick p?lan?? p?lamch p[sd]latra";

const ElpaRoutine elpa_typed_routines[] = {{"eigenvectors", "elpa_eigenvectors"},
                                           {"eigenvalues", "elpa_eigenvalues"},
                                           {"generalized_eigenvectors", "elpa_generalized"},
                                           {"generalized_eigenvalues", "elpa_generalized_eigenvalues"},
                                           {"skew_eigenvectors", "elpa_skew_eigenvectors"},
                                           {"skew_eigenvalues", "elpa_skew_eigenvalues"},
                                           {"cholesky", "elpa_cholesky"},
                                           {"invert_trm", "elpa_invert_trm"},
                                           {"invert_triangular", "elpa_invert_trm"},
                                           {"hermitian_multiply", "elpa_multiply"},
                                           {"pxgemm_multiply", "elpa_multiply"},
                                           {"solve_tridiagonal", "elpa_solve_tridiagonal"},
                                           {0}};

const char elpa_c_routines[] =
    "elpa_init elpa_uninit elpa_allocate elpa_deallocate elpa_set_integer elpa_set_float "
    "elpa_set_double elpa_get_integer elpa_get_float elpa_get_double elpa_autotune_setup "
    "elpa_autotune_step elpa_autotune_set_best elpa_autotune_deallocate";

bool seen_matches(const char *patterns, const char *name) {
    for (; *patterns; patterns += strspn(patterns, " ")) {
        char pattern[64];
        const size_t length = strcspn(patterns, " ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        patterns += length;
    }
    return false;
}
