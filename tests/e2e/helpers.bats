#!/usr/bin/env bats
# The assertions that the other files rely on can fail.
# shellcheck disable=SC2016 # jq filters are in single quotes
load common

@test "a missing or null field, a broken filter and an empty result are failures" {
    echo '{"result": {"steps": 3, "error": null}, "list": [{"a": 1}, {"b": 2}], "findings": []}' >outcomes
    for filter in '.result.steps == 3' '.result.error? == null' '.list[0].a == 1' '(.list | last).b == 2' 'lacks("hang")' \
        '. as $all | $all.result.steps < 3.5e1 and "x.y" == "x.y"'; do
        every_outcome "$filter"
    done
    for filter in '.result.steps == 4' '.result.stops < 5' '.result.error < 1' '.list[].a < 5' '(.list | last).a != 1' \
        '. as $all | $all.lost != 1' '.result.steps ==' '.findings[]'; do
        run true_of "$filter" outcomes
        exits 1
    done
    run every_outcome '.result.steps =='
    exits 1
    : >outcomes
    run every_outcome true
    exits 1
}
