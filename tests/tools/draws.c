/* `draws SEED CASES` rehearses so many cases of each of a check's areas on 1 to 5 ranks, and prints a digest of
 * them. It exits 1 at one that is no valid list. */
#include "app/search/check/areas.h"
#include "kernels/failure.h"
#include "kernels/list/rehearsal.h"
#include "kernels/random.h"

static bool is_valid(const Draw *draw, uint64_t *digest) {
    char *text = text_format("ranks %lld\n%s", (long long)draw->ranks, draw->made.calls.data);
    List list;
    Ties ties = {};
    bool valid = list_parse(text, "case", LIST_EVERY_RANK, &list) == 0 && list_find_ties(&list, &ties) == 0;
    for (size_t i = 0; valid && i < list.count; i++)
        valid = !ties.lines[i].unfreed;
    if (!valid)
        printf("%s\n%s\n", text, failure.id[0] ? failure.message : "a handle is not freed");
    for (const char *c = text; *c; c++)
        *digest = random_mix(*digest + (uint64_t)*c);
    ties_free(&ties);
    list_free(&list);
    free(text);
    return valid;
}

int main(int count, char **words) {
    Area areas[AREAS_MOST];
    const int area_count = count == 3 ? areas_list(areas) : 0;
    uint64_t digest = 0;
    bool valid = area_count > 0;
    for (const Area *area = areas; area < areas + area_count; area++)
        for (int64_t ranks = area->cases ? 2 : 1; ranks <= (area->cases ? 2 : 5); ranks++)
            for (int64_t index = 0;
                 valid && index < (area->cases ? area->cases : strtol(words[2], nullptr, 10)); index++) {
                Draw draw = area_draw(area, strtol(words[1], nullptr, 10), ranks, index);
                valid = draw.made.keys.count > 0 || is_valid(&draw, &digest);
                draw_free(&draw);
            }
    printf("%016llx\n", (unsigned long long)digest);
    return !valid;
}
