#!/usr/bin/env bash
# check-manual.sh DOC: the names and links in the manual's prose exist. DOC is what `cargo doc` wrote for meshlane.
set -euo pipefail
cd "$(dirname "$0")/.."
doc=$1
status=0

missing() {
    echo "$page: $1 does not exist" >&2
    status=1
}

prose() {
    awk '/^ *```/ { inside = !inside; next } !inside' "$1"
}

has_member() {
    local owner=$1 member=$2 pages
    mapfile -t pages < <(find "$doc" -name "*.$owner.html" -o -path "*/$owner/index.html")
    [[ $owner != meshlane ]] || pages+=("$doc/index.html")
    ((${#pages[@]})) && grep -qE "id=\"[a-z]+\\.$member\"|href=\"([a-z]+\\.$member\\.html|$member/index\\.html)\"" "${pages[@]}"
}

has_heading() {
    prose "$1" | sed -n 's/^#\+ //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-' | grep -xF -- "$2" >/dev/null
}

for page in README.md CONTRIBUTING.md docs/*.md; do
    # shellcheck disable=SC2016
    spans=$(prose "$page" | grep -oE '`[^`]+`' || true)
    # The names that are passed over belong to other libraries, or to a sample.
    while IFS=: read -r owner _ member; do
        [[ $owner =~ ^(std|glam|glm|usize|Vertex)$ ]] || has_member "$owner" "$member" ||
            { [[ $owner == meshlane ]] && grep -rqw "$member" include cmake CMakeLists.txt; } || missing "$owner::$member"
    done < <(grep -oP '\w+::\w+(?!\w|::)' <<<"$spans" | sort -u)
    while read -r name; do
        git grep -qw "$name" -- ':!*.md' || missing "$name"
    done < <(grep -oP '\b(meshlane|MESHLANE)_\w*[^\W_](?![\w*])' <<<"$spans" | sort -u)
    while IFS='#' read -r file heading; do
        target=$(dirname "$page")/${file:-$(basename "$page")}
        { [[ -e $target ]] && { [[ -z $heading ]] || has_heading "$target" "$heading"; }; } || missing "$file#$heading"
    done < <(prose "$page" | grep -oP '\]\(\K(?!https?:)[^)]+' | sort -u)
done
page=include
while read -r name; do
    grep -rqE "#(define|cmakedefine|if|ifdef|ifndef) !?(defined\()?$name\b" include || missing "$name"
done < <(grep -rohP '\x60\KMESHLANE_\w*[^\W_](?=\x60)' include | grep -vE '_(SIMD|DEVICE|VALIDATION)$' | sort -u)
exit $status
