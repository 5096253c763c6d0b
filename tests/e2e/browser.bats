#!/usr/bin/env bats
load common

# Lays a page out in Chromium, and prints its number of charts and of texts that leave their chart or overlap another.
measure_page() {
    local sandbox=()
    ((EUID == 0)) && sandbox=(--no-sandbox)
    {
        grep -v Content-Security-Policy "$1"
        cat <<'END'
<script>
let bad = [];
for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")];
    const boxes = texts.map(text => text.getBoundingClientRect());
    boxes.forEach((a, i) => {
        if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1 ||
            boxes.slice(0, i).some(b => a.left < b.right - 2 && b.left < a.right - 2 && a.top < b.bottom - 2 && b.top < a.bottom - 2))
            bad.push(texts[i].textContent);
    });
}
document.title = `charts=${document.querySelectorAll("svg").length} bad=${bad} fetched=${performance.getEntriesByType("resource").length}`;
</script>
END
    } >measured.html
    chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
        --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" "${sandbox[@]}" --dump-dom \
        "file://$PWD/measured.html" 2>/dev/null 3>&- | grep -oP '<title>\K[^<]*'
}

@test "the pages of a 1000-rank run, a sweep and a comparison lay out cleanly and fetch nothing" {
    command -v chromium >/dev/null || skip "needs Chromium"
    launch 2 n=64
    "$MINISCF_BUILD/tests/tools/widen" out wide 1000
    "$MINISCF" report wide --format html >run.html
    sweep n=64 steps=2 ranks=1,2 -o scaling
    "$MINISCF" report scaling --format html >sweep.html
    "$MINISCF" compare scaling scaling --format html >compare.html || true
    run grep -E 'https?:|src=|href=|<script' run.html sweep.html compare.html
    exits 1
    for page in run:4 sweep:3 compare:4; do
        measure_page "${page%:*}.html" | diff - <(echo "charts=${page#*:} bad= fetched=0")
    done
}
