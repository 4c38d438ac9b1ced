#!/usr/bin/env bats
# The page, as a browser shows it.

load helpers
load report

setup() {
    common_setup
    {
        small_log
        made_up 'range(5) as $depth | attempt(7; $depth; 500 + $depth) + {
            "url.path": ("/<img src=x>\"&amp;" + "w" * 150), "process.executable.name": "</title><hr>",
            layers: {app: 2, job: [{program: "<script>", retries: 2}]}} +
            if $depth > 2 then refused("budget") else {} end'
    } >"$LOG"
    "$RETRYCAP" report --html page.html "$LOG"
}

# in_browser WIDTH light|dark EXPRESSION: its value, with `page` as the document of a frame that
# wide. The frame takes its colour scheme from the element around it.
in_browser() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --allow-file-access-from-files
        '--host-resolver-rules=MAP * ~NOTFOUND' "--user-data-dir=$PWD/profile")
    ((EUID)) || flags+=(--no-sandbox)
    cat >frame.html <<END
<!doctype html><meta charset=utf-8><output></output>
<script>
function look(page) {
    const style = selector => getComputedStyle(page.querySelector(selector));
    const count = selector => page.querySelectorAll(selector).length;
    document.querySelector("output").textContent = $3;
}
</script>
<iframe src=page.html style="width: $1px; color-scheme: $2" onload="look(this.contentDocument)"></iframe>
END
    bare HOME="$PWD" chromium "${flags[@]}" --dump-dom "file://$PWD/frame.html" 2>browser.err |
        sed -n 's|.*<output>\(.*\)</output>.*|\1|p'
}

@test "the page has the timeline, trees and findings, and the log's texts stay text" {
    assert_equal "$(in_browser 1100 light '[count(".bars"), count(".tree"), count(".finding") > 1,
        count("img, hr, script, link, [src], [href]"),
        ["/<img src=x>\"&amp;", "</title><hr>", "<scr" + "ipt> ×3"].every(
            text => page.body.innerText.includes(text))]')" 3,3,true,0,true
}

@test "the page fits a phone, and follows the colour scheme" {
    local look='[page.documentElement.scrollWidth <= 360, style("body").backgroundColor]'
    assert_equal "$(in_browser 360 light "$look")" "true,rgb(246, 247, 249)"
    assert_equal "$(in_browser 360 dark "$look")" "true,rgb(18, 21, 26)"
}
